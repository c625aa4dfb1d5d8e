/* What a new stage keeps of the one before: the system and its forces, but not how it was driven or held. */
#ifndef TS_IO_SETTINGS_STAGE_SETTINGS_H
#define TS_IO_SETTINGS_STAGE_SETTINGS_H

#include "io/settings/entries.h"
#include "io/settings/record.h"

/* Whether the coordinates are a checkpoint, and whether the topology is that checkpoint's too. */
bool ts_starts_new_stage(const ts_settings *settings);
bool ts_keeps_topology(const ts_settings *settings);

/* Offers what is inherited from the earlier stage's record. */
ts_status ts_inherit_settings(ts_entries *entries, const json_t *record, ts_error *err);

/* Refuses resolved settings that contradict a topology that is kept. */
ts_status ts_check_stage_settings(const ts_settings *settings, const json_t *record, ts_error *err);

#endif
