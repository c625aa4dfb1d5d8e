/* The parts of a checkpoint. Each keeps its failure in the archive. */
#ifndef TS_IO_CHECKPOINT_PARTS_H
#define TS_IO_CHECKPOINT_PARTS_H

#include "io/checkpoint/archive.h"
#include "src/model/share.h"

#define TS_PARTICLES "/particles/all/"
#define TS_PARAMETERS "/parameters/tessera/"

/* In reading, fills a zeroed topology. */
void ts_transfer_topology(ts_archive *archive, ts_topology *topology);

/* Likewise, for a topology of `n_types` Lennard-Jones types. */
void ts_transfer_tabulated(ts_archive *archive, int32_t n_types, ts_tabulated *tabulated);

enum { TS_ATOM_ARRAYS = 7 };

/* The datasets that have an entry for each atom, and this rank's slab of each. */
typedef struct {
    ts_dataset dataset[TS_ATOM_ARRAYS];
    ts_slab slab[TS_ATOM_ARRAYS];
    double *mass_amu, *charge_e;
    int32_t *species;
} ts_atom_arrays;

/* Borrows the share's arrays. Release them after a failure too. */
ts_status ts_atom_arrays_create(const ts_topology *topology, const ts_share *share, ts_atom_arrays *arrays,
                                ts_error *err);
void ts_atom_arrays_release(ts_atom_arrays *arrays);

/* Adds the attributes and links that H5MD asks for, once the datasets are there. */
void ts_add_h5md_metadata(ts_archive *archive);

#endif
