#include "src/model/exclusions.h"

#include "src/model/bond_graph.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const ts_bond_graph *graph;
    int32_t n_atoms, depth;
    int32_t *queue, *seen_from;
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
                if (near->seen_from[to] != atom + 1)
                    near->queue[tail++] = to;
                near->seen_from[to] = atom + 1;
            }
        }
    return tail;
}

/* Counts the near pairs, and stores them unless `pairs` is null. */
static size_t list_near_pairs(const search *near, ts_term *pairs)
{
    size_t n_pairs = 0;
    memset(near->seen_from, 0, (size_t)near->n_atoms * sizeof *near->seen_from);
    for (int32_t i = 0; i < near->n_atoms; i++) {
        const int32_t found = find_near(near, i);
        for (int32_t k = 1; k < found; k++) {
            if (near->queue[k] < i)
                continue;
            if (pairs)
                pairs[n_pairs] = (ts_term){.atom = {i, near->queue[k]}};
            n_pairs++;
        }
    }
    return n_pairs;
}

static int compare_pairs(const void *left, const void *right)
{
    const int32_t *a = ((const ts_term *)left)->atom, *b = ((const ts_term *)right)->atom;
    return a[0] != b[0] ? a[0] - b[0] : a[1] - b[1];
}

static int32_t sort_and_drop_repeats(ts_term *pairs, size_t n_pairs)
{
    for (size_t p = 0; p < n_pairs; p++)
        if (pairs[p].atom[0] > pairs[p].atom[1])
            pairs[p] = (ts_term){.atom = {pairs[p].atom[1], pairs[p].atom[0]}};
    qsort(pairs, n_pairs, sizeof *pairs, compare_pairs);
    int32_t kept = 0;
    for (size_t p = 0; p < n_pairs; p++)
        if (pairs[p].atom[0] != pairs[p].atom[1] && (kept == 0 || compare_pairs(&pairs[p], &pairs[kept - 1]) != 0))
            pairs[kept++] = pairs[p];
    return kept;
}

static ts_status add_near_pairs(ts_molecule_type *molecule, const search *near, ts_error *err)
{
    const size_t n_given = (size_t)molecule->n_terms[TS_EXCLUSION];
    const size_t n_pairs = n_given + list_near_pairs(near, NULL);
    ts_term *pairs = n_pairs < INT32_MAX ? realloc(molecule->terms[TS_EXCLUSION], (n_pairs + 1) * sizeof *pairs) : NULL;
    if (!pairs)
        return ts_out_of_memory(err, "the exclusions");
    list_near_pairs(near, pairs + n_given);
    molecule->terms[TS_EXCLUSION] = pairs;
    molecule->n_terms[TS_EXCLUSION] = sort_and_drop_repeats(pairs, n_pairs);
    return TS_OK;
}

ts_status ts_complete_exclusions(ts_molecule_type *molecule, const ts_term *links, int32_t n_links, int32_t depth,
                                 ts_error *err)
{
    ts_bond_graph *graph = NULL;
    TS_TRY(ts_bond_graph_create(molecule->n_atoms, links, n_links, &graph, err));
    int32_t *queue = calloc((size_t)molecule->n_atoms, sizeof *queue);
    int32_t *seen_from = calloc((size_t)molecule->n_atoms, sizeof *seen_from);
    const search near = {graph, molecule->n_atoms, depth, queue, seen_from};
    const ts_status status =
        queue && seen_from ? add_near_pairs(molecule, &near, err) : ts_out_of_memory(err, "the exclusions");
    free(queue);
    free(seen_from);
    ts_bond_graph_destroy(&graph);
    return status;
}
