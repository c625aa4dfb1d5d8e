/* A key takes its value from the first of these that has one:
 *   1. the run file and --set (ts_read_stated);
 *   2. on a restart the checkpoint (restart_settings.h), and in a stage what it inherits (stage_settings.h);
 *   3. the preset (presets.h);
 *   4. what the input files imply (file_defaults.h);
 *   5. the table of keys.
 * Each offers texts for the keys that have none yet. Only then are they interpreted, and their combinations checked.
 * What depends on the topology, such as `constraints`, is chosen once that has been read. */
#ifndef TS_IO_SETTINGS_LAYERS_H
#define TS_IO_SETTINGS_LAYERS_H

#include "comm/comm.h"
#include "io/settings/entries.h"

/* Reads the run file `path`, or the `record` that it held, and --set. Of the entries' settings, this fills only the
 * names of files and the other plain texts. Collective. */
ts_status ts_read_stated(const ts_comm *comm, const char *path, json_t *record, const char *const *overrides,
                         int n_overrides, ts_entries *entries, ts_error *err);

/* Steps 3 to 5, for a run that starts afresh. Collective. */
ts_status ts_complete_settings(const ts_comm *comm, ts_entries *entries, ts_error *err);

/* Step 5 alone. */
ts_status ts_resolve_settings(const ts_entries *entries, ts_error *err);

#endif
