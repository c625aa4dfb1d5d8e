/* A run whose first checkpoint had format 2 goes on under the defaults of the release that wrote it. */
#ifndef TS_IO_SETTINGS_RELEASED_DEFAULTS_H
#define TS_IO_SETTINGS_RELEASED_DEFAULTS_H

#include "comm/comm.h"
#include "io/settings/entries.h"
#include "src/model/topology.h"

/* A copy of the record, in which what that release did unasked is spelt out; or null for want of memory. */
json_t *ts_spell_out_record(const json_t *record, const ts_topology *topology);

/* For a restart's resolved entries: warns of each key that is left out, and would be otherwise today. Collective. */
void ts_warn_of_changed_defaults(const ts_comm *comm, const ts_entries *entries, const ts_topology *topology,
                                 const ts_listener *listener);

/* Likewise for a stage after such a run, and the keys that it keeps. Collective. */
void ts_warn_of_inherited_defaults(const ts_comm *comm, const ts_entries *entries, const ts_topology *topology,
                                   const ts_listener *listener);

#endif
