/* A topology as tables, with a dataset for each column. The rows of all molecule types follow one another, so the
 * number of datasets does not grow with the number of types. */
#include "io/checkpoint/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TOPOLOGY TS_PARAMETERS "topology/"

_Static_assert(TS_TERM_KINDS == 6 && TS_MAX_GROUP_ATOMS == 5, "this change needs a new checkpoint format");

/* One member of a struct. A list of columns ends with an empty one. */
typedef struct {
    const char *name;
    ts_element element;
    size_t offset;
    int width; /* of a member that is an array, or 0 */
} column;

/* An array of structs. */
typedef struct {
    void *rows;
    int64_t count;
    size_t row_bytes;
} row_list;

/* Each molecule type has a list of each kind of term, and these two. */
enum { ATOMS = TS_TERM_KINDS, GROUPS, LISTS };

static const struct {
    const char *name;
    int atoms, parameters;
} list_forms[LISTS] = {
    [TS_BOND] = {"bonds", 2, 2},
    [TS_ANGLE] = {"angles", 3, 2},
    [TS_PERIODIC_DIHEDRAL] = {"periodic_dihedrals", 4, 3},
    [TS_HARMONIC_DIHEDRAL] = {"harmonic_dihedrals", 4, 2},
    [TS_PAIR_14] = {"pairs_14", 2, 3},
    [TS_EXCLUSION] = {"exclusions", 2, 0},
    [ATOMS] = {"atoms", 0, 0},
    [GROUPS] = {"rigid_groups", 0, 0},
};

static const column atom_columns[] = {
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

static const column group_columns[] = {
    {"is_water", TS_INT32, offsetof(ts_rigid_group, is_water), 0},
    {"size", TS_INT32, offsetof(ts_rigid_group, n_atoms), 0},
    {"atoms", TS_INT32, offsetof(ts_rigid_group, atom), TS_MAX_GROUP_ATOMS},
    {"lengths", TS_FLOAT64, offsetof(ts_rigid_group, length_nm), TS_MAX_GROUP_ATOMS - 1},
    {0},
};

static const column block_columns[] = {
    {"type", TS_INT32, offsetof(ts_molecule_block, type), 0},
    {"count", TS_INT64, offsetof(ts_molecule_block, count), 0},
    {0},
};

static const column lj_columns[] = {
    {"c6", TS_FLOAT64, offsetof(ts_lj_pair, c6), 0},
    {"c12", TS_FLOAT64, offsetof(ts_lj_pair, c12), 0},
    {0},
};

static void copy_cells(const row_list *lists, int n_lists, size_t offset, size_t cell_bytes, char *cells, bool to_cells)
{
    for (const row_list *list = lists; list < lists + n_lists; list++)
        for (int64_t row = 0; row < list->count; row++, cells += cell_bytes) {
            char *member = (char *)list->rows + (size_t)row * list->row_bytes + offset;
            memcpy(to_cells ? cells : member, to_cells ? member : cells, cell_bytes);
        }
}

static void transfer_table(ts_archive *archive, const char *table, const column *columns, const row_list *lists,
                           int n_lists)
{
    int64_t rows = 0;
    for (int i = 0; i < n_lists; i++)
        rows += lists[i].count;
    for (const column *c = columns; c->name; c++) {
        const size_t cell_bytes = c->element.bytes * (size_t)(c->width ? c->width : 1);
        char *cells = ts_archive_allocate(archive, rows, cell_bytes);
        if (!cells)
            return;
        char name[128];
        snprintf(name, sizeof name, TOPOLOGY "%s/%s", table, c->name);
        if (archive->writing)
            copy_cells(lists, n_lists, c->offset, cell_bytes, cells, true);
        ts_archive_transfer(archive, &(ts_dataset){name, c->element, c->width ? 2 : 1, {rows, c->width}}, cells);
        if (!archive->writing)
            copy_cells(lists, n_lists, c->offset, cell_bytes, cells, false);
        free(cells);
    }
}

static void transfer_sizes(ts_archive *archive, ts_topology *top)
{
    ts_archive_transfer(archive, &(ts_dataset){TOPOLOGY "n_molecule_types", TS_INT32, 0, {0}}, &top->n_types);
    ts_archive_transfer(archive, &(ts_dataset){TOPOLOGY "n_blocks", TS_INT32, 0, {0}}, &top->n_blocks);
    ts_archive_transfer(archive, &(ts_dataset){TOPOLOGY "n_lj_types", TS_INT32, 0, {0}}, &top->n_lj_types);
    ts_archive_transfer(archive, &(ts_dataset){TOPOLOGY "copies", TS_INT64, 0, {0}}, &top->copies);
    if (archive->writing)
        return;
    top->types = ts_archive_allocate(archive, top->n_types, sizeof *top->types);
    top->blocks = ts_archive_allocate(archive, top->n_blocks, sizeof *top->blocks);
    top->lj = ts_archive_allocate(archive, (int64_t)top->n_lj_types * top->n_lj_types, sizeof *top->lj);
}

static void transfer_types(ts_archive *archive, ts_topology *top)
{
    column columns[LISTS + 2] = {
        [ATOMS] = {list_forms[ATOMS].name, TS_INT32, offsetof(ts_molecule_type, n_atoms), 0},
        [GROUPS] = {list_forms[GROUPS].name, TS_INT32, offsetof(ts_molecule_type, n_groups), 0},
        [LISTS] = {"name", {TS_TEXT, sizeof top->types->name}, offsetof(ts_molecule_type, name), 0},
    };
    for (int kind = 0; kind < TS_TERM_KINDS; kind++)
        columns[kind] = (column){list_forms[kind].name, TS_INT32,
                                 offsetof(ts_molecule_type, n_terms) + (size_t)kind * sizeof(int32_t), 0};
    transfer_table(archive, "molecule_types", columns, &(row_list){top->types, top->n_types, sizeof *top->types}, 1);
    for (int32_t t = 0; !archive->writing && ts_archive_ok(archive) && t < top->n_types; t++) {
        ts_molecule_type *type = &top->types[t];
        type->atoms = ts_archive_allocate(archive, type->n_atoms, sizeof *type->atoms);
        type->groups = ts_archive_allocate(archive, type->n_groups, sizeof *type->groups);
        for (int kind = 0; kind < TS_TERM_KINDS; kind++)
            type->terms[kind] = ts_archive_allocate(archive, type->n_terms[kind], sizeof(ts_term));
    }
}

static row_list list_of(const ts_molecule_type *type, int which)
{
    if (which == ATOMS)
        return (row_list){type->atoms, type->n_atoms, sizeof *type->atoms};
    if (which == GROUPS)
        return (row_list){type->groups, type->n_groups, sizeof *type->groups};
    return (row_list){type->terms[which], type->n_terms[which], sizeof(ts_term)};
}

static void transfer_lists(ts_archive *archive, const ts_topology *top, int which)
{
    row_list *lists = ts_archive_allocate(archive, top->n_types, sizeof *lists);
    if (!lists)
        return;
    for (int32_t t = 0; t < top->n_types; t++)
        lists[t] = list_of(&top->types[t], which);
    column term_columns[3] = {{"atoms", TS_INT32, offsetof(ts_term, atom), list_forms[which].atoms}};
    if (list_forms[which].parameters > 0)
        term_columns[1] = (column){"parameters", TS_FLOAT64, offsetof(ts_term, p), list_forms[which].parameters};
    const column *columns = which == ATOMS ? atom_columns : which == GROUPS ? group_columns : term_columns;
    transfer_table(archive, list_forms[which].name, columns, lists, top->n_types);
    free(lists);
}

static bool all_below(const int32_t *indices, int count, int32_t limit)
{
    for (int i = 0; i < count; i++)
        if (indices[i] < 0 || indices[i] >= limit)
            return false;
    return true;
}

static bool type_is_consistent(const ts_molecule_type *type, int32_t n_lj_types)
{
    bool good = type->n_atoms > 0;
    for (int32_t a = 0; a < type->n_atoms; a++)
        good = good && all_below(&type->atoms[a].lj_type, 1, n_lj_types);
    for (const ts_rigid_group *group = type->groups; group < type->groups + type->n_groups; group++)
        good = good && group->n_atoms >= 2 && group->n_atoms <= TS_MAX_GROUP_ATOMS &&
               all_below(group->atom, group->n_atoms, type->n_atoms);
    for (int kind = 0; kind < TS_TERM_KINDS; kind++)
        for (int32_t i = 0; i < type->n_terms[kind]; i++)
            good = good && all_below(type->terms[kind][i].atom, list_forms[kind].atoms, type->n_atoms);
    return good;
}

/* Checksums vouch for the bytes, but another program may have written them. */
static bool is_consistent(const ts_topology *top, double most_atoms)
{
    for (int32_t t = 0; t < top->n_types; t++)
        if (!type_is_consistent(&top->types[t], top->n_lj_types))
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
    transfer_table(archive, "blocks", block_columns,
                   &(row_list){topology->blocks, topology->n_blocks, sizeof *topology->blocks}, 1);
    transfer_table(
        archive, "lj", lj_columns,
        &(row_list){topology->lj, (int64_t)topology->n_lj_types * topology->n_lj_types, sizeof *topology->lj}, 1);
    transfer_types(archive, topology);
    for (int which = 0; which < LISTS; which++)
        transfer_lists(archive, topology, which);
    if (!archive->writing && ts_archive_ok(archive) && !is_consistent(topology, (double)ts_archive_bytes(archive)))
        ts_archive_reject(archive, "its topology", "has an index or a count out of range");
}
