#include "run/step/queue.h"

bool ts_prunes_at(const ts_simulation *sim, int64_t step)
{
    return step == sim->rebuilt_at || step % sim->lists.every[TS_PRUNED] == 0;
}

void ts_run_on_groups(ts_simulation *sim, ts_step_kernel kernel, ts_launch launch)
{
    ts_run_step_kernel(&sim->dd, TS_MAIN_STREAM, kernel, launch, sim->dd.domain.group_capacity);
}

ts_step_kernel ts_leanest(const ts_simulation *sim, ts_step_kernel general, ts_step_kernel rigid, ts_step_kernel free)
{
    const ts_domain *d = &sim->dd.domain;
    return d->has_sites || d->frozen_group ? general : d->has_constraints ? rigid : free;
}

void ts_find_largest_displacement(ts_simulation *sim)
{
    ts_run_step_kernel(&sim->dd, TS_MAIN_STREAM, TS_KERNEL_find_largest_displacement, (ts_launch){0},
                       sim->dd.domain.atom_capacity);
}
