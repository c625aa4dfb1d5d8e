/* Each atom's part of the energy and the virial. */
#ifndef TS_RUN_STEP_PER_ATOM_H
#define TS_RUN_STEP_PER_ATOM_H

#include "run/step/state.h"

/* Collective. The first takes the place of ts_compute_forces with a tally. */
ts_status ts_compute_forces_by_atom(ts_simulation *sim, ts_error *err);
ts_status ts_collect_per_atom(ts_simulation *sim, double *values, ts_error *err);
ts_status ts_engine_per_atom(ts_simulation *sim, double *values, ts_error *err);

#endif
