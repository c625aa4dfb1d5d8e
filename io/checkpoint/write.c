/* A checkpoint is written in two passes. Rank 0 alone lays out the file, with all that is not per atom. Then all ranks
 * write their atoms at once, straight to the places that HDF5 has set aside. They do not go through MPI-IO, where a
 * write that fails on one rank can hang the others, and loses its cause. */
#include "io/checkpoint/parts.h"

#include "io/output/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static void lay_out(const char *path, const ts_run_contents *run, const ts_atom_arrays *arrays,
                    const uint64_t *checksums, int64_t *addresses, ts_error *err)
{
    /* A transfer may also read, so it takes nothing that is constant. */
    ts_run_state state = *run->state;
    ts_topology topology = *run->topology;
    ts_box box = run->share->box;
    ts_roles roles = *run->roles;
    ts_sources sources = *run->sources;

    remove(path); /* The ranks of a killed run may still have it open. */
    ts_archive archive = ts_archive_open(NULL, path, true, err);
    archive.format = TS_CHECKPOINT_FORMAT;
    ts_archive_transfer(&archive, &ts_format_dataset, &archive.format);
    ts_transfer_state(&archive, &state, &box);
    ts_write_settings_record(&archive, run->settings);
    ts_transfer_role_counts(&archive, &roles,
                            &(ts_role_arrays){roles.marks != NULL, roles.reference != NULL, roles.offset != NULL});
    ts_transfer_topology(&archive, &topology);
    ts_transfer_sources(&archive, &topology, &sources);
    for (int i = 0; i < arrays->count; i++)
        addresses[i] = ts_archive_reserve(&archive, &arrays->dataset[i], checksums[i]);
    ts_add_h5md_metadata(&archive, run->periodic);
    ts_archive_close(&archive);
}

static void write_atoms(const char *path, const ts_atom_arrays *arrays, const int64_t *addresses, ts_error *err)
{
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    bool is_written = descriptor >= 0;
    for (int i = 0; i < arrays->count; i++) {
        const ts_slab *slab = &arrays->slab[i];
        const size_t atom_bytes = ts_slab_width(&arrays->dataset[i], slab) * arrays->dataset[i].element.bytes;
        is_written = is_written && ts_write_at(descriptor, addresses[i] + (int64_t)(slab->first * atom_bytes),
                                               slab->data, slab->count * atom_bytes);
    }
    ts_sync_and_close(descriptor, is_written, path, err);
}

ts_status ts_checkpoint_write(const ts_comm *comm, const char *path, const ts_run_contents *run, ts_error *err)
{
    ts_atom_arrays arrays;
    uint64_t checksums[TS_ATOM_ARRAYS] = {0};
    int64_t addresses[TS_ATOM_ARRAYS] = {0};
    ts_atom_arrays_create(run->topology, run->share, run->roles, &arrays, err);
    if (ts_agree(comm, err) == TS_OK) {
        for (int i = 0; i < arrays.count; i++)
            checksums[i] = ts_slab_checksum(comm, &arrays.dataset[i], &arrays.slab[i]);
        if (comm->rank == 0)
            lay_out(path, run, &arrays, checksums, addresses, err);
        ts_comm_broadcast(comm, addresses, sizeof addresses);
    }
    if (ts_agree(comm, err) == TS_OK)
        write_atoms(path, &arrays, addresses, err);
    ts_atom_arrays_release(&arrays);
    return ts_agree(comm, err);
}
