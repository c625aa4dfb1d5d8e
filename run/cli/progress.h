/* The progress line on stdout. For one rank. */
#ifndef TS_RUN_CLI_PROGRESS_H
#define TS_RUN_CLI_PROGRESS_H

#include "src/model/settings.h"

typedef struct {
    const ts_settings *settings;
    bool in_place; /* one line is redrawn, as suits a terminal */
    int64_t shown_step;
    double shown_s, interval_s, seconds_per_step;
    double largest_force_kj_mol_nm; /* of a minimisation, for its owner to keep up to date */
} ts_progress;

/* Borrows the settings. */
ts_progress ts_progress_start(const ts_settings *settings, int64_t step, double now_s);

/* Prints only when a line is due, so it may be called often. */
void ts_progress_update(ts_progress *progress, int64_t step, double now_s);

/* Leaves the cursor at the start of an empty line. */
void ts_progress_finish(const ts_progress *progress);

/* Prints the speed on stdout as ns/day, or as tau/day under reduced units. */
void ts_print_pace(const ts_settings *settings, double seconds_per_step);

/* Prints on stdout how a minimisation's largest force compares with its tolerance. */
void ts_print_largest_force(const ts_settings *settings, double force_kj_mol_nm);

#endif
