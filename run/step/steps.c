/* Coupling and integration, and the queueing of whole steps. */
#include "run/step/steps.h"

#include "run/step/forces.h"
#include "run/step/hooks.h"
#include "run/step/phases.h"
#include "run/step/queue.h"

/* Steps are queued in runs that end at multiples of this, so that a few graphs serve a whole simulation. */
enum { RUN_STEPS = 20, RUNS_A_SAMPLE = 1000 };

static ts_step_kernel integrator(const ts_simulation *sim)
{
    const ts_domain *d = &sim->dd.domain;
    const bool langevin = d->dynamics.n_langevin > 0;
    if (d->has_sites || d->frozen_group)
        return langevin ? TS_KERNEL_leapfrog_langevin : TS_KERNEL_leapfrog;
    if (d->has_constraints)
        return langevin ? TS_KERNEL_rigid_leapfrog_langevin : TS_KERNEL_rigid_leapfrog;
    return langevin ? TS_KERNEL_free_leapfrog_langevin : TS_KERNEL_free_leapfrog;
}

static void advance(ts_simulation *sim)
{
    ts_enter_phase(sim, TS_PHASE_INTEGRATE);
    ts_modules_before_move(sim);
    ts_run_on_groups(sim, integrator(sim), (ts_launch){.step_offset = sim->steps_ahead});
    ts_enter_phase(sim, TS_NO_PHASE);
    sim->step++;
    sim->steps_ahead++;
}

static void update_step_counter(ts_simulation *sim)
{
    ts_run_step_kernel(&sim->dd, TS_MAIN_STREAM, TS_KERNEL_count_steps, (ts_launch){.step_offset = sim->steps_ahead},
                       1);
    sim->steps_ahead = 0;
}

void ts_finish_step(ts_simulation *sim)
{
    advance(sim);
    update_step_counter(sim);
    sim->clock.steps++;
}

static void queue_steps(ts_simulation *sim, int64_t end)
{
    while (sim->step < end) {
        ts_compute_forces(sim, false);
        advance(sim);
    }
    update_step_counter(sim);
}

/* A key for all that differs between runs of steps: whether it follows a rebuild, which of its steps prune and which
 * have a module due, and where the first of the latter lies in the modules' period. */
static uint64_t describe_steps(const ts_simulation *sim, int64_t end)
{
    enum { PERIOD_BITS = 16 };
    uint64_t key = 2U | (sim->step == sim->rebuilt_at);
    int64_t first_due = -1;
    for (int64_t step = sim->step; step < end; step++) {
        const bool is_due = ts_module_is_due(sim, step);
        key = key << 2 | (uint64_t)ts_prunes_at(sim, step) << 1 | is_due;
        first_due = is_due && first_due < 0 ? step : first_due;
    }
    return key << PERIOD_BITS | (uint64_t)(first_due < 0 ? 0 : first_due % ts_modules_period(sim));
}

/* With many ranks, all-pairs mode sums the atoms through the host. */
static bool can_be_captured(const ts_simulation *sim)
{
    return sim->processor.backend->replay && !(sim->dd.domain.all_atoms && sim->comm->size > 1);
}

/* Whether the host has messages to pass in a step. */
static bool has_host_tasks(const ts_simulation *sim)
{
    const ts_decomposition *dd = &sim->dd;
    return !ts_exchange_is_queued(&dd->halo_vectors) || !ts_exchange_is_queued(&dd->halo_scalars) ||
           !ts_pme_is_queued(sim->pme) || !ts_rank_sums_are_queued(&sim->modules.rank_sums);
}

/* A host that has tasks goes from stretch to stretch anyway, so it needs only single steps. A long graph
 * takes a while to launch, so after a rebuild the device gets one step to work on first. */
static void replay_steps(ts_simulation *sim, int64_t end)
{
    const ts_processor *p = &sim->processor;
    const bool with_tasks = has_host_tasks(sim);
    while (sim->step < end) {
        const int64_t last = with_tasks || sim->step == sim->rebuilt_at ? sim->step + 1 : end;
        const uint64_t key = describe_steps(sim, last);
        if (!p->backend->replay(p->device, &sim->dd.domain, key)) {
            p->backend->begin_capture(p->device, with_tasks);
            queue_steps(sim, last);
            p->backend->end_capture(p->device, key);
        }
        sim->step = last;
    }
}

static int64_t count_waits(const ts_processor *p)
{
    return p->backend->count_waits ? p->backend->count_waits(p->device) : 0;
}

void ts_take_plain_steps(ts_simulation *sim, int64_t end)
{
    ts_phase_clock *clock = &sim->clock;
    const int64_t run = sim->step / RUN_STEPS, waits_before = count_waits(&sim->processor);
    end = end < (run + 1) * RUN_STEPS ? end : (run + 1) * RUN_STEPS;
    clock->steps += end - sim->step;
    clock->sampling = clock->always || clock->sampled_steps <= clock->samples_until || run % RUNS_A_SAMPLE == 0;
    clock->sampled_steps += clock->sampling ? end - sim->step : 0;
    if (clock->sampling || !can_be_captured(sim))
        queue_steps(sim, end);
    else
        replay_steps(sim, end);
    clock->host_waits += clock->sampling ? 0 : count_waits(&sim->processor) - waits_before;
    clock->sampling = false;
}
