/* The settings as summaries and checkpoints record them. */
#ifndef TS_IO_SETTINGS_RECORD_H
#define TS_IO_SETTINGS_RECORD_H

#include "src/model/settings.h"

#include <jansson.h>

/* Every setting in force as {"section": {"key": "value as a run file would give it"}}, or null for want of memory. */
json_t *ts_settings_to_json(const ts_settings *settings);

/* The text of "section.key", or of a group; or an empty one. */
const char *ts_recorded_setting(const json_t *record, const char *name);
const char *ts_recorded_group(const json_t *record, const char *name);

bool ts_is_as_recorded(const ts_settings *settings, const json_t *record, const char *name);

bool ts_records_minimization(const json_t *record);

#endif
