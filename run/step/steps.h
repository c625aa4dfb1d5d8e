/* Integration, and the queueing of whole steps. */
#ifndef TS_RUN_STEP_STEPS_H
#define TS_RUN_STEP_STEPS_H

#include "run/step/output_schedule.h"

/* After its forces: calls the modules that are due, and moves on to the next step. */
void ts_finish_step(ts_simulation *sim);

/* Whole steps that give no output but reports, up to `end` or an earlier step. */
void ts_queue_steps(ts_simulation *sim, const ts_output_schedule *schedule, int64_t end);

#endif
