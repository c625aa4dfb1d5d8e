/* Taking steps, on the caller's thread or on one of the simulation's own. */
#include "comm/watchdog.h"
#include "run/api/handle.h"

#include <inttypes.h>
#include <string.h>

static ts_status check_limits(const ts_settings *settings, int64_t last_step, ts_error *err)
{
    const ts_effects all = ts_effects_of(settings);
    return all.limit && (double)last_step >= all.limiting_step
               ? TS_REFUSE(err, NULL, "%s by step %" PRId64 "; take fewer steps", all.limit, last_step)
               : TS_OK;
}

static ts_status plan_steps(tessera_simulation *sim, int64_t steps, ts_error *err)
{
    TS_TRY(ts_begin_call(sim, err));
    TS_TRY(ts_require_same(sim, steps, "the number of steps", err));
    if (steps < 0 || steps > INT64_MAX / 2 - sim->step)
        return TS_REFUSE(err, NULL, "%" PRId64 " steps cannot be taken; give a number from 0 to 10^18", steps);
    sim->last_step = sim->step + steps;
    return check_limits(&sim->job.settings, sim->last_step, err);
}

static ts_status keep_report(void *context, const ts_report *report, ts_error *err)
{
    (void)err;
    *(ts_report *)context = *report;
    return TS_OK;
}

/* Measuring on the way stops a run whose energy is no longer finite. The last step is always measured. */
static void *take_steps(void *context)
{
    tessera_simulation *sim = context;
    if (sim->last_step == sim->step)
        return NULL;
    const ts_observer observer = {.context = &sim->report,
                                  .report_every = sim->job.settings.energy_every,
                                  .skip_first_report = sim->job.settings.method != TS_MINIMIZE,
                                  .report = keep_report};
    sim->failure.listener = &sim->job.listener;
    ts_simulation_enter(sim->job.sim);
    if (ts_simulation_run(sim->job.sim, sim->last_step, &observer, &sim->failure) != TS_OK)
        sim->failure.status = TS_FAILED;
    else
        sim->job.slice->box = sim->report.box;
    sim->is_measured = true;
    sim->has_given_velocities = false;
    return NULL;
}

static void note_end(tessera_simulation *sim, ts_error *err)
{
    sim->step = ts_simulation_step(sim->job.sim);
    ts_fail_as(err, &sim->failure);
}

tessera_status tessera_run(tessera_simulation *sim, int64_t steps, tessera_error *error)
{
    ts_error err;
    if (plan_steps(sim, steps, &err) == TS_OK) {
        take_steps(sim);
        note_end(sim, &err);
    }
    return ts_end_call(sim, &err, error);
}

/* A rank that steps while another could not start its thread would wait for ever, so the threads wait at a gate. */
static void *take_steps_when_all_can(void *context)
{
    tessera_simulation *sim = context;
    pthread_mutex_lock(&sim->gate);
    pthread_mutex_unlock(&sim->gate);
    take_steps(sim);
    ts_watchdog_rest(&sim->comm);
    return NULL;
}

static ts_status start_thread(tessera_simulation *sim, ts_error *err)
{
    int level;
    MPI_Query_thread(&level);
    if (level < MPI_THREAD_MULTIPLE)
        ts_fail(err, TS_BAD_INPUT, NULL,
                "tessera_submit calls MPI from a thread of its own; start MPI with MPI_THREAD_MULTIPLE, or use "
                "tessera_run");
    TS_TRY(ts_agree(&sim->comm, err));
    pthread_mutex_init(&sim->gate, NULL);
    pthread_mutex_lock(&sim->gate);
    const int cause = pthread_create(&sim->thread, NULL, take_steps_when_all_can, sim);
    if (cause != 0)
        ts_fail(err, TS_FAILED, NULL, "cannot start a thread: %s; use tessera_run", strerror(cause));
    sim->is_submitted = ts_agree(&sim->comm, err) == TS_OK;
    if (!sim->is_submitted)
        sim->last_step = sim->step;
    pthread_mutex_unlock(&sim->gate);
    if (sim->is_submitted)
        return TS_OK;
    if (cause == 0)
        pthread_join(sim->thread, NULL);
    pthread_mutex_destroy(&sim->gate);
    return err->status;
}

tessera_status tessera_submit(tessera_simulation *sim, int64_t steps, tessera_error *error)
{
    ts_error err;
    if (plan_steps(sim, steps, &err) == TS_OK)
        start_thread(sim, &err);
    return ts_end_call(sim, &err, error);
}

tessera_status tessera_finish(tessera_simulation *sim, tessera_error *error)
{
    ts_error err = {0};
    if (sim && sim->is_submitted) {
        pthread_join(sim->thread, NULL);
        pthread_mutex_destroy(&sim->gate);
        sim->is_submitted = false;
        note_end(sim, &err);
    } else if (ts_begin_call(sim, &err) == TS_OK) {
        ts_fail(&err, TS_BAD_INPUT, NULL, "no steps are submitted; call tessera_submit first");
    }
    return ts_end_call(sim, &err, error);
}

int64_t tessera_step(const tessera_simulation *sim)
{
    return sim->step;
}
