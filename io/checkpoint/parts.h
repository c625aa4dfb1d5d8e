/* The parts of a checkpoint. Each keeps its failure in the archive. */
#ifndef TS_IO_CHECKPOINT_PARTS_H
#define TS_IO_CHECKPOINT_PARTS_H

#include "io/checkpoint/archive.h"
#include "io/checkpoint/checkpoint.h"

#define TS_PARTICLES "/particles/all/"
#define TS_PARAMETERS "/parameters/tessera/"

#define TS_MODULES_GROUP TS_PARAMETERS "modules/"
#define TS_GROUP_MASK TS_PARAMETERS "group_mask"

extern const ts_dataset ts_format_dataset;

/* Opens the file on this rank alone, and reads all that is not per atom into a zeroed checkpoint. The caller closes the
 * archive and releases the checkpoint, even after a failure. */
ts_archive ts_open_checkpoint(const char *path, ts_checkpoint *checkpoint, ts_error *err);

void ts_transfer_state(ts_archive *archive, ts_run_state *state, ts_box *box, double corner[3]);

void ts_write_settings_record(ts_archive *archive, const json_t *settings);
json_t *ts_read_settings_record(ts_archive *archive);

/* The names of the atoms' groups and columns. */
void ts_transfer_atom_data_names(ts_archive *archive, ts_atom_data *data);

/* Records that the file is whole, but has something that this release cannot continue. */
void ts_refuse_as_newer(ts_archive *archive, const char *what);

/* In reading, fills a zeroed topology. */
void ts_transfer_topology(ts_archive *archive, ts_topology *topology);

/* Likewise, for a topology of `n_types` Lennard-Jones types. */
void ts_transfer_tabulated(ts_archive *archive, int32_t n_types, ts_tabulated *tabulated);

/* In reading, fills zeroed sources. */
void ts_transfer_sources(ts_archive *archive, const ts_topology *topology, ts_sources *sources);

enum { TS_ATOM_ARRAYS = 8 + TS_MAX_COLUMNS };

/* The datasets that have an entry for each atom, and this rank's slab of each. */
typedef struct {
    int count;
    ts_dataset dataset[TS_ATOM_ARRAYS];
    ts_slab slab[TS_ATOM_ARRAYS];
    char column_paths[TS_MAX_COLUMNS][sizeof TS_MODULES_GROUP + TS_DATA_NAME_BYTES];
    double *mass_amu, *charge_e;
    int32_t *species;
} ts_atom_arrays;

/* Borrows the arrays of the slice and of its data. Release them after a failure too. */
ts_status ts_atom_arrays_create(const ts_topology *topology, const ts_slice *slice, const ts_atom_data *data,
                                ts_atom_arrays *arrays, ts_error *err);
void ts_atom_arrays_release(ts_atom_arrays *arrays);

/* Adds the attributes and links that H5MD asks for, once the datasets are there. */
void ts_add_h5md_metadata(ts_archive *archive, const bool periodic[3]);

#endif
