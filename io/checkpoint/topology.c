/* A topology as tables, with a dataset for each column. The rows of all molecule types follow one another, so the
 * number of datasets does not grow with the number of types. */
#include "io/checkpoint/columns.h"

#include <math.h>
#include <stdlib.h>

_Static_assert(TS_TERM_KINDS == 11 && TS_MAX_GROUP_ATOMS == 5, "this change needs a new checkpoint format");

/* Each molecule type has a list of each kind of term, and these two. */
enum { ATOMS = TS_TERM_KINDS, GROUPS, LISTS };

static const struct {
    const char *name;
    int parameters;
} list_forms[LISTS] = {
    [TS_BOND] = {"bonds", 3},
    [TS_ANGLE] = {"angles", 3},
    [TS_PERIODIC_DIHEDRAL] = {"periodic_dihedrals", 3},
    [TS_HARMONIC_DIHEDRAL] = {"harmonic_dihedrals", 3},
    [TS_PAIR_14] = {"pairs_14", 4},
    [TS_EXCLUSION] = {"exclusions", 0},
    [TS_FENE_BOND] = {"fene_bonds", 4},
    [TS_UREY_BRADLEY] = {"urey_bradley", 2},
    [TS_CMAP] = {"cmap_terms", 1},
    [TS_VIRTUAL_SITE] = {"virtual_sites", 4},
    [TS_POSITION_RESTRAINT] = {"position_restraints", 3},
    [ATOMS] = {"atoms", 0},
    [GROUPS] = {"rigid_groups", 0},
};

static const ts_column atom_columns[] = {
    {"mass", TS_FLOAT64, offsetof(ts_atom_template, mass_amu), 0},
    {"charge", TS_FLOAT64, offsetof(ts_atom_template, charge_e), 0},
    {"lj_type", TS_INT32, offsetof(ts_atom_template, lj_type), 0},
    {"atomic_number", TS_INT32, offsetof(ts_atom_template, atomic_number), 0},
    {"residue_number", TS_INT32, offsetof(ts_atom_template, residue_number), 0},
    {"name", {TS_TEXT, TS_NAME_BYTES}, offsetof(ts_atom_template, name), 0},
    {"residue", {TS_TEXT, TS_NAME_BYTES}, offsetof(ts_atom_template, residue), 0},
    {"type", {TS_TEXT, TS_NAME_BYTES}, offsetof(ts_atom_template, type), 0},
    {0},
};

static const ts_column group_columns[] = {
    {"is_water", TS_INT32, offsetof(ts_rigid_group, is_water), 0},
    {"size", TS_INT32, offsetof(ts_rigid_group, n_atoms), 0},
    {"atoms", TS_INT32, offsetof(ts_rigid_group, atom), TS_MAX_GROUP_ATOMS},
    {"lengths", TS_FLOAT64, offsetof(ts_rigid_group, length_nm), TS_MAX_GROUP_ATOMS - 1},
    {0},
};

static const ts_column block_columns[] = {
    {"type", TS_INT32, offsetof(ts_molecule_block, type), 0},
    {"count", TS_INT64, offsetof(ts_molecule_block, count), 0},
    {0},
};

static const ts_column numbering_columns[] = {
    {"residue_shift", TS_INT32, offsetof(ts_molecule_block, residue_shift), 0},
    {"residue_step", TS_INT32, offsetof(ts_molecule_block, residue_step), 0},
    {0},
};

static const ts_column lj_columns[] = {
    {"c6", TS_FLOAT64, offsetof(ts_lj_pair, c6), 0},
    {"c12", TS_FLOAT64, offsetof(ts_lj_pair, c12), 0},
    {"cutoff", TS_FLOAT64, offsetof(ts_lj_pair, cutoff_nm), 0},
    {0},
};

/* Format 2 has no impropers without a sign and no weighted pairs, so it lacks the last parameter of those lists. */
static int parameters_of(const ts_archive *archive, int which)
{
    return list_forms[which].parameters -
           (archive->format < 3 && (which == TS_HARMONIC_DIHEDRAL || which == TS_PAIR_14));
}

static void transfer_blocks(ts_archive *archive, const ts_topology *top)
{
    const ts_row_list blocks = {top->blocks, top->n_blocks, sizeof *top->blocks};
    ts_transfer_table(archive, "blocks", block_columns, &blocks, 1);
    /* A system is the same with or without them, so they stay out of its fingerprint. */
    if (!archive->fingerprint)
        ts_transfer_table(archive, "blocks", numbering_columns, &blocks, 1);
}

static void transfer_sizes(ts_archive *archive, ts_topology *top)
{
    ts_archive_transfer(archive, &(ts_dataset){TS_TOPOLOGY "n_molecule_types", TS_INT32, 0, {0}}, &top->n_types);
    ts_archive_transfer(archive, &(ts_dataset){TS_TOPOLOGY "n_blocks", TS_INT32, 0, {0}}, &top->n_blocks);
    ts_archive_transfer(archive, &(ts_dataset){TS_TOPOLOGY "n_lj_types", TS_INT32, 0, {0}}, &top->n_lj_types);
    ts_archive_transfer(archive, &(ts_dataset){TS_TOPOLOGY "copies", TS_INT64, 0, {0}}, &top->copies);
    if (archive->writing)
        return;
    top->types = ts_archive_allocate(archive, top->n_types, sizeof *top->types);
    top->blocks = ts_archive_allocate(archive, top->n_blocks, sizeof *top->blocks);
    top->lj = ts_archive_allocate(archive, (int64_t)top->n_lj_types * top->n_lj_types, sizeof *top->lj);
}

static void transfer_types(ts_archive *archive, ts_topology *top)
{
    ts_column columns[LISTS + 2] = {
        {list_forms[ATOMS].name, TS_INT32, offsetof(ts_molecule_type, n_atoms), 0},
        {list_forms[GROUPS].name, TS_INT32, offsetof(ts_molecule_type, n_groups), 0},
        {"name", {TS_TEXT, sizeof top->types->name}, offsetof(ts_molecule_type, name), 0},
    };
    for (int kind = 0, n_columns = 3; kind < TS_TERM_KINDS; kind++)
        columns[n_columns++] = (ts_column){list_forms[kind].name, TS_INT32,
                                           offsetof(ts_molecule_type, n_terms) + (size_t)kind * sizeof(int32_t), 0};
    ts_transfer_table(archive, "molecule_types", columns, &(ts_row_list){top->types, top->n_types, sizeof *top->types},
                      1);
    for (int32_t t = 0; !archive->writing && ts_archive_ok(archive) && t < top->n_types; t++) {
        ts_molecule_type *type = &top->types[t];
        type->atoms = ts_archive_allocate(archive, type->n_atoms, sizeof *type->atoms);
        type->groups = ts_archive_allocate(archive, type->n_groups, sizeof *type->groups);
        for (int kind = 0; kind < TS_TERM_KINDS; kind++)
            type->terms[kind] = ts_archive_allocate(archive, type->n_terms[kind], sizeof(ts_term));
    }
}

static void transfer_cmaps(ts_archive *archive, ts_cmaps *maps)
{
    static const ts_column columns[] = {{"energy", TS_FLOAT64, 0, 0}, {0}};
    ts_archive_transfer(archive, &(ts_dataset){TS_TOPOLOGY "n_cmaps", TS_INT32, 0, {0}}, &maps->count);
    ts_archive_transfer(archive, &(ts_dataset){TS_TOPOLOGY "cmap_size", TS_INT32, 0, {0}}, &maps->size);
    const bool in_range = maps->size >= TS_SMALLEST_CMAP && maps->size <= TS_LARGEST_CMAP;
    if (maps->count != 0 && !in_range)
        ts_archive_reject(archive, "its CMAP grids", "have a size out of range");
    const int64_t points = in_range ? (int64_t)maps->count * maps->size * maps->size : 0;
    if (!archive->writing)
        maps->energy = ts_archive_allocate(archive, points, sizeof *maps->energy);
    ts_transfer_table(archive, "cmaps", columns, &(ts_row_list){maps->energy, points, sizeof *maps->energy}, 1);
}

static ts_row_list list_of(const ts_molecule_type *type, int which)
{
    if (which == ATOMS)
        return (ts_row_list){type->atoms, type->n_atoms, sizeof *type->atoms};
    if (which == GROUPS)
        return (ts_row_list){type->groups, type->n_groups, sizeof *type->groups};
    return (ts_row_list){type->terms[which], type->n_terms[which], sizeof(ts_term)};
}

static void transfer_lists(ts_archive *archive, const ts_topology *top, int which)
{
    ts_row_list *lists = ts_archive_allocate(archive, top->n_types, sizeof *lists);
    if (!lists)
        return;
    for (int32_t t = 0; t < top->n_types; t++)
        lists[t] = list_of(&top->types[t], which);
    ts_column term_columns[3] = {{"atoms", TS_INT32, offsetof(ts_term, atom), ts_term_atoms((ts_term_kind)which)}};
    if (list_forms[which].parameters > 0)
        term_columns[1] = (ts_column){"parameters", TS_FLOAT64, offsetof(ts_term, p), parameters_of(archive, which)};
    const ts_column *columns = which == ATOMS ? atom_columns : which == GROUPS ? group_columns : term_columns;
    ts_transfer_table(archive, list_forms[which].name, columns, lists, top->n_types);
    free(lists);
}

static bool all_below(const int32_t *indices, int count, int32_t limit)
{
    for (int i = 0; i < count; i++)
        if (indices[i] < 0 || indices[i] >= limit)
            return false;
    return true;
}

static bool type_is_consistent(const ts_molecule_type *type, const ts_topology *top)
{
    bool good = type->n_atoms > 0;
    for (int32_t a = 0; a < type->n_atoms; a++)
        good = good && all_below(&type->atoms[a].lj_type, 1, top->n_lj_types);
    for (int32_t i = 0; i < type->n_terms[TS_CMAP]; i++)
        good = good && type->terms[TS_CMAP][i].p[0] >= 0 && type->terms[TS_CMAP][i].p[0] < top->cmaps.count;
    for (const ts_rigid_group *group = type->groups; group < type->groups + type->n_groups; group++)
        good = good && group->n_atoms >= 2 && group->n_atoms <= TS_MAX_GROUP_ATOMS &&
               all_below(group->atom, group->n_atoms, type->n_atoms);
    for (int kind = 0; kind < TS_TERM_KINDS; kind++)
        for (int32_t i = 0; i < type->n_terms[kind]; i++)
            good = good && all_below(type->terms[kind][i].atom, ts_term_atoms((ts_term_kind)kind), type->n_atoms);
    return good;
}

/* Checksums vouch for the bytes, but another program may have written them. */
static bool is_consistent(const ts_topology *top, double most_atoms)
{
    for (int32_t t = 0; t < top->n_types; t++)
        if (!type_is_consistent(&top->types[t], top))
            return false;
    for (int64_t p = 0; p < (int64_t)top->n_lj_types * top->n_lj_types; p++)
        if (!isfinite(top->lj[p].cutoff_nm) || top->lj[p].cutoff_nm < 0)
            return false;
    double atoms = 0;
    for (const ts_molecule_block *block = top->blocks; block < top->blocks + top->n_blocks; block++) {
        if (!all_below(&block->type, 1, top->n_types) || block->count < 0)
            return false;
        atoms += (double)top->copies * (double)block->count * top->types[block->type].n_atoms;
    }
    return atoms > 0 && atoms <= most_atoms;
}

void ts_transfer_topology(ts_archive *archive, ts_topology *topology)
{
    transfer_sizes(archive, topology);
    transfer_blocks(archive, topology);
    ts_transfer_table(
        archive, "lj", lj_columns,
        &(ts_row_list){topology->lj, (int64_t)topology->n_lj_types * topology->n_lj_types, sizeof *topology->lj}, 1);
    transfer_types(archive, topology);
    for (int which = 0; which < LISTS; which++)
        transfer_lists(archive, topology, which);
    transfer_cmaps(archive, &topology->cmaps);
    ts_transfer_tabulated(archive, topology->n_lj_types, &topology->tabulated);
    if (archive->writing || !ts_archive_ok(archive))
        return;
    if (is_consistent(topology, (double)ts_archive_bytes(archive)))
        ts_topology_index(topology);
    else
        ts_archive_reject(archive, "its topology", "has an index or a count out of range");
}
