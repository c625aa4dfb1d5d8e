/* The progress line on stdout. For one rank. */
#ifndef TS_IO_OUTPUT_PROGRESS_H
#define TS_IO_OUTPUT_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t last_step;
    double timestep_ps;
    bool in_place; /* one line is redrawn, as suits a terminal */
    int64_t shown_step;
    double shown_s, interval_s, seconds_per_step;
} ts_progress;

ts_progress ts_progress_start(int64_t step, int64_t last_step, double timestep_ps, double now_s);

/* Prints only when a line is due, so it may be called often. */
void ts_progress_update(ts_progress *progress, int64_t step, double now_s);

/* Leaves the cursor at the start of an empty line. */
void ts_progress_finish(const ts_progress *progress);

double ts_ns_per_day(double timestep_ps, double seconds_per_step);

#endif
