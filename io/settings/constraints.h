/* The constraints that a force field and a time step need, and the step that the free bonds allow. */
#ifndef TS_IO_SETTINGS_CONSTRAINTS_H
#define TS_IO_SETTINGS_CONSTRAINTS_H

#include "io/settings/record.h"
#include "src/model/atom_data.h"
#include "src/model/slice.h"

/* What a run with that step, or 0 for none, and those macros needs, beyond what the topology already holds. */
ts_constraints ts_needed_constraints(const ts_settings *settings, const ts_topology *topology, double timestep_ps,
                                     const char *define);

/* Sets `constraints` if it is left out, and holds the topology's bonds accordingly. Without `will_move`, only a run
 * file that describes dynamics has a step. `earlier` is the record of the stage before, or null. The same on every
 * rank. */
ts_status ts_choose_constraints(ts_settings *settings, bool will_move, const json_t *earlier, ts_topology *topology,
                                ts_error *err);

/* Refuses a step that is too long for a free bond in this rank's slice. */
ts_status ts_check_timestep(const ts_settings *settings, const ts_topology *topology, const ts_slice *slice,
                            const ts_atom_data *data, ts_error *err);

#endif
