/* Coupling and integration, and the queueing of whole steps. */
#include "run/step/state.h"

/* Steps are queued in runs that end at multiples of this, so that a few graphs serve a whole simulation. */
enum { RUN_STEPS = 20, RUNS_A_SAMPLE = 1000 };

bool ts_prunes_at(const ts_simulation *sim, int64_t step)
{
    return step == sim->rebuilt_at || step % sim->lists.every[TS_PRUNED] == 0;
}

static bool couples_at(const ts_simulation *sim, int64_t step)
{
    return sim->couple_every && step % sim->couple_every == 0;
}

void ts_run_on_groups(ts_simulation *sim, ts_step_kernel kernel, ts_launch launch)
{
    ts_run_step_kernel(&sim->dd, TS_MAIN_STREAM, kernel, launch, sim->dd.domain.group_capacity);
}

void ts_couple_to_baths(ts_simulation *sim, ts_launch launch)
{
    ts_decomposition *dd = &sim->dd;
    const bool is_lean = !dd->domain.has_sites && !dd->domain.has_frozen;
    ts_run_on_groups(sim, is_lean ? TS_KERNEL_rigid_sum_momenta : TS_KERNEL_sum_momenta, launch);
    for (int word = 0; word < TS_SUM_WORDS && ts_is_distributed(dd); word++) {
        double sums[TS_SUM_HEAT - TS_SUM_MOMENTUM],
            *on_device = &dd->domain.live->sum[word * TS_SUMS + TS_SUM_MOMENTUM];
        ts_download(&sim->processor, sums, on_device, sizeof sums);
        ts_fabric_abort_if_stuck(&dd->fabric);
        ts_comm_sum(sim->comm, sums, TS_SUM_HEAT - TS_SUM_MOMENTUM);
        sim->processor.backend->copy(sim->processor.device, TS_MAIN_STREAM, on_device, sums, sizeof sums);
        sim->processor.backend->wait(sim->processor.device, TS_MAIN_STREAM);
    }
    ts_run_step_kernel(dd, TS_MAIN_STREAM, TS_KERNEL_draw_bath_factors, launch, 1);
    ts_run_on_groups(sim, is_lean ? TS_KERNEL_rigid_apply_bath_factors : TS_KERNEL_apply_bath_factors, launch);
}

static ts_step_kernel integrator(const ts_simulation *sim)
{
    const ts_domain *d = &sim->dd.domain;
    const bool langevin = sim->settings->thermostat == TS_THERMOSTAT_LANGEVIN;
    if (d->has_sites || d->has_frozen)
        return langevin ? TS_KERNEL_leapfrog_langevin : TS_KERNEL_leapfrog;
    if (d->has_constraints)
        return langevin ? TS_KERNEL_rigid_leapfrog_langevin : TS_KERNEL_rigid_leapfrog;
    return langevin ? TS_KERNEL_free_leapfrog_langevin : TS_KERNEL_free_leapfrog;
}

/* `first` is the step that the device's counter holds. */
static void advance(ts_simulation *sim, int64_t first)
{
    const ts_launch launch = {.step_offset = (int32_t)(sim->step - first)};

    ts_enter_phase(sim, TS_PHASE_INTEGRATE);
    if (couples_at(sim, sim->step))
        ts_couple_to_baths(sim, launch);
    ts_run_on_groups(sim, integrator(sim), launch);
    ts_enter_phase(sim, TS_NO_PHASE);
    sim->step++;
}

static void count_steps_since(ts_simulation *sim, int64_t first)
{
    ts_run_step_kernel(&sim->dd, TS_MAIN_STREAM, TS_KERNEL_count_steps,
                       (ts_launch){.step_offset = (int32_t)(sim->step - first)}, 1);
}

void ts_finish_step(ts_simulation *sim)
{
    advance(sim, sim->step);
    count_steps_since(sim, sim->step - 1);
    sim->clock.steps++;
}

static void queue_steps(ts_simulation *sim, int64_t end)
{
    const int64_t first = sim->step;
    while (sim->step < end) {
        ts_compute_forces(sim, false);
        advance(sim, first);
    }
    count_steps_since(sim, first);
}

/* Two bits a step, behind two that say where the run starts, tell all that differs between runs of steps. */
static uint64_t describe_steps(const ts_simulation *sim, int64_t end)
{
    uint64_t key = 2U | (sim->step == sim->rebuilt_at);
    for (int64_t step = sim->step; step < end; step++)
        key = key << 2 | (uint64_t)ts_prunes_at(sim, step) << 1 | couples_at(sim, step);
    return key;
}

/* Whether a step needs nothing of the host, but for the sums of a coupling. */
static bool can_be_captured(const ts_simulation *sim)
{
    const ts_decomposition *dd = &sim->dd;
    return sim->processor.backend->replay && !(dd->domain.all_atoms && sim->comm->size > 1) &&
           ts_exchange_is_queued(&dd->halo_vectors) && ts_exchange_is_queued(&dd->halo_scalars) &&
           ts_pme_is_queued(sim->pme);
}

void ts_take_plain_steps(ts_simulation *sim, int64_t end)
{
    const ts_processor *p = &sim->processor;
    const int64_t run = sim->step / RUN_STEPS;
    end = end < (run + 1) * RUN_STEPS ? end : (run + 1) * RUN_STEPS;
    /* Many ranks sum a coupling's momenta through the host, so that step is a run by itself. */
    const bool sums = ts_is_distributed(&sim->dd) && couples_at(sim, sim->step);
    for (int64_t step = sim->step + 1; step < end && ts_is_distributed(&sim->dd); step++)
        end = sums || couples_at(sim, step) ? step : end;
    sim->clock.steps += end - sim->step;
    sim->clock.sampling =
        sim->clock.always || sim->clock.sampled_steps <= sim->clock.samples_until || run % RUNS_A_SAMPLE == 0;
    sim->clock.sampled_steps += sim->clock.sampling ? end - sim->step : 0;

    const uint64_t key = describe_steps(sim, end);
    if (sums || sim->clock.sampling || !can_be_captured(sim)) {
        queue_steps(sim, end);
    } else if (!p->backend->replay(p->device, &sim->dd.domain, key)) {
        p->backend->begin_capture(p->device);
        queue_steps(sim, end);
        p->backend->end_capture(p->device, key);
    }
    sim->step = end;
    sim->clock.sampling = false;
}
