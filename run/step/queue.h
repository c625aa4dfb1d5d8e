/* Small pieces of work that several parts of the step queue on the device. */
#ifndef TS_RUN_STEP_QUEUE_H
#define TS_RUN_STEP_QUEUE_H

#include "run/step/state.h"

bool ts_prunes_at(const ts_simulation *sim, int64_t step);
void ts_run_on_groups(ts_simulation *sim, ts_step_kernel kernel, ts_launch launch);

/* Raises the device's records of the largest displacements. */
void ts_find_largest_displacement(ts_simulation *sim);

/* Those from `first` up to `end`, with their carries. */
void ts_clear_sums(ts_simulation *sim, int first, int end);

#endif
