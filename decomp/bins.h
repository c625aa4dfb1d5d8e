#ifndef TS_DECOMP_BINS_H
#define TS_DECOMP_BINS_H

#include "decomp/decomposition.h"

/* Sorts the home and halo atoms into the bins of the search grids, and counts each zone's slots. Not collective. */
void ts_sort_into_bins(ts_decomposition *dd, double reach_nm, ts_error *err);

#endif
