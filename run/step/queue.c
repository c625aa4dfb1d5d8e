#include "run/step/queue.h"

bool ts_prunes_at(const ts_simulation *sim, int64_t step)
{
    return step == sim->rebuilt_at || step % sim->lists.every[TS_PRUNED] == 0;
}

void ts_run_on_groups(ts_simulation *sim, ts_step_kernel kernel, ts_launch launch)
{
    ts_run_step_kernel(&sim->dd, TS_MAIN_STREAM, kernel, launch, sim->dd.domain.group_capacity);
}

void ts_find_largest_displacement(ts_simulation *sim)
{
    ts_run_step_kernel(&sim->dd, TS_MAIN_STREAM, TS_KERNEL_find_largest_displacement, (ts_launch){0},
                       sim->dd.domain.atom_capacity);
}

void ts_clear_sums(ts_simulation *sim, int first, int end)
{
    const ts_processor *p = &sim->processor;
    for (int word = 0; word < TS_SUM_WORDS && first < end; word++)
        p->backend->fill(p->device, TS_MAIN_STREAM, &sim->dd.domain.live->sum[word * TS_SUMS + first], 0,
                         (size_t)(end - first) * sizeof(double));
}
