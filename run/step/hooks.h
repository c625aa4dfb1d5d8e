/* The modules of a simulation: their lives, and the calls of their hooks. Those that can fail are collective. */
#ifndef TS_RUN_STEP_HOOKS_H
#define TS_RUN_STEP_HOOKS_H

#include "run/step/state.h"

/* For each section that acts. `table` has this instance's modules. */
ts_status ts_create_modules(ts_simulation *sim, const ts_module *const *table, ts_error *err);
void ts_destroy_modules(ts_simulation *sim);

/* Brings the temperature and the modules' parameters on the device up to date with the settings. */
ts_status ts_update_modules(ts_simulation *sim, ts_error *err);

void ts_modules_start_velocities(ts_simulation *sim);
bool ts_modules_have_forces(const ts_simulation *sim);
void ts_modules_add_forces(ts_simulation *sim, ts_stream stream, bool tally);
void ts_modules_before_move(ts_simulation *sim);
void ts_modules_measure(ts_simulation *sim);

/* A bit for each section whose `before_move` is due at a step. */
uint64_t ts_modules_due(const ts_simulation *sim, int64_t step);

/* The fewest steps between two sums over the ranks, or 0. */
int ts_coupling_interval(const ts_simulation *sim);

/* Adds their tallies to the energy terms of a report, and to `virial`. */
void ts_add_module_tallies(const ts_simulation *sim, const double *sum, ts_report *report, double virial[TS_TENSOR]);
void ts_modules_report(const ts_simulation *sim, const double *sum, ts_report *report);

void ts_modules_before_box_change(ts_simulation *sim);
void ts_modules_after_box_change(ts_simulation *sim);
void ts_modules_review_state(ts_simulation *sim, const ts_live *live);
void ts_modules_between_intervals(ts_simulation *sim, const ts_report *now);

void ts_modules_after_replacement(ts_simulation *sim, const ts_report *now);

/* Fills the state's arrays, with `live` as it is at this step. */
void ts_save_module_state(const ts_simulation *sim, const ts_live *live, ts_step_state *state);

#endif
