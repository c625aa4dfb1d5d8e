/* The program's own keys. Modules have theirs, and key_table.h joins them all. */
#ifndef TS_IO_SETTINGS_KEYS_H
#define TS_IO_SETTINGS_KEYS_H

#include "src/model/module.h"

enum { TS_VALUE_BYTES = sizeof((ts_settings *)0)->parameters /* the longest */ };

extern const ts_key ts_core_keys[];
extern const int ts_n_core_keys;

/* Whether a box's value names a file rather than lengths. */
bool ts_names_box_file(const char *text);

/* Whether the text is a `none` that stands for no value. */
bool ts_is_switched_off(const ts_key *key, const char *text);

/* A key that does not apply, to the system's format or to a module that is not in use, is not recorded. */
bool ts_key_applies(const ts_key *key, const ts_settings *settings);

#endif
