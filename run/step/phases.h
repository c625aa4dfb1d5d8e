/* Where a step's time goes. */
#ifndef TS_RUN_STEP_PHASES_H
#define TS_RUN_STEP_PHASES_H

#include "run/step/state.h"

/* Ends the present phase, and starts the given one. */
void ts_enter_phase(ts_simulation *sim, ts_phase phase);

void ts_engine_phases(const ts_simulation *sim, ts_phase_time phases[TS_PHASES]);

#endif
