/* The pairs of a molecule that have no ordinary pair forces. */
#ifndef TS_MODEL_EXCLUSIONS_H
#define TS_MODEL_EXCLUSIONS_H

#include "src/model/topology.h"

/* Adds the pairs that are at most `depth` links apart to the molecule's exclusions. Those already there may be in any
 * order, and repeated; all end up as TS_EXCLUSION asks. */
ts_status ts_complete_exclusions(ts_molecule_type *molecule, const ts_term *links, int32_t n_links, int32_t depth,
                                 ts_error *err);

#endif
