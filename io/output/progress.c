#include "io/output/progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

/* A log gets its first line soon, and later ones ever more seldom, so that weeks of them stay readable. */
static const double first_interval_s = 1, longest_interval_s = 600;

/* The speed is averaged over about this long. */
static const double memory_s = 5;

static const char erase_line[] = "\r\033[K";

ts_progress ts_progress_start(int64_t step, int64_t last_step, double timestep_ps, double now_s)
{
    /* mpirun gives a rank's stdout a pseudo-terminal even in a batch job, but never its stderr. */
    const bool on_terminal = isatty(STDOUT_FILENO) && isatty(STDERR_FILENO);
    return (ts_progress){last_step, timestep_ps, on_terminal, step, now_s, first_interval_s, 0};
}

double ts_ns_per_day(double timestep_ps, double seconds_per_step)
{
    return timestep_ps * 1e-3 * 86400 / seconds_per_step;
}

/* In the form that --max-time takes. */
static void print_duration(double seconds)
{
    const long whole = lround(fmin(seconds, 1e15));
    if (whole >= 86400)
        printf("%ld-", whole / 86400);
    printf("%02ld:%02ld:%02ld", whole / 3600 % 24, whole / 60 % 60, whole % 60);
}

static void print_line(const ts_progress *progress, int64_t step)
{
    printf("%sstep %" PRId64 " of %" PRId64 " (%.1f%%)  %.2f ns/day  ", progress->in_place ? erase_line : "", step,
           progress->last_step, 100 * (double)step / (double)progress->last_step,
           ts_ns_per_day(progress->timestep_ps, progress->seconds_per_step));
    print_duration((double)(progress->last_step - step) * progress->seconds_per_step);
    fputs(progress->in_place ? " left" : " left\n", stdout);
    fflush(stdout);
}

void ts_progress_update(ts_progress *progress, int64_t step, double now_s)
{
    const double seconds = now_s - progress->shown_s;
    if (seconds < progress->interval_s || step <= progress->shown_step)
        return;
    const double latest = seconds / (double)(step - progress->shown_step);
    const double weight = progress->seconds_per_step > 0 ? -expm1(-seconds / memory_s) : 1;
    progress->seconds_per_step += weight * (latest - progress->seconds_per_step);
    progress->shown_step = step;
    progress->shown_s = now_s;
    if (!progress->in_place)
        progress->interval_s = fmin(2 * progress->interval_s, longest_interval_s);
    print_line(progress, step);
}

void ts_progress_finish(const ts_progress *progress)
{
    if (progress->in_place)
        fputs(erase_line, stdout);
    fflush(stdout);
}
