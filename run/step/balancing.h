/* When the load is measured, and when the borders may move. */
#ifndef TS_RUN_STEP_BALANCING_H
#define TS_RUN_STEP_BALANCING_H

#include "run/step/state.h"

/* All collective. The first comes before the mesh is planned, the second once the atoms are loaded, and
 * the third between two intervals. */
ts_status ts_divide_atoms_evenly(ts_simulation *sim, const ts_slice *slice, ts_error *err);
ts_status ts_divide_pairs_evenly(ts_simulation *sim, ts_error *err);
ts_status ts_balance_load(ts_simulation *sim, ts_error *err);
void ts_note_imbalance(ts_simulation *sim);

#endif
