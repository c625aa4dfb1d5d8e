/* A checkpoint is written in two passes. Rank 0 alone lays out the file, with all that is not per atom. Then all ranks
 * write their atoms at once, straight to the places that HDF5 has set aside. They do not go through MPI-IO, where a
 * write that fails on one rank can hang the others, and loses its cause. Then the file is read back. */
#include "io/checkpoint/parts.h"

#include "io/output/files.h"
#include "io/output/shared_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static void lay_out(const char *path, const ts_run_contents *run, const ts_atom_arrays *arrays,
                    const uint64_t *checksums, int64_t *addresses, ts_error *err)
{
    /* A transfer may also read, so it takes nothing that is constant. */
    ts_run_state state = *run->state;
    ts_topology topology = *run->topology;
    ts_slice slice = *run->slice;
    ts_atom_data atom_data = *run->atom_data;
    ts_sources sources = *run->sources;

    remove(path); /* The ranks of a killed run may still have it open. */
    ts_archive archive = ts_archive_open(path, true, err);
    archive.format = TS_CHECKPOINT_FORMAT;
    ts_archive_transfer(&archive, &ts_format_dataset, &archive.format);
    ts_transfer_state(&archive, &state, &slice.box, slice.corner);
    ts_write_settings_record(&archive, run->settings);
    ts_transfer_atom_data_names(&archive, &atom_data);
    ts_transfer_topology(&archive, &topology);
    ts_transfer_sources(&archive, &topology, &sources);
    for (int i = 0; i < arrays->count; i++)
        addresses[i] = ts_archive_reserve(&archive, &arrays->dataset[i], checksums[i]);
    ts_add_h5md_metadata(&archive, run->periodic);
    ts_archive_close(&archive);
}

static void write_atoms(int descriptor, const char *path, const ts_atom_arrays *arrays, const int64_t *addresses,
                        ts_error *err)
{
    bool is_written = true;
    for (int i = 0; i < arrays->count; i++) {
        const ts_slab *slab = &arrays->slab[i];
        const size_t atom_bytes = ts_slab_width(&arrays->dataset[i], slab) * arrays->dataset[i].element.bytes;
        is_written = is_written && ts_write_at(descriptor, addresses[i] + (int64_t)(slab->first * atom_bytes),
                                               slab->data, slab->count * atom_bytes);
    }
    ts_sync_and_close(descriptor, is_written, path, err);
}

/* Of the elements from `first` up to `end`. A read that fails leaves it short. */
static uint64_t checksum_in_file(int descriptor, ts_element element, int64_t address, uint64_t first, uint64_t end)
{
    char piece[1 << 18];
    uint64_t sum = 0;
    for (uint64_t at = first, most = sizeof piece / element.bytes; at < end; at += most) {
        const uint64_t count = end - at < most ? end - at : most;
        const size_t bytes = count * element.bytes;
        if (pread(descriptor, piece, bytes, address + (int64_t)(at * element.bytes)) != (ssize_t)bytes)
            break;
        sum += ts_checksum(element, piece, at, count);
    }
    return sum;
}

static void verify_against(const char *path, const ts_atom_arrays *arrays, const uint64_t *checksums, ts_error *err)
{
    ts_checkpoint found = {0};
    ts_archive archive = ts_open_checkpoint(path, &found, err);
    ts_transfer_sources(&archive, found.topology, &found.sources);
    for (int i = 0; i < arrays->count; i++)
        ts_archive_verify(&archive, arrays->dataset[i].name, checksums[i]);
    ts_archive_close(&archive);
    ts_checkpoint_release(&found);
    if (err->status != TS_BAD_INPUT)
        return;
    err->status = TS_FAILED;
    err->is_of_resources = true;
    ts_advise(err, "the file system has not kept what was just written, so check it or choose another --out");
}

/* Each rank reads the next one's atoms, so that none vouches for what only its own host has. Collective. */
static ts_status verify(const ts_comm *comm, const char *path, const ts_topology *topology,
                        const ts_atom_arrays *arrays, const int64_t *addresses, ts_error *err)
{
    const int next = (comm->rank + 1) % comm->size;
    const uint64_t first = (uint64_t)ts_topology_slice_start(topology, next, comm->size);
    const uint64_t end = (uint64_t)ts_topology_slice_start(topology, next + 1, comm->size);
    uint64_t checksums[TS_ATOM_ARRAYS] = {0};
    int descriptor;
    if (ts_open_shared(comm, path, O_RDONLY, &descriptor, err) != TS_OK)
        return err->status = TS_FAILED;
    for (int i = 0; i < arrays->count; i++) {
        const hsize_t width = ts_slab_width(&arrays->dataset[i], &arrays->slab[i]);
        checksums[i] =
            checksum_in_file(descriptor, arrays->dataset[i].element, addresses[i], first * width, end * width);
    }
    close(descriptor);
    MPI_Allreduce(MPI_IN_PLACE, checksums, TS_ATOM_ARRAYS, MPI_UINT64_T, MPI_SUM, comm->world);
    if (comm->rank == 0)
        verify_against(path, arrays, checksums, err);
    return ts_agree(comm, err);
}

ts_status ts_checkpoint_write(const ts_comm *comm, const char *path, const ts_run_contents *run, ts_error *err)
{
    ts_atom_arrays arrays;
    uint64_t checksums[TS_ATOM_ARRAYS] = {0};
    int64_t addresses[TS_ATOM_ARRAYS] = {0};
    ts_atom_arrays_create(run->topology, run->slice, run->atom_data, &arrays, err);
    if (ts_agree(comm, err) == TS_OK) {
        for (int i = 0; i < arrays.count; i++)
            checksums[i] = ts_slab_checksum(comm, &arrays.dataset[i], &arrays.slab[i]);
        if (comm->rank == 0)
            lay_out(path, run, &arrays, checksums, addresses, err);
        ts_comm_broadcast(comm, addresses, sizeof addresses);
    }
    int descriptor;
    if (ts_open_shared(comm, path, O_RDWR, &descriptor, err) == TS_OK)
        write_atoms(descriptor, path, &arrays, addresses, err);
    if (ts_agree(comm, err) == TS_OK)
        verify(comm, path, run->topology, &arrays, addresses, err);
    ts_atom_arrays_release(&arrays);
    return err->status;
}
