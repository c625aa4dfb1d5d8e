/* Energy minimisation. */
#ifndef TS_RUN_STEP_MINIMISER_H
#define TS_RUN_STEP_MINIMISER_H

#include "run/step/output_schedule.h"

/* Its lists last until an atom has moved too far, however many steps that takes. */
void ts_schedule_descent(ts_list_schedule *lists);

/* Collective. */
ts_status ts_minimise(ts_simulation *sim, ts_output_schedule *schedule, ts_error *err);

#endif
