/* The pairs of a molecule that have no ordinary pair forces. */
#ifndef TS_MODEL_EXCLUSIONS_H
#define TS_MODEL_EXCLUSIONS_H

#include "src/model/topology.h"

#include <stddef.h>

typedef struct {
    int32_t atom[2];     /* the lower first */
    int32_t links_apart; /* by the shortest way */
} ts_near_pair;

/* Lists the pairs that are at most `depth` links apart. The caller frees *pairs. */
ts_status ts_find_near_pairs(int32_t n_atoms, const ts_term *links, int32_t n_links, int32_t depth,
                             ts_near_pair **pairs, size_t *n_pairs, ts_error *err);

/* Sorts the exclusions and drops repeats, as TS_EXCLUSION requires. */
void ts_sort_exclusions(ts_molecule_type *molecule);

/* The exclusions must be sorted, and `lower` less than `higher`. */
bool ts_is_excluded(const ts_molecule_type *molecule, int32_t lower, int32_t higher);

/* Adds the pairs that are at most `depth` links apart to the molecule's exclusions, and sorts them all. */
ts_status ts_complete_exclusions(ts_molecule_type *molecule, const ts_term *links, int32_t n_links, int32_t depth,
                                 ts_error *err);

#endif
