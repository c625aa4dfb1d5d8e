/* The keys that a run has: the program's own, each module's, and those of each named section as it is met. */
#ifndef TS_IO_SETTINGS_KEY_TABLE_H
#define TS_IO_SETTINGS_KEY_TABLE_H

#include "io/settings/keys.h"

/* Empties the settings, and gives them their keys. `modules` ends with null, and is borrowed. */
ts_status ts_open_settings(ts_settings *settings, const ts_module *const *modules, ts_error *err);

/* Finds "section.key" however it is cased, or refuses it with a suggestion. "module name.key", which may also be
 * written "module.name.key", adds that section if it is new. */
ts_status ts_find_key(ts_settings *settings, const char *name, const ts_origin *origin, const ts_key **key,
                      ts_error *err);

/* For the key of a checkpoint, which a newer release may have written. */
ts_status ts_find_recorded_key(ts_settings *settings, const char *name, const ts_origin *origin, ts_error *err);

/* As ts_find_key, but it adds no section. */
ts_status ts_find_existing_key(const ts_settings *settings, const char *name, const ts_origin *origin,
                               const ts_key **key, ts_error *err);

/* Null if the settings have no such key. */
const ts_key *ts_key_named(const ts_settings *settings, const char *name);

#endif
