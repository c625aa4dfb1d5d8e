/* Where in the box the work lies, from a sample of each rank's atoms, and what that means for a grid of domains. */
#ifndef TS_DECOMP_CENSUS_H
#define TS_DECOMP_CENSUS_H

#include "decomp/decomposition.h"

typedef struct ts_census ts_census;

/* Every function here but ts_spread_borders is collective. `load` is divided equally among this rank's atoms, which
 * come from a slice or from the domain. */
ts_status ts_census_of_slice(ts_decomposition *dd, const ts_slice *slice, double load, ts_census **out, ts_error *err);
ts_status ts_census_of_domain(ts_decomposition *dd, double load, ts_census **out, ts_error *err);
void ts_census_destroy(ts_census **census);

/* Sets borders a fraction `stride` of the way from those of `from` to the planes that divide the work equally. No
 * domain gets so thin that a halo of `reach_nm` would span many. */
void ts_spread_borders(const ts_census *census, const ts_domain_grid *from, double stride, double reach_nm,
                       double *borders);

/* The work of the busiest domain over the mean. */
double ts_expected_imbalance(ts_census *census, const ts_domain_grid *grid);

/* The same, plus the cost of the halos and of the mesh's largest brick. */
double ts_expected_cost(ts_census *census, const ts_domain_grid *grid, double reach_nm, bool has_mesh);

#endif
