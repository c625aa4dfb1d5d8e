/* Keys that may change while a simulation exists. */
#ifndef TS_IO_SETTINGS_LIVE_KEYS_H
#define TS_IO_SETTINGS_LIVE_KEYS_H

#include "src/model/settings.h"

/* Gives a live key the value that `text` has in a run file. After a refusal the settings are as they were. */
ts_status ts_change_setting(ts_settings *settings, const char *name, const char *text, ts_error *err);

#endif
