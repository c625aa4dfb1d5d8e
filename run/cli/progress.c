#include "run/cli/progress.h"

#include "run/session/describe.h"
#include "src/model/unit_systems.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

/* A log gets its first line soon, and later ones ever more seldom, so that weeks of them stay readable. */
static const double first_interval_s = 1, longest_interval_s = 600;

/* The speed is averaged over about this long. */
static const double memory_s = 5;

static const char erase_line[] = "\r\033[K";

ts_progress ts_progress_start(const ts_settings *settings, int64_t step, double now_s)
{
    /* mpirun gives a rank's stdout a pseudo-terminal even in a batch job, but never its stderr. */
    const bool on_terminal = isatty(STDOUT_FILENO) && isatty(STDERR_FILENO);
    return (ts_progress){settings, on_terminal, step, now_s, first_interval_s, 0, 0};
}

void ts_print_pace(const ts_settings *settings, double seconds_per_step)
{
    const double ps_per_day = ts_ps_per_day(settings, seconds_per_step);
    if (settings->units == TS_UNITS_LJ)
        printf("%.0f tau/day", ts_in_units(TS_UNITS_LJ, TS_TIME, ps_per_day));
    else
        printf("%.2f ns/day", 1e-3 * ps_per_day);
}

/* In the form that --max-time takes. */
static void print_duration(double seconds)
{
    const long whole = lround(fmin(seconds, 1e15));
    if (whole >= 86400)
        printf("%ld-", whole / 86400);
    printf("%02ld:%02ld:%02ld", whole / 3600 % 24, whole / 60 % 60, whole % 60);
}

void ts_print_largest_force(const ts_settings *settings, double force_kj_mol_nm)
{
    const ts_unit_system units = settings->units;
    printf("largest force %.4g %s, tolerance %.4g", ts_in_units(units, TS_FORCE, force_kj_mol_nm),
           ts_unit_name(units, TS_FORCE), ts_in_units(units, TS_FORCE, settings->force_tolerance_kj_mol_nm));
}

static void print_line(const ts_progress *progress, int64_t step)
{
    const int64_t last_step = progress->settings->steps;
    printf("%sstep %" PRId64 " of ", progress->in_place ? erase_line : "", step);
    if (progress->settings->method == TS_MINIMIZE) {
        printf("at most %" PRId64 "  ", last_step);
        ts_print_largest_force(progress->settings, progress->largest_force_kj_mol_nm);
    } else {
        printf("%" PRId64 " (%.1f%%)  ", last_step, 100 * (double)step / (double)last_step);
        ts_print_pace(progress->settings, progress->seconds_per_step);
        fputs("  ", stdout);
        print_duration((double)(last_step - step) * progress->seconds_per_step);
        fputs(" left", stdout);
    }
    fputs(progress->in_place ? "" : "\n", stdout);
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
