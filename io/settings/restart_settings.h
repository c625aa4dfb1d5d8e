/* What a restart may change. None of these is collective, but each gives the same on every rank. */
#ifndef TS_IO_SETTINGS_RESTART_SETTINGS_H
#define TS_IO_SETTINGS_RESTART_SETTINGS_H

#include "io/settings/entries.h"
#include "io/settings/record.h"

/* Resolves the entries as those of the run whose ts_settings_to_json is `earlier`: what they leave out is that run's,
 * and what would change its physics is refused. */
ts_status ts_resume_settings(ts_entries *entries, const json_t *earlier, ts_error *err);

/* Refuses by name a setting that would change that run's physics. */
ts_status ts_settings_continue(const ts_settings *settings, const json_t *earlier, ts_error *err);

/* Whether that trajectory's selection, and the groups that it names, read as in `earlier`. */
bool ts_settings_same_trajectory_atoms(const ts_settings *settings, int which, const json_t *earlier);

/* The first key that names another topology or potential file than in `earlier`, or null. */
const char *ts_settings_replaced_file(const ts_settings *settings, const json_t *earlier);

/* dynamics.time or dynamics.steps, whichever says how long the run is. */
const char *ts_key_of_length(const ts_settings *settings);

#endif
