/* The halo: one round of direct messages to the domains below, as many shells deep as the reach needs. */
#ifndef TS_DECOMP_HALO_H
#define TS_DECOMP_HALO_H

#include "decomp/decomposition.h"

/* Collective. Decides which axes wrap, and fetches the atoms within `reach_nm` of any home atom along the others.
 * It agrees on a failure that is in `err` already if there is a halo. ts_confirm_sent must follow. */
ts_status ts_choose_halo(ts_decomposition *dd, double reach_nm, ts_error *err);

/* What the halo carries in a step. Positions and EAM's F' go out from their owners; densities and forces come back. */
typedef enum { TS_HALO_POSITIONS, TS_HALO_DENSITIES, TS_HALO_SLOPES, TS_HALO_FORCES } ts_halo_load;

/* On the halo stream. Other work can be queued between a start and its finish. */
void ts_start_halo(ts_decomposition *dd, ts_halo_load load);
void ts_finish_halo(ts_decomposition *dd, ts_halo_load load);

/* Collective. In all-pairs mode, updates every rank's list of all atoms, on the main stream. */
void ts_gather_all_atoms(ts_decomposition *dd);

#endif
