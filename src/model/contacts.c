/* The atoms are sorted by cell, so that empty space costs nothing. */
#include "src/model/contacts.h"

#include "src/base/vector3.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    int64_t cell[3], atom;
    double position_nm[3]; /* inside the box */
} entry;

typedef struct {
    const ts_box *box;
    const bool *periodic;
    int64_t cells[3], n_atoms;
    entry *entries;
} cell_list;

static int compare_entries(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    for (int d = 0; d < 3; d++)
        if (a->cell[d] != b->cell[d])
            return a->cell[d] < b->cell[d] ? -1 : 1;
    return (a->atom > b->atom) - (a->atom < b->atom);
}

/* The first entry that does not sort before `key`. */
static const entry *find_entry(const cell_list *list, const entry *key)
{
    int64_t low = 0, high = list->n_atoms;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        if (compare_entries(&list->entries[middle], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return list->entries + low;
}

static const entry *end_of_cell(const cell_list *list, entry key)
{
    key.atom = INT64_MAX;
    return find_entry(list, &key);
}

static entry place_atom(const cell_list *list, const ts_box *reciprocal, const double r[3], int64_t atom)
{
    entry placed = {.atom = atom};
    for (int d = 0; d < 3; d++) {
        double fraction = ts_dot3(reciprocal->vector[d], r);
        fraction -= list->periodic[d] ? floor(fraction) : 0;
        placed.cell[d] = (int64_t)floor(fraction * (double)list->cells[d]);
        placed.cell[d] -= list->periodic[d] && placed.cell[d] == list->cells[d];
        for (int k = 0; k < 3; k++)
            placed.position_nm[k] += fraction * list->box->vector[d][k];
    }
    return placed;
}

/* Between the entries of one cell and those of the cell that `neighbour`, from 0 to 26, names around it. */
static void join_cells(const cell_list *list, const entry *first, const entry *end, int neighbour, ts_body_atom *atoms)
{
    entry key = {.atom = 0};
    double shift_nm[3] = {0, 0, 0};
    for (int d = 0; d < 3; d++, neighbour /= 3) {
        key.cell[d] = first->cell[d] + neighbour % 3 - 1;
        const int64_t boxes = list->periodic[d] ? (key.cell[d] >= list->cells[d]) - (key.cell[d] < 0) : 0;
        key.cell[d] -= boxes * list->cells[d];
        for (int k = 0; k < 3; k++)
            shift_nm[k] += (double)boxes * list->box->vector[d][k];
    }
    for (const entry *b = find_entry(list, &key), *others_end = end_of_cell(list, key); b < others_end; b++)
        for (const entry *a = first; a < end; a++) {
            double r[3];
            for (int k = 0; k < 3; k++)
                r[k] = b->position_nm[k] + shift_nm[k] - a->position_nm[k];
            if (ts_dot3(r, r) < TS_CONTACT_NM * TS_CONTACT_NM)
                ts_join_bodies(atoms, a->atom, b->atom, r);
        }
}

ts_status ts_join_contacts(const ts_box *box, const bool periodic[3], const double *position_nm, int64_t n_atoms,
                           ts_body_atom *atoms, ts_error *err)
{
    enum { OWN_CELL = 13, NEIGHBOURS = 27 };
    cell_list list = {box, periodic, .n_atoms = n_atoms, .entries = calloc((size_t)n_atoms + 1, sizeof(entry))};
    if (!list.entries)
        return ts_out_of_memory(err, "the held atoms");
    const ts_box reciprocal = ts_box_reciprocal(box);
    for (int d = 0; d < 3; d++)
        list.cells[d] = (int64_t)fmax(ts_box_width(box, d) / TS_CONTACT_NM, 1);
    for (int64_t i = 0; i < n_atoms; i++)
        list.entries[i] = place_atom(&list, &reciprocal, &position_nm[3 * i], i);
    qsort(list.entries, (size_t)n_atoms, sizeof(entry), compare_entries);
    for (const entry *first = list.entries, *end; first < list.entries + n_atoms; first = end) {
        end = end_of_cell(&list, *first);
        for (int neighbour = OWN_CELL; neighbour < NEIGHBOURS; neighbour++)
            join_cells(&list, first, end, neighbour, atoms);
    }
    free(list.entries);
    return TS_OK;
}
