/* What follows from several keys together: the defaults that depend on other keys, and what cannot be combined. */
#ifndef TS_IO_SETTINGS_SETTLE_H
#define TS_IO_SETTINGS_SETTLE_H

#include "src/model/settings.h"
#include "src/model/topology.h"

/* For settings whose keys are all read. */
ts_status ts_settle_settings(ts_settings *settings, ts_error *err);

/* What can be told only from the system, such as whether it needs a cutoff. The same on every rank. */
ts_status ts_check_settings_against(const ts_settings *settings, const ts_topology *topology, ts_error *err);

#endif
