/* A new stage has its own physics, but some keys of the earlier one are part of the system that it hands on. */
#ifndef TS_IO_SETTINGS_STAGE_SETTINGS_H
#define TS_IO_SETTINGS_STAGE_SETTINGS_H

#include "io/settings/record.h"

/* Whether the coordinates are a checkpoint, and whether the topology is that checkpoint's too. */
bool ts_starts_new_stage(const ts_settings *settings);
bool ts_keeps_topology(const ts_settings *settings);

/* Takes from the record `replicate`, and the keys that shaped a topology that is kept, where they are not given. */
ts_status ts_inherit_settings(ts_settings *settings, const json_t *record, ts_error *err);

/* Refuses what a new stage cannot do with the system that the record describes. Call it before inheriting. */
ts_status ts_check_stage_settings(const ts_settings *settings, const json_t *record, ts_error *err);

/* Prints one line on stderr if keys of [forces] that a new stage leaves out had other values. Call it after inheriting.
 */
void ts_note_forces_left_out(const ts_settings *settings, const json_t *record);

#endif
