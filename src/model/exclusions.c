#include "src/model/exclusions.h"

#include "src/model/bond_graph.h"

#include <stdlib.h>
#include <string.h>

/* A molecule may have this many near pairs, and this many more for each atom. A protein has six an atom. */
enum { SPARE_PAIRS = 4000000, MOST_PAIRS_AN_ATOM = 1000 };

typedef struct {
    const ts_bond_graph *graph;
    int32_t n_atoms, depth;
    int32_t *queue, *seen_from, *links_apart;
} search;

/* Fills the queue with `atom` and the atoms near it, and returns how many those are. */
static int32_t find_near(const search *near, int32_t atom)
{
    int32_t head = 0, tail = 0;
    near->queue[tail++] = atom;
    near->seen_from[atom] = atom + 1;
    for (int32_t level = 0; level < near->depth && head < tail; level++)
        for (const int32_t level_end = tail; head < level_end; head++) {
            const int32_t from = near->queue[head];
            for (int32_t k = near->graph->start[from]; k < near->graph->start[from + 1]; k++) {
                const int32_t to = near->graph->neighbours[k].atom;
                if (near->seen_from[to] == atom + 1)
                    continue;
                near->links_apart[to] = level + 1;
                near->queue[tail++] = to;
                near->seen_from[to] = atom + 1;
            }
        }
    return tail;
}

static size_t most_pairs(const search *near)
{
    return SPARE_PAIRS + MOST_PAIRS_AN_ATOM * (size_t)near->n_atoms;
}

/* Counts the near pairs until they are too many, and stores them unless `pairs` is null. */
static size_t list_near_pairs(const search *near, ts_near_pair *pairs)
{
    size_t n_pairs = 0;
    memset(near->seen_from, 0, (size_t)near->n_atoms * sizeof *near->seen_from);
    for (int32_t i = 0; i < near->n_atoms && n_pairs <= most_pairs(near); i++) {
        const int32_t found = find_near(near, i);
        for (int32_t k = 1; k < found; k++) {
            if (near->queue[k] < i)
                continue;
            if (pairs)
                pairs[n_pairs] = (ts_near_pair){{i, near->queue[k]}, near->links_apart[near->queue[k]]};
            n_pairs++;
        }
    }
    return n_pairs;
}

ts_status ts_find_near_pairs(int32_t n_atoms, const ts_term *links, int32_t n_links, int32_t depth,
                             ts_near_pair **pairs, size_t *n_pairs, ts_error *err)
{
    ts_bond_graph *graph = NULL;
    *pairs = NULL;
    TS_TRY(ts_bond_graph_create(n_atoms, links, n_links, &graph, err));
    int32_t *room = calloc(3 * (size_t)n_atoms, sizeof *room);
    bool are_too_many = false;
    if (room) {
        const search near = {graph, n_atoms, depth, room, room + n_atoms, room + 2 * (size_t)n_atoms};
        *n_pairs = list_near_pairs(&near, NULL);
        are_too_many = *n_pairs > most_pairs(&near);
        *pairs = !are_too_many && *n_pairs < INT32_MAX ? calloc(*n_pairs + 1, sizeof **pairs) : NULL;
        if (*pairs)
            list_near_pairs(&near, *pairs);
    }
    free(room);
    ts_bond_graph_destroy(&graph);
    if (are_too_many)
        return ts_fail(
            err, TS_BAD_INPUT, NULL,
            "the bonds among %d atoms exclude more than %d pairs for each; check the topology's bonds, and a "
            ".top's nrexcl",
            n_atoms, MOST_PAIRS_AN_ATOM);
    return *pairs ? TS_OK : ts_out_of_memory(err, "the exclusions");
}

static int compare_pairs(const void *left, const void *right)
{
    const int32_t *a = ((const ts_term *)left)->atom, *b = ((const ts_term *)right)->atom;
    return a[0] != b[0] ? a[0] - b[0] : a[1] - b[1];
}

/* Pairs found from bonds come by their lower atom, and then only each atom's few need sorting. */
static void sort_pairs(ts_term *pairs, size_t n)
{
    bool is_by_atom = true;
    for (size_t p = 1; p < n; p++)
        is_by_atom = is_by_atom && pairs[p - 1].atom[0] <= pairs[p].atom[0];
    for (size_t first = 0, end = 0; first < n; first = end) {
        while (end < n && (!is_by_atom || pairs[end].atom[0] == pairs[first].atom[0]))
            end++;
        qsort(pairs + first, end - first, sizeof *pairs, compare_pairs);
    }
}

void ts_sort_exclusions(ts_molecule_type *molecule)
{
    ts_term *pairs = molecule->terms[TS_EXCLUSION];
    const size_t n_pairs = (size_t)molecule->n_terms[TS_EXCLUSION];
    if (n_pairs == 0)
        return;
    for (size_t p = 0; p < n_pairs; p++)
        if (pairs[p].atom[0] > pairs[p].atom[1])
            pairs[p] = (ts_term){.atom = {pairs[p].atom[1], pairs[p].atom[0]}};
    sort_pairs(pairs, n_pairs);
    int32_t kept = 0;
    for (size_t p = 0; p < n_pairs; p++)
        if (pairs[p].atom[0] != pairs[p].atom[1] && (kept == 0 || compare_pairs(&pairs[p], &pairs[kept - 1]) != 0))
            pairs[kept++] = pairs[p];
    molecule->n_terms[TS_EXCLUSION] = kept;
}

bool ts_is_excluded(const ts_molecule_type *molecule, int32_t lower, int32_t higher)
{
    const ts_term pair = {.atom = {lower, higher}};
    const size_t n_pairs = (size_t)molecule->n_terms[TS_EXCLUSION];
    return n_pairs > 0 && bsearch(&pair, molecule->terms[TS_EXCLUSION], n_pairs, sizeof pair, compare_pairs);
}

static ts_status add_exclusions(ts_molecule_type *molecule, const ts_near_pair *near, size_t n_near, ts_error *err)
{
    const size_t n_pairs = (size_t)molecule->n_terms[TS_EXCLUSION] + n_near;
    ts_term *pairs = n_pairs < INT32_MAX ? realloc(molecule->terms[TS_EXCLUSION], (n_pairs + 1) * sizeof *pairs) : NULL;
    if (!pairs)
        return ts_out_of_memory(err, "the exclusions");
    molecule->terms[TS_EXCLUSION] = pairs;
    for (size_t p = 0; p < n_near; p++)
        pairs[molecule->n_terms[TS_EXCLUSION]++] = (ts_term){.atom = {near[p].atom[0], near[p].atom[1]}};
    ts_sort_exclusions(molecule);
    return TS_OK;
}

ts_status ts_complete_exclusions(ts_molecule_type *molecule, const ts_term *links, int32_t n_links, int32_t depth,
                                 ts_error *err)
{
    ts_near_pair *near = NULL;
    size_t n_near = 0;
    ts_status status = ts_find_near_pairs(molecule->n_atoms, links, n_links, depth, &near, &n_near, err);
    if (status == TS_OK && near)
        status = add_exclusions(molecule, near, n_near, err);
    free(near);
    return status;
}
