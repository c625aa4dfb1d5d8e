/* Changes between two intervals, which the modules ask for: of the box, or of the potential. */
#ifndef TS_RUN_STEP_CHANGES_H
#define TS_RUN_STEP_CHANGES_H

#include "run/step/state.h"

/* After a verified interval. The next measurement completes it. Collective. */
ts_status ts_make_changes(ts_simulation *sim, ts_error *err);

#endif
