#include "run/step/queue.h"

#include "decomp/networks.h"

bool ts_prunes_at(const ts_simulation *sim, int64_t step)
{
    return step == sim->rebuilt_at || step % sim->lists.every[TS_PRUNED] == 0;
}

void ts_run_on_groups(ts_simulation *sim, ts_step_kernel kernel, ts_launch launch)
{
    launch.is_on_groups = true;
    ts_run_step_kernel(&sim->dd, TS_MAIN_STREAM, kernel, launch, sim->dd.domain.group_capacity);
}

void ts_observe_networks(ts_simulation *sim, bool tally)
{
    const int virials = tally ? TS_CONSTRAINT_VIRIAL | (sim->owes_site_virial ? TS_SITE_VIRIAL : 0) : 0;
    if (tally || !sim->has_observed_networks)
        ts_work_on_networks(&sim->dd, TS_OBSERVE, (ts_launch){.step_offset = sim->steps_ahead, .variant = virials});
    sim->owes_site_virial = false;
    sim->has_observed_networks = true;
}

void ts_kick_back_half_step(ts_simulation *sim)
{
    ts_work_on_networks(&sim->dd, TS_KICK_BACK, (ts_launch){0});
    ts_run_on_groups(sim, TS_KERNEL_kick_back_half_step, (ts_launch){0});
    sim->has_observed_networks = false;
}

void ts_find_largest_displacement(ts_simulation *sim)
{
    ts_run_step_kernel(&sim->dd, TS_MAIN_STREAM, TS_KERNEL_find_largest_displacement, (ts_launch){0},
                       sim->dd.domain.atom_capacity);
}
