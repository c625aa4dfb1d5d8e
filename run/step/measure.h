/* Measurements for which the host waits. */
#ifndef TS_RUN_STEP_MEASURE_H
#define TS_RUN_STEP_MEASURE_H

#include "run/step/reports.h"

/* Collective, after ts_compute_forces with a tally, which also serves these uses of tally_log.h. */
ts_status ts_measure(ts_simulation *sim, int box_uses, ts_report *report, ts_live *live, ts_error *err);
ts_status ts_engine_evaluate(ts_simulation *sim, ts_report *report, double *forces, ts_error *err);

#endif
