/* `tessera bench`: the speed of the step loop, once it has settled. */
#include "run/cli/command_job.h"
#include "run/cli/printing.h"
#include "run/cli/progress.h"
#include "run/session/stopwatch.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { DEFAULT_SECONDS = 5, ROUND_STEPS = 100, SAMPLED_STEPS = 100 };

/* Having a receiver makes the engine compute each report, as it does in `run`. */
static ts_status discard_report(void *context, const ts_report *report, ts_error *err)
{
    (void)context, (void)report, (void)err;
    return TS_OK;
}

static ts_status time_steps(const ts_job *job, int64_t steps, double *seconds, ts_error *err)
{
    const ts_observer observer = {
        .report_every = job->settings.energy_every, .skip_first_report = true, .report = discard_report};
    MPI_Barrier(job->comm->world);
    const double began_s = MPI_Wtime();
    TS_TRY(ts_simulation_run(job->sim, ts_simulation_step(job->sim) + steps, &observer, err));
    *seconds = ts_job_seconds_since(job, began_s);
    return TS_OK;
}

/* Runs stretches of doubling length. The first pays for graph capture and cold caches, so there are at least two. */
static ts_status warm_up(const ts_job *job, double *seconds_per_step, ts_error *err)
{
    int64_t stretch = strcmp(ts_simulation_plan(job->sim).device, "gpu") == 0 ? 200 : 10;
    double total_seconds;
    TS_TRY(time_steps(job, stretch, &total_seconds, err));
    do {
        const int64_t left = TS_WARM_UP_STEPS - ts_simulation_step(job->sim);
        stretch = 2 * stretch < left ? 2 * stretch : left;
        double seconds;
        TS_TRY(time_steps(job, stretch, &seconds, err));
        *seconds_per_step = seconds / (double)stretch;
        total_seconds += seconds;
    } while (ts_simulation_step(job->sim) < TS_WARM_UP_STEPS && total_seconds < TS_WARM_UP_SECONDS);
    return TS_OK;
}

static int64_t steps_to_time(const ts_options *options, double seconds_per_step)
{
    if (options->steps > 0)
        return options->steps;
    const double steps = ceil((options->seconds > 0 ? options->seconds : DEFAULT_SECONDS) / seconds_per_step);
    return steps < ROUND_STEPS ? (int64_t)steps : ROUND_STEPS * llround(steps / ROUND_STEPS);
}

static ts_status sample_phases(const ts_job *job, int64_t timed_steps, ts_error *err)
{
    double seconds;
    ts_simulation_sample_phases(job->sim, true);
    return time_steps(job, timed_steps < SAMPLED_STEPS ? timed_steps : SAMPLED_STEPS, &seconds, err);
}

static double number(const json_t *report, const char *key)
{
    return json_number_value(json_object_get(report, key));
}

static void print_speed(const ts_job *job, const json_t *report)
{
    ts_print_plan(job);
    printf("\n%.0f steps in %.3f s, after a start-up of %.2f s\n", number(report, "steps"), number(report, "seconds"),
           number(report, "startup_seconds"));
    printf("%.2f us/step, ", number(report, "us_per_step"));
    ts_print_pace(&job->settings, 1e-6 * number(report, "us_per_step"));
    printf(", %.3g atom-steps/s\n", number(report, "atom_steps_per_second"));
    puts("\nphases, timed one after the other (us/step)");
    const char *name;
    json_t *time;
    json_object_foreach (json_object_get(report, "phases"), name, time)
        printf("  %-12s %12.2f\n", name, json_number_value(time));
}

static ts_status benchmark(ts_job *job, const ts_options *options, ts_error *err)
{
    if (ts_entries_say(&job->entries, "dynamics.method", "minimize")) {
        ts_fail(err, TS_BAD_INPUT, ts_setting_origin(&job->settings, "dynamics.method"),
                "bench times dynamics, not a minimisation");
        return ts_advise(err, "set dynamics.method = dynamics, or use `tessera run`");
    }
    job->is_open_ended = true;
    TS_TRY(ts_job_read_for_dynamics(job, err));
    TS_TRY(ts_job_create_simulation(job, err));
    const double startup_seconds = ts_job_seconds_since(job, job->began_s);
    double seconds_per_step, seconds;
    TS_TRY(warm_up(job, &seconds_per_step, err));
    const int64_t steps = steps_to_time(options, seconds_per_step);
    TS_TRY(time_steps(job, steps, &seconds, err));
    TS_TRY(sample_phases(job, steps, err));

    json_t *report = ts_describe_job(job);
    json_object_set_new(report, "seed", json_integer(job->settings.seed));
    json_object_set_new(report, "startup_seconds", json_real(startup_seconds));
    ts_describe_speed(job, steps, seconds, report);
    ts_print_report(job, options->json, report, print_speed);
    return TS_OK;
}

ts_status ts_command_bench(const ts_comm *comm, const ts_options *options, ts_error *err)
{
    return ts_with_job(comm, options, benchmark, err);
}
