/* The settings as summaries and checkpoints record them. */
#ifndef TS_IO_SETTINGS_RECORD_H
#define TS_IO_SETTINGS_RECORD_H

#include "src/model/settings.h"

#include <jansson.h>

/* It holds no keys, but says how the run began. */
#define TS_HISTORY_SECTION "history"

/* Every setting in force as {"section": {"key": "value as a run file would give it"}}, or null for want of memory. */
json_t *ts_settings_to_json(const ts_settings *settings);

/* The text of "section.key", or of a group; or an empty one. */
const char *ts_recorded_setting(const json_t *record, const char *name);
const char *ts_recorded_group(const json_t *record, const char *name);

bool ts_is_as_recorded(const ts_settings *settings, const json_t *record, const char *name);

/* Adds the text of "section.key". False for want of memory. */
bool ts_record_setting(json_t *record, const char *name, const char *text);

bool ts_records_minimization(const json_t *record);
bool ts_records_thermostat(const json_t *record);
bool ts_records_lammps_system(const json_t *record);
int64_t ts_recorded_steps(const json_t *record); /* or -1 */
ts_constraints ts_recorded_constraints(const json_t *record);

/* Whether the run's first checkpoint had format 2, and a note that it had; false for want of memory. */
bool ts_began_in_format_2(const json_t *record);
bool ts_record_format_2(json_t *record);

#endif
