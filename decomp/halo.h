/* The halo: one round of direct messages to the domains below, as many shells deep as the reach needs. */
#ifndef TS_DECOMP_HALO_H
#define TS_DECOMP_HALO_H

#include "decomp/decomposition.h"

/* Collective. Decides which axes wrap, and fetches the atoms within `reach_nm` of any home atom along the others. */
ts_status ts_choose_halo(ts_decomposition *dd, double reach_nm, ts_error *err);

/* Each step, on the halo stream. Other work can be queued between a start and its finish. */
void ts_start_halo_sites(ts_decomposition *dd);
void ts_finish_halo_sites(ts_decomposition *dd);
void ts_start_halo_forces(ts_decomposition *dd);
void ts_finish_halo_forces(ts_decomposition *dd);

#endif
