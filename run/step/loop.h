/* The step loop. */
#ifndef TS_RUN_STEP_LOOP_H
#define TS_RUN_STEP_LOOP_H

#include "run/step/state.h"

ts_status ts_engine_run(ts_simulation *sim, int64_t last_step, const ts_observer *observer, ts_error *err);

#endif
