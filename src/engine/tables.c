#include "src/engine/tables.h"

#include <stdlib.h>
#include <string.h>

enum { UNGROUPED = -1, RECENT_GROUP_KINDS = 256 };

static bool allocate_tables(ts_tables *tables, const ts_topology *topology)
{
    size_t kinds = 1, exclusions = 1, parameters = 1;
    for (int32_t t = 0; t < topology->n_types; t++) {
        kinds += (size_t)topology->types[t].n_atoms;
        exclusions += 2 * (size_t)topology->types[t].n_terms[TS_EXCLUSION];
        parameters += (size_t)ts_tables_parameter_bound(&topology->types[t]);
    }
    if (kinds >= 1U << (32 - TS_SHAPE_BITS) || exclusions > INT32_MAX || parameters > INT32_MAX)
        return false;
    const size_t lj_types = (size_t)topology->n_lj_types + 1;
    tables->first_kind = calloc((size_t)topology->n_types + 1, sizeof *tables->first_kind);
    tables->atom_order = calloc(kinds, sizeof *tables->atom_order);
    tables->atoms = calloc(kinds, sizeof *tables->atoms);
    tables->groups = calloc(kinds, sizeof *tables->groups);
    tables->exclusions = calloc(exclusions, sizeof *tables->exclusions);
    tables->parameters = calloc(parameters, sizeof *tables->parameters);
    tables->lj = calloc(lj_types * lj_types, sizeof *tables->lj);
    bool whole = tables->first_kind && tables->atom_order && tables->atoms && tables->groups && tables->exclusions &&
                 tables->parameters && tables->lj;
    for (int c = 0; c < TS_TERM_CLASSES; c++) {
        tables->terms[c] = calloc(parameters, sizeof *tables->terms[c]);
        whole = whole && tables->terms[c];
    }
    return whole;
}

/* With `other` null, whether a type interacts with nothing. */
static bool same_lj_row(const ts_lj_pair *row, const ts_lj_pair *other, int64_t n)
{
    for (int64_t j = 0; j < n; j++)
        if (row[j].c6 != (other ? other[j].c6 : 0) || row[j].c12 != (other ? other[j].c12 : 0))
            return false;
    return true;
}

/* Types that interact with nothing become type 0, which pair kernels skip. Types merge only if all their pairs agree.
 */
static void add_lj_table(ts_tables *tables, const ts_topology *topology, bool on, int32_t *new_type)
{
    const int64_t n = topology->n_lj_types;
    tables->n_lj_types = 1;
    for (int64_t i = 0; on && i < n; i++) {
        int64_t twin = 0;
        while (twin < i && !same_lj_row(&topology->lj[i * n], &topology->lj[twin * n], n))
            twin++;
        if (!same_lj_row(&topology->lj[i * n], NULL, n))
            new_type[i] = twin < i ? new_type[twin] : tables->n_lj_types++;
    }
    for (int64_t i = 0; i < n; i++)
        for (int64_t j = 0; j < n; j++)
            if (new_type[i] && new_type[j])
                tables->lj[(int64_t)new_type[i] * tables->n_lj_types + new_type[j]] = (ts_lj_coefficients){
                    (ts_real)(6 * topology->lj[i * n + j].c6), (ts_real)(12 * topology->lj[i * n + j].c12)};
}

static bool same_reals(const ts_real *a, const ts_real *b, int n)
{
    while (n > 0 && a[n - 1] == b[n - 1])
        n--;
    return n == 0;
}

/* Equal groups share a kind, which keeps the table in the cache. */
static int32_t find_group_kind(ts_tables *tables, const ts_group_kind *kind)
{
    for (int32_t k = tables->n_groups - 1; k >= 0 && k >= tables->n_groups - RECENT_GROUP_KINDS; k--) {
        const ts_group_kind *known = &tables->groups[k];
        if (known->shape == kind->shape && same_reals(known->charge, kind->charge, TS_MAX_GROUP_ATOMS) &&
            same_reals(known->mass, kind->mass, TS_MAX_GROUP_ATOMS) &&
            same_reals(known->length, kind->length, TS_MAX_GROUP_ATOMS - 1))
            return k;
    }
    tables->groups[tables->n_groups] = *kind;
    return tables->n_groups++;
}

static void add_group(ts_tables *tables, const ts_molecule_type *type, const ts_rigid_group *group, ts_atom_kind *atoms)
{
    ts_group_kind kind = {.shape = group->is_water ? TS_SHAPE_WATER : group->n_atoms};
    for (int i = 0; i < group->n_atoms; i++) {
        kind.mass[i] = (ts_real)type->atoms[group->atom[i]].mass_amu;
        kind.inverse_mass[i] = (ts_real)(1 / type->atoms[group->atom[i]].mass_amu);
        kind.charge[i] = atoms[group->atom[i]].charge;
    }
    for (int k = 0; k < TS_MAX_GROUP_ATOMS - 1; k++)
        kind.length[k] = (ts_real)group->length_nm[k];
    const int32_t index = find_group_kind(tables, &kind);
    for (int i = 0; i < group->n_atoms; i++) {
        atoms[group->atom[i]].group_kind = index;
        atoms[group->atom[i]].place_in_group = i;
        tables->atom_order[tables->n_kinds++] = group->atom[i];
    }
}

static void add_atoms(ts_tables *tables, const ts_molecule_type *type, const int32_t *lj_type, bool charged)
{
    ts_atom_kind *atoms = &tables->atoms[tables->n_kinds];
    for (int32_t a = 0; a < type->n_atoms; a++) {
        atoms[a].charge = charged ? (ts_real)(type->atoms[a].charge_e * sqrt(TS_COULOMB_KJ_NM_MOL)) : 0;
        atoms[a].lj_type = lj_type[type->atoms[a].lj_type];
        atoms[a].group_kind = UNGROUPED;
    }
    for (int32_t g = 0; g < type->n_groups; g++)
        add_group(tables, type, &type->groups[g], atoms);
    for (int32_t a = 0; a < type->n_atoms; a++)
        if (atoms[a].group_kind == UNGROUPED)
            add_group(tables, type, &(ts_rigid_group){.n_atoms = 1, .atom = {a}}, atoms);
}

/* Each atom's first_exclusion first counts its partners, then marks their end, and is filled back to their start. */
static void add_exclusions(ts_tables *tables, const ts_molecule_type *type, ts_atom_kind *atoms)
{
    const ts_term *pairs = type->terms[TS_EXCLUSION];
    atoms[0].first_exclusion = 0;
    for (int32_t i = 0; i < type->n_terms[TS_EXCLUSION]; i++)
        for (int end = 0; end < 2; end++)
            atoms[pairs[i].atom[end]].first_exclusion++;
    for (int32_t a = 0; a <= type->n_atoms; a++) {
        if (atoms[a].first_exclusion > tables->most_exclusions)
            tables->most_exclusions = atoms[a].first_exclusion;
        tables->n_exclusions += atoms[a].first_exclusion;
        atoms[a].first_exclusion = tables->n_exclusions;
    }
    for (int32_t i = 0; i < type->n_terms[TS_EXCLUSION]; i++)
        for (int end = 0; end < 2; end++)
            tables->exclusions[--atoms[pairs[i].atom[end]].first_exclusion] =
                pairs[i].atom[1 - end] - pairs[i].atom[end];
}

static int64_t count_records(const ts_tables *tables)
{
    int64_t records = 0;
    for (int c = 0; c < TS_TERM_CLASSES; c++)
        records += tables->n_terms[c];
    return records;
}

ts_status ts_tables_create(const ts_topology *topology, ts_interactions on, ts_tables **out, ts_error *err)
{
    ts_tables *tables = calloc(1, sizeof *tables);
    int32_t *lj_type = calloc((size_t)topology->n_lj_types + 1, sizeof *lj_type);
    bool whole = tables && lj_type && allocate_tables(tables, topology);
    if (whole)
        add_lj_table(tables, topology, on.lj, lj_type);
    for (int32_t t = 0; whole && t < topology->n_types; t++) {
        const ts_molecule_type *type = &topology->types[t];
        const int64_t earlier_records = count_records(tables);
        tables->first_kind[t] = tables->n_kinds;
        add_atoms(tables, type, lj_type, on.coulomb);
        add_exclusions(tables, type, &tables->atoms[tables->first_kind[t]]);
        whole = ts_tables_add_terms(tables, type, tables->first_kind[t], on);
        tables->system_terms += (count_records(tables) - earlier_records) * ts_topology_molecules(topology, t);
    }
    free(lj_type);
    if (!whole) {
        ts_tables_destroy(&tables);
        return ts_out_of_memory(err, "the topology");
    }
    *out = tables;
    return TS_OK;
}

void ts_tables_destroy(ts_tables **tables)
{
    ts_tables *t = *tables;
    if (!t)
        return;
    free(t->first_kind);
    free(t->atom_order);
    free(t->atoms);
    free(t->groups);
    free(t->exclusions);
    for (int c = 0; c < TS_TERM_CLASSES; c++)
        free(t->terms[c]);
    free(t->parameters);
    free(t->lj);
    free(t);
    *tables = NULL;
}

void ts_tables_upload(const ts_tables *tables, ts_processor *processor, ts_templates *templates)
{
    const size_t lj_types = (size_t)tables->n_lj_types;
    ts_upload(processor, &templates->atoms, tables->atoms, ((size_t)tables->n_kinds + 1) * sizeof *tables->atoms);
    ts_upload(processor, &templates->groups, tables->groups, (size_t)tables->n_groups * sizeof *tables->groups);
    ts_upload(processor, &templates->exclusions, tables->exclusions, (size_t)tables->n_exclusions * sizeof(int32_t));
    for (int c = 0; c < TS_TERM_CLASSES; c++)
        ts_upload(processor, &templates->terms[c], tables->terms[c],
                  (size_t)tables->n_terms[c] * sizeof(ts_term_template));
    ts_upload(processor, &templates->parameters, tables->parameters,
              (size_t)tables->n_parameters * sizeof *tables->parameters);
    ts_upload(processor, &templates->lj, tables->lj, lj_types * lj_types * sizeof *tables->lj);
    templates->n_lj_types = tables->n_lj_types;
    templates->most_exclusions = tables->most_exclusions;
}
