/* Reports: the sums of a step, with what the host adds to them. */
#ifndef TS_RUN_STEP_MEASURE_H
#define TS_RUN_STEP_MEASURE_H

#include "run/step/state.h"

/* Collective, after ts_compute_forces with a tally. */
ts_status ts_measure(ts_simulation *sim, ts_report *report, ts_live *live, ts_error *err);
bool ts_is_finite(const ts_report *report);
ts_status ts_engine_evaluate(ts_simulation *sim, ts_report *report, double *forces, ts_error *err);

#endif
