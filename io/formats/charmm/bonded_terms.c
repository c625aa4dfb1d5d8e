/* CHARMM's harmonic terms are K x^2, without the half. */
#include "io/formats/charmm/assembly.h"

#include "src/base/constants.h"
#include "src/model/unit_systems.h"

#include <stdlib.h>
#include <string.h>

enum { REMEMBERED = 4093 };

/* The key of a cache of parameter look-ups, which are slow, and which a large system repeats many times. */
typedef struct {
    int32_t family, lj_type[TS_CHARMM_MAX_TYPES];
} search_key;

typedef struct {
    search_key key;
    int32_t place;
} past_search;

typedef struct {
    ts_charmm_assembly *work;
    ts_charmm_family family;
    int32_t *map_of; /* each entry's number among the maps in use, from 1 */
    ts_list maps;
    past_search *searches;
} builder;

static const ts_charmm_entry *entry_at(const builder *build, int32_t place)
{
    return (ts_charmm_entry *)build->work->parameters.entries.items + place;
}

static const ts_atom_template *atom_at(const builder *build, int32_t atom)
{
    return (ts_atom_template *)build->work->psf.atoms.items + atom;
}

static ts_status refuse_term(const builder *build, const int32_t *atom, const char *fault, ts_error *err)
{
    char numbers[TS_CHARMM_MAX_TYPES * 12] = "", types[TS_CHARMM_MAX_TYPES * (TS_NAME_BYTES + 1)] = "";
    for (int k = 0; k < ts_charmm_families[build->family].n_atoms; k++) {
        ts_append_text(numbers, sizeof numbers, " %d", atom[k] + 1);
        ts_append_text(types, sizeof types, " %s", atom_at(build, atom[k])->type);
    }
    const ts_psf *psf = &build->work->psf;
    const ts_origin origin = ts_origin_at(psf->origin.file, psf->heading_line[build->family]);
    return TS_REFUSE(err, &origin, "the %s of atoms%s, in %s %d and of types%s, %s",
                     ts_charmm_families[build->family].name, numbers, atom_at(build, atom[1])->residue,
                     atom_at(build, atom[1])->residue_number, types, fault);
}

static ts_status add_term(builder *build, ts_term_kind kind, const int32_t *atom, double p0, double p1, double p2,
                          ts_error *err)
{
    ts_term term = {.p = {p0, p1, p2}};
    memcpy(term.atom, atom, (size_t)ts_term_atoms(kind) * sizeof *atom);
    return TS_LIST_PUSH(&build->work->terms[kind], term, err);
}

static ts_status add_spring(builder *build, ts_term_kind kind, const int32_t atom[2], const double *value,
                            ts_error *err)
{
    return add_term(build, kind, atom, value[1] * TS_NM_PER_ANGSTROM,
                    2 * value[0] * TS_KJ_PER_KCAL / (TS_NM_PER_ANGSTROM * TS_NM_PER_ANGSTROM), 0, err);
}

static ts_status add_angle(builder *build, const int32_t *atom, const double *value, ts_error *err)
{
    TS_TRY(add_term(build, TS_ANGLE, atom, value[1] * TS_RADIANS_PER_DEGREE, 2 * value[0] * TS_KJ_PER_KCAL, 0, err));
    return value[2] == 0 ? TS_OK : add_spring(build, TS_UREY_BRADLEY, (int32_t[]){atom[0], atom[2]}, value + 2, err);
}

/* Multiplicity 0 is harmonic in the first term of a set, and the constant K in a later one. */
static ts_status add_torsion(builder *build, const int32_t *atom, int32_t first, ts_error *err)
{
    for (int32_t place = first; place >= 0; place = entry_at(build, place)->next) {
        const double *value = entry_at(build, place)->value;
        const double k = value[0] * TS_KJ_PER_KCAL, multiplicity = value[1], phase = value[2] * TS_RADIANS_PER_DEGREE;
        if (k == 0)
            continue;
        if (multiplicity > 0)
            TS_TRY(add_term(build, TS_PERIODIC_DIHEDRAL, atom, phase, k, multiplicity, err));
        else if (place == first)
            TS_TRY(add_term(build, TS_HARMONIC_DIHEDRAL, atom, phase, 2 * k, 0, err));
        else
            TS_TRY(add_term(build, TS_PERIODIC_DIHEDRAL, atom, 0, k / 2, 0, err));
    }
    return TS_OK;
}

static ts_status add_cmap(builder *build, const int32_t *atom, int32_t place, ts_error *err)
{
    ts_cmaps *cmaps = &build->work->topology->cmaps;
    const int32_t size = (int32_t)entry_at(build, place)->value[0];
    if (memcmp(atom + 1, atom + 4, 3 * sizeof *atom) != 0)
        return refuse_term(build, atom, "is not along five atoms, which is not built; use adjacent dihedrals", err);
    if (cmaps->count > 0 && size != cmaps->size)
        return refuse_term(build, atom, "has a grid of another size than the others; use maps of one size", err);
    if (!build->map_of[place]) {
        const double *grid = (double *)build->work->parameters.grids.items + (size_t)entry_at(build, place)->value[1];
        for (int32_t k = 0; k < size * size; k++) {
            const double energy = grid[k] * TS_KJ_PER_KCAL;
            TS_TRY(TS_LIST_PUSH(&build->maps, energy, err));
        }
        cmaps->size = size;
        build->map_of[place] = ++cmaps->count;
    }
    const int32_t five[] = {atom[0], atom[1], atom[2], atom[3], atom[7]};
    return add_term(build, TS_CMAP, five, build->map_of[place] - 1, 0, 0, err);
}

static bool repeats_an_atom(const int32_t *atom, int n)
{
    for (int a = 1; a < n && a < 4; a++)
        for (int b = 0; b < a; b++)
            if (atom[a] == atom[b])
                return true;
    return false;
}

static int32_t find_entry(builder *build, const int32_t *atom, int n)
{
    const char *types[TS_CHARMM_MAX_TYPES];
    search_key key = {.family = (int32_t)build->family + 1}; /* so that no key is that of an empty slot */
    uint32_t hash = 0;
    for (int k = 0; k < n; k++) {
        types[k] = atom_at(build, atom[k])->type;
        key.lj_type[k] = atom_at(build, atom[k])->lj_type;
        hash = hash * 2053 + (uint32_t)key.lj_type[k];
    }
    past_search *search = &build->searches[hash % REMEMBERED];
    if (memcmp(&search->key, &key, sizeof key) != 0)
        *search = (past_search){key, ts_charmm_find_entry(&build->work->parameters, build->family, types)};
    return search->place;
}

static ts_status add_listed(builder *build, const int32_t *atom, ts_error *err)
{
    const int n = ts_charmm_families[build->family].n_atoms;
    if (repeats_an_atom(atom, n))
        return refuse_term(build, atom, "names an atom twice; correct the .psf", err);
    const int32_t place = find_entry(build, atom, n);
    /* Some files bond a lone pair to its host only for visualisation. */
    if (n == 2 && (atom_at(build, atom[0])->mass_amu == 0 || atom_at(build, atom[1])->mass_amu == 0) &&
        (place < 0 || entry_at(build, place)->value[0] == 0))
        return TS_OK;
    if (place < 0)
        return refuse_term(build, atom, "has no parameters; add the file that gives them to system.parameters", err);
    switch (build->family) {
    case TS_CHARMM_BOND:
        return add_spring(build, TS_BOND, atom, entry_at(build, place)->value, err);
    case TS_CHARMM_ANGLE:
        return add_angle(build, atom, entry_at(build, place)->value, err);
    case TS_CHARMM_CMAP:
        return add_cmap(build, atom, place, err);
    default:
        return add_torsion(build, atom, place, err);
    }
}

/* The maps come last in a file, so a copy that is cut short can lose them and still look whole. */
static ts_status check_maps_are_listed(const ts_charmm_assembly *work, ts_error *err)
{
    const ts_psf *psf = &work->psf;
    if (!psf->announces_cmap || psf->heading_line[TS_CHARMM_CMAP] || work->parameters.grids.count == 0)
        return TS_OK;
    for (int32_t i = 0; i < psf->atoms.count; i++)
        if (strcmp(((ts_atom_template *)psf->atoms.items)[i].name, "CA") == 0)
            return TS_REFUSE(err, &psf->origin,
                             "the first line says CMAP, but the file ends with no !NCRTERM section; use a complete "
                             "copy, or remove that word to run without the maps");
    return TS_OK;
}

/* Older files list a torsion once for each of its terms, which counts as one torsion. Any further row counts again. */
static bool repeats_for_a_term(builder *build, const int32_t *atom, int32_t repeats)
{
    int32_t place = find_entry(build, atom, 4);
    for (int32_t r = 0; r < repeats && place >= 0; r++)
        place = entry_at(build, place)->next;
    return place >= 0;
}

static ts_status add_families(builder *build, ts_error *err)
{
    for (build->family = 0; build->family < TS_CHARMM_FAMILIES; build->family++) {
        ts_list *listed = &build->work->psf.term_atoms[build->family];
        const int n = ts_charmm_families[build->family].n_atoms;
        for (int32_t at = 0, repeats = 0; at < listed->count; at += n) {
            const int32_t *atom = (int32_t *)listed->items + at;
            repeats = n == 4 && at > 0 && memcmp(atom, atom - n, (size_t)n * sizeof *atom) == 0 ? repeats + 1 : 0;
            if (repeats == 0 || !repeats_for_a_term(build, atom, repeats))
                TS_TRY(add_listed(build, atom, err));
        }
        free(listed->items);
        *listed = (ts_list){0};
    }
    return check_maps_are_listed(build->work, err);
}

ts_status ts_charmm_add_bonded_terms(ts_charmm_assembly *work, ts_error *err)
{
    builder build = {.work = work,
                     .map_of = calloc((size_t)work->parameters.entries.count + 1, sizeof(int32_t)),
                     .searches = calloc(REMEMBERED, sizeof(past_search))};
    const ts_status status =
        build.map_of && build.searches ? add_families(&build, err) : ts_out_of_memory(err, "the topology");
    work->topology->cmaps.energy = build.maps.items;
    free(build.map_of);
    free(build.searches);
    return status;
}
