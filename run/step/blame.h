/* The messages of a blow-up. */
#ifndef TS_RUN_STEP_BLAME_H
#define TS_RUN_STEP_BLAME_H

#include "run/step/state.h"

/* Collective. Each fails with a message that names the atoms and the term behind the present forces. */
ts_status ts_report_blow_up(ts_simulation *sim, ts_error *err);
ts_status ts_report_non_finite(ts_simulation *sim, ts_error *err);

#endif
