/* Small pieces of work that several parts of the step queue on the device. */
#ifndef TS_RUN_STEP_QUEUE_H
#define TS_RUN_STEP_QUEUE_H

#include "run/step/state.h"

bool ts_prunes_at(const ts_simulation *sim, int64_t step);
void ts_run_on_groups(ts_simulation *sim, ts_step_kernel kernel, ts_launch launch);

/* Kernels that read the velocities at the time of the positions need this first. It does nothing a second time. */
void ts_observe_networks(ts_simulation *sim, bool tally);

/* From velocities at the time of the positions to the integrator's, once the forces are known. */
void ts_kick_back_half_step(ts_simulation *sim);

/* Raises the device's records of the largest displacements. */
void ts_find_largest_displacement(ts_simulation *sim);

#define TS_LEANEST(sim, name) \
    TS_LEANEST_OF(&(sim)->dd.domain, TS_KERNEL_##name, TS_KERNEL_rigid_##name, TS_KERNEL_free_##name)

#endif
