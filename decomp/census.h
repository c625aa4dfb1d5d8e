/* Where in the box the work lies, from a sample of each rank's atoms, and what that means for a grid of domains. */
#ifndef TS_DECOMP_CENSUS_H
#define TS_DECOMP_CENSUS_H

#include "decomp/decomposition.h"

typedef struct ts_census ts_census;

/* Collective, as is all that takes a census but ts_spread_borders. This rank's atoms share `load` equally. The first
 * takes them from a slice, and the second from the domain. */
ts_status ts_census_of_slice(ts_decomposition *dd, const ts_slice *slice, double load, ts_census **out, ts_error *err);
ts_status ts_census_of_domain(ts_decomposition *dd, double load, ts_census **out, ts_error *err);
void ts_census_destroy(ts_census **census);

/* Sets borders that lie a part `stride` of the way from those of `from` to planes that share the work equally. They
 * make no domain so thin that a halo of `reach_nm` would span many. */
void ts_spread_borders(const ts_census *census, const ts_domain_grid *from, double stride, double reach_nm,
                       double *borders);

/* The work of the busiest domain over the mean. */
double ts_expected_imbalance(ts_census *census, const ts_domain_grid *grid);

/* The same, with what halos and the largest brick of a mesh add to it. */
double ts_expected_cost(ts_census *census, const ts_domain_grid *grid, double reach_nm, bool has_mesh);

#endif
