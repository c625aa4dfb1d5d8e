/* The life of a pair list: built, used for an interval of steps, and then checked against what the atoms really did. */
#ifndef TS_RUN_STEP_INTERVALS_H
#define TS_RUN_STEP_INTERVALS_H

#include "run/step/state.h"

typedef enum { TS_HELD, TS_REWOUND, TS_ATOM_FAILED, TS_BLEW_UP } ts_verdict;

/* All collective. */
ts_status ts_start_interval(ts_simulation *sim, ts_error *err);

/* Verifies the steps since the rebuild. If their lists did not hold, it goes back to the rebuild with better ones. So
 * it does if an atom could not be moved, which failed_id then names; after a single step that is a blow-up.
 * With `has_last_forces`, the step that the interval ends at has been evaluated too. */
ts_status ts_end_interval(ts_simulation *sim, bool has_last_forces, ts_verdict *verdict, ts_error *err);

/* Also reads the log. Sets failed_id to an atom that could not be moved, or to -1. */
ts_status ts_read_sums(ts_simulation *sim, ts_live *live, ts_error *err);

/* Of a largest square in ts_live. */
double ts_root_of_bits(int32_t bits);

#endif
