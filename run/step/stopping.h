/* Stopping between two rebuilds. */
#ifndef TS_RUN_STEP_STOPPING_H
#define TS_RUN_STEP_STOPPING_H

#include "run/step/output_schedule.h"

/* For the start of any step. Collective. */
void ts_ask_to_stop(ts_simulation *sim, ts_output_schedule *schedule);

#endif
