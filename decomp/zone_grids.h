#ifndef TS_DECOMP_ZONE_GRIDS_H
#define TS_DECOMP_ZONE_GRIDS_H

#include "decomp/decomposition.h"

/* The density that clusters are sized for. */
double ts_local_density(const ts_decomposition *dd);

/* Sets the layout's grids, and whether they are sparse. Returns the number of their bins, empty ones included, or
 * records in `err` that they are too many. */
int64_t ts_plan_zone_grids(ts_decomposition *dd, double reach_nm, ts_error *err);

/* In grids of several micrometres, the search's coordinates are rounded by this much more than any buffer allows for.
 */
float ts_extra_rounding_nm(const ts_layout *layout);

#endif
