/* E = epsilon ((Rmin / r)^12 - 2 (Rmin / r)^6), where the files give -epsilon. */
#include "io/formats/charmm/assembly.h"

#include "src/model/elements.h"
#include "src/model/unit_systems.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TYPES = 2048 };

typedef struct {
    char name[TS_NAME_BYTES];
    const ts_charmm_well *well;
} used_type;

typedef struct {
    ts_names places; /* by name, and by the number that stands for it */
    ts_list types;
} type_table;

static ts_status name_numbered_type(const ts_charmm_assembly *work, int32_t atom, int64_t number, used_type *type,
                                    ts_error *err)
{
    const ts_charmm_numbered_type *records = work->parameters.numbered_types.items, *found = NULL;
    for (int32_t r = 0; r < work->parameters.numbered_types.count; r++) {
        if (records[r].number != number)
            continue;
        if (found && strcmp(found->type, records[r].type) != 0)
            return TS_REFUSE(err, &work->psf.origin,
                             "atom %d has type number %s, which MASS records give to both %s and %s; list only the "
                             "files that the .psf was built with, or write it with named types (XPLOR)",
                             atom + 1, type->name, found->type, records[r].type);
        found = &records[r];
    }
    if (!found)
        return TS_REFUSE(err, &work->psf.origin,
                         "atom %d has type number %s, which no MASS record has; add the .rtf that the .psf was built "
                         "with to system.parameters, or write it with named types (XPLOR)",
                         atom + 1, type->name);
    memcpy(type->name, found->type, sizeof type->name);
    type->well = ts_charmm_find_well(&work->parameters, type->name);
    return TS_OK;
}

static ts_status check_well(const ts_charmm_well *well, ts_error *err)
{
    if (well->depth[0] > 0 || well->depth[1] > 0 || well->radius[0] < 0 || well->radius[1] < 0)
        return TS_REFUSE(err, &well->origin,
                         "a well's depth is positive, which selects the Slater-Kirkwood rule that is not built, or its "
                         "radius is negative; write the depth with a minus sign, and the radius without");
    return TS_OK;
}

static ts_status add_type(const ts_charmm_assembly *work, int32_t index, type_table *table, ts_error *err)
{
    const ts_atom_template *atom = (ts_atom_template *)work->psf.atoms.items + index;
    used_type type = {.well = ts_charmm_find_well(&work->parameters, atom->type)};
    memcpy(type.name, atom->type, sizeof type.name);
    int64_t number;
    if (ts_parse_integer(type.name, &number) && (!type.well || strcmp(type.well->type[0], type.name) != 0))
        TS_TRY(name_numbered_type(work, index, number, &type, err));
    if (!type.well)
        return TS_REFUSE(err, &work->psf.origin,
                         "atom %d (%s of %s %d) has type %s, which no NONBONDED section lists; add the file that "
                         "defines it to system.parameters",
                         index + 1, atom->name, atom->residue, atom->residue_number, type.name);
    TS_TRY(check_well(type.well, err));
    if (table->types.count == MOST_TYPES)
        return TS_REFUSE(err, &work->psf.origin, "the system has too many atom types; use at most %d", MOST_TYPES);
    TS_TRY(ts_names_set(&table->places, atom->type, table->types.count, err));
    return TS_LIST_PUSH(&table->types, type, err);
}

static ts_status find_types(ts_charmm_assembly *work, type_table *table, ts_error *err)
{
    TS_TRY(add_type(work, 0, table, err));
    for (int32_t i = 0; i < work->psf.atoms.count; i++) {
        ts_atom_template *atom = (ts_atom_template *)work->psf.atoms.items + i;
        atom->lj_type = ts_names_find(&table->places, atom->type);
        if (atom->lj_type < 0) {
            atom->lj_type = table->types.count;
            TS_TRY(add_type(work, i, table, err));
        }
        memcpy(atom->type, ((used_type *)table->types.items)[atom->lj_type].name, sizeof atom->type);
        /* A ligand's atoms may have any names, but the types of hydrogen start with H. */
        if (*atom->type == 'H' && atom->mass_amu > 0 && atom->mass_amu < TS_HEAVIEST_HYDROGEN_AMU)
            atom->atomic_number = 1;
    }
    return TS_OK;
}

static ts_lj_pair lennard_jones(double depth_kcal_mol, double rmin_angstrom)
{
    const double epsilon = fabs(depth_kcal_mol) * TS_KJ_PER_KCAL, r6 = pow(rmin_angstrom * TS_NM_PER_ANGSTROM, 6);
    return (ts_lj_pair){.c6 = 2 * epsilon * r6, .c12 = epsilon * r6 * r6};
}

static ts_lj_pair combine(const ts_charmm_well *a, const ts_charmm_well *b, int set, bool geometric)
{
    return lennard_jones(sqrt(a->depth[set] * b->depth[set]),
                         geometric ? 2 * sqrt(a->radius[set] * b->radius[set]) : a->radius[set] + b->radius[set]);
}

static ts_status apply_fix(const ts_charmm_well *fix, const used_type *types, int32_t n, ts_lj_pair *const tables[2],
                           ts_error *err)
{
    for (int32_t a = 0; a < n; a++) {
        if (!ts_charmm_matches(fix->type[0], types[a].name))
            continue;
        for (int32_t b = 0; b < n; b++) {
            if (!ts_charmm_matches(fix->type[1], types[b].name))
                continue;
            TS_TRY(check_well(fix, err));
            for (int set = 0; set < 2; set++)
                tables[set][a * n + b] = tables[set][b * n + a] = lennard_jones(fix->depth[set], fix->radius[set]);
        }
    }
    return TS_OK;
}

static ts_status build_tables(ts_charmm_assembly *work, const used_type *types, int32_t n, ts_error *err)
{
    const ts_charmm_parameters *parameters = &work->parameters;
    work->topology->n_lj_types = n;
    work->topology->lj = calloc((size_t)n * (size_t)n + 1, sizeof(ts_lj_pair));
    work->lj_14 = calloc((size_t)n * (size_t)n + 1, sizeof(ts_lj_pair));
    ts_lj_pair *const tables[2] = {work->topology->lj, work->lj_14};
    if (!tables[0] || !tables[1])
        return ts_out_of_memory(err, "the Lennard-Jones table");
    for (int set = 0; set < 2; set++)
        for (int32_t k = 0; k < n * n; k++)
            tables[set][k] = combine(types[k / n].well, types[k % n].well, set, parameters->geometric_radii);
    for (int32_t f = 0; f < parameters->fixes.count; f++)
        TS_TRY(apply_fix((ts_charmm_well *)parameters->fixes.items + f, types, n, tables, err));
    return TS_OK;
}

ts_status ts_charmm_assign_types(ts_charmm_assembly *work, ts_error *err)
{
    type_table table = {0};
    ts_status status = find_types(work, &table, err);
    if (status == TS_OK)
        status = build_tables(work, table.types.items, table.types.count, err);
    ts_names_clear(&table.places);
    free(table.types.items);
    return status;
}
