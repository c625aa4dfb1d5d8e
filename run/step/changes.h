/* Changes that the host makes between two intervals: those of modules, and a new mesh for a box that has changed. */
#ifndef TS_RUN_STEP_CHANGES_H
#define TS_RUN_STEP_CHANGES_H

#include "run/step/state.h"

/* Makes those that are due after a verified interval. The next measurement completes them. Collective. */
ts_status ts_make_changes(ts_simulation *sim, ts_error *err);

#endif
