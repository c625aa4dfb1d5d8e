/* What a restart may change. None of these is collective, but each gives the same on every rank. */
#ifndef TS_IO_SETTINGS_RESTART_SETTINGS_H
#define TS_IO_SETTINGS_RESTART_SETTINGS_H

#include "io/settings/record.h"

/* Refuses by name a setting that would change the physics of the run whose ts_settings_to_json is `earlier`, and
 * takes the seed from it if none is given. */
ts_status ts_settings_continue(ts_settings *settings, const json_t *earlier, ts_error *err);

/* Whether the trajectory's selection, and the groups that it names, read as in `earlier`. */
bool ts_settings_same_trajectory_atoms(const ts_settings *settings, const json_t *earlier);

/* The first key that names another topology or potential file than in `earlier`, or null. */
const char *ts_settings_replaced_file(const ts_settings *settings, const json_t *earlier);

#endif
