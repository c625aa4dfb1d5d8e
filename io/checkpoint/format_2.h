/* The parts of format 2 that later formats keep elsewhere. What it lacks stays zero, as a run of its time had it. */
#ifndef TS_IO_CHECKPOINT_FORMAT_2_H
#define TS_IO_CHECKPOINT_FORMAT_2_H

#include "io/checkpoint/parts.h"

enum { TS_RELEASED_FORMAT_2 = 2 };

void ts_read_state_of_format_2(ts_archive *archive, ts_run_state *state);

/* Its three marks are the first three bits of the group masks. */
void ts_read_atom_data_names_of_format_2(ts_archive *archive, ts_atom_data *data);

/* Leads the arrays of the masks and the references to their datasets. */
void ts_redirect_atom_arrays_to_format_2(ts_atom_arrays *arrays);

/* Once those have been read, for a slice of `count` atoms. */
void ts_widen_masks_of_format_2(ts_atom_data *data, int64_t count);

#endif
