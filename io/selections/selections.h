/* From the settings' selections to what each atom of a rank's slice does. docs/selections.md has the language. */
#ifndef TS_IO_SELECTIONS_SELECTIONS_H
#define TS_IO_SELECTIONS_SELECTIONS_H

#include "io/input.h"
#include "src/model/roles.h"
#include "src/model/settings.h"
#include "src/model/slice.h"

typedef struct {
    const ts_comm *comm;
    const ts_settings *settings;
    const char *run_file; /* that index files are found from */
    const ts_topology *topology;
    const ts_slice *slice;
    bool has_diffused; /* the atoms come from a checkpoint, and may lie many boxes from where they began */
    ts_copies copies;  /* that the slices hold, and that the roles' counts are of */
} ts_selectable;

/* For a run's start: checks every group, and fills zeroed roles, to be released even after a failure. Collective. */
ts_status ts_assign_roles(const ts_selectable *system, ts_roles *roles, ts_error *err);

/* For a restart whose trajectory takes other atoms. The other roles stay. Collective. */
ts_status ts_reassign_trajectory(const ts_selectable *system, ts_roles *roles, ts_error *err);

/* The part of ts_assign_roles that sets the references and the offsets. */
ts_status ts_assign_references(const ts_selectable *system, ts_roles *roles, ts_error *err);

#endif
