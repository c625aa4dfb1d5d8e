/* Reports: the sums of a step over all ranks, with what the host adds to them. */
#ifndef TS_RUN_STEP_REPORTS_H
#define TS_RUN_STEP_REPORTS_H

#include "run/step/state.h"

/* Both are for the host's box. They leave it to the caller to take the heat and work out of `conserved`. */
void ts_report_at_rest(const ts_simulation *sim, const double *sum, ts_report *report);
void ts_report_in_motion(const ts_simulation *sim, int64_t step, const double *sum, ts_report *report);

/* All that has been put in. */
double ts_heat_and_work(const ts_simulation *sim, const ts_live *live);
bool ts_is_finite(const ts_report *report);

#endif
