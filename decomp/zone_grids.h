#ifndef TS_DECOMP_ZONE_GRIDS_H
#define TS_DECOMP_ZONE_GRIDS_H

#include "decomp/decomposition.h"

/* Sets the layout's grids, n_bins and n_stacks, or records in `err` that they are too many. */
void ts_plan_zone_grids(ts_decomposition *dd, double reach_nm, ts_error *err);

#endif
