/* Each rank reads all that is not per atom, and then its own atoms. */
#include "io/checkpoint/checkpoint.h"

#include "io/checkpoint/format_2.h"
#include "io/output/files.h"
#include "io/output/shared_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const ts_dataset ts_format_dataset = {TS_PARAMETERS "format_version", TS_INT32, 0, {0}};

void ts_checkpoint_prepare_libraries(void)
{
    /* Locks may be missing, and no file is read while it is written. HDF5's variable outranks a file's properties. */
    setenv("HDF5_USE_FILE_LOCKING", "FALSE", true);
    setenv("OMPI_MCA_fs_ufs_lock_algorithm", "1", false);
    /* HDF5's clean-up crashes on a file that it has failed to close, as on a full disk. Started before MPI and in this
     * way, it cleans up neither in MPI_Finalize nor at exit. */
    H5dont_atexit();
    H5open();
    /* For shared file pointers, which no reader uses, Open MPI takes a semaphore named after the file without its
     * folder. Other runs on the node would share it, and one that is killed could leave it taken. */
    setenv("OMPI_MCA_sharedfp", "^sm,lockedfile", false);
}

void ts_refuse_as_newer(ts_archive *archive, const char *what)
{
    if (!ts_archive_ok(archive))
        return;
    const ts_origin origin = ts_origin_at(archive->path, 0);
    ts_fail(archive->err, TS_BAD_INPUT, &origin, "the checkpoint has %s; use a newer Tessera", what);
    archive->is_too_new = true;
}

static void read_format(ts_archive *archive, ts_checkpoint *checkpoint)
{
    ts_archive_transfer(archive, &ts_format_dataset, &checkpoint->format);
    archive->format = checkpoint->format;
    if (checkpoint->format < TS_RELEASED_FORMAT_2)
        ts_archive_reject(archive, ts_format_dataset.name, "is out of range");
    if (!ts_archive_ok(archive) || archive->format == TS_RELEASED_FORMAT_2 || archive->format == TS_CHECKPOINT_FORMAT)
        return;
    const ts_origin origin = ts_origin_at(archive->path, 0);
    ts_fail(archive->err, TS_BAD_INPUT, &origin, "the checkpoint has format %d, and Tessera %s reads formats %d and %d",
            checkpoint->format, TS_VERSION, TS_RELEASED_FORMAT_2, TS_CHECKPOINT_FORMAT);
    ts_advise(archive->err,
              archive->format > TS_CHECKPOINT_FORMAT ? "use a newer Tessera" : "use the Tessera that wrote it");
    checkpoint->damaged = false;
}

static ts_archive open_for_settings(const char *path, ts_checkpoint *checkpoint, ts_error *err)
{
    ts_forget_cached(path);
    if (access(path, R_OK) != 0) {
        ts_fail_on_file(err, TS_BAD_INPUT, "read", path);
        return (ts_archive){.path = path, .err = err, .file = H5I_INVALID_HID};
    }
    checkpoint->damaged = true; /* Bad input from here on means that. */
    ts_archive archive = ts_archive_open(path, false, err);
    read_format(&archive, checkpoint);
    checkpoint->settings = ts_read_settings_record(&archive);
    return archive;
}

ts_status ts_checkpoint_read_settings(const char *path, json_t **settings, ts_error *err)
{
    ts_checkpoint checkpoint = {0};
    ts_archive archive = open_for_settings(path, &checkpoint, err);
    if (ts_archive_close(&archive) != TS_OK)
        ts_checkpoint_release(&checkpoint);
    *settings = checkpoint.settings;
    return err->status;
}

ts_archive ts_open_checkpoint(const char *path, ts_checkpoint *checkpoint, ts_error *err)
{
    ts_archive archive = open_for_settings(path, checkpoint, err);
    ts_transfer_state(&archive, &checkpoint->state, &checkpoint->box, checkpoint->corner);
    if (archive.format == TS_RELEASED_FORMAT_2)
        ts_read_atom_data_names_of_format_2(&archive, &checkpoint->atom_data);
    else
        ts_transfer_atom_data_names(&archive, &checkpoint->atom_data);
    checkpoint->topology = ts_archive_allocate(&archive, 1, sizeof *checkpoint->topology);
    if (checkpoint->topology)
        ts_transfer_topology(&archive, checkpoint->topology);
    checkpoint->damaged &= !archive.is_too_new;
    return archive;
}

ts_status ts_checkpoint_read_header(const char *path, ts_checkpoint *checkpoint, ts_error *err)
{
    *checkpoint = (ts_checkpoint){0};
    ts_archive archive = ts_open_checkpoint(path, checkpoint, err);
    return ts_archive_close(&archive);
}

static ts_status make_room_for_atoms(const ts_comm *comm, ts_checkpoint *checkpoint, ts_atom_arrays *arrays,
                                     ts_error *err)
{
    TS_TRY(ts_slice_create(checkpoint->topology, comm->rank, comm->size, &checkpoint->slice, err));
    checkpoint->slice->box = checkpoint->box;
    memcpy(checkpoint->slice->corner, checkpoint->corner, sizeof checkpoint->corner);
    const size_t count = (size_t)checkpoint->slice->count;
    ts_atom_data *data = &checkpoint->atom_data;
    data->mask = ts_has_atom_groups(data) ? calloc(count + 1, sizeof *data->mask) : NULL;
    bool has_room = data->mask || !ts_has_atom_groups(data);
    for (ts_atom_column *column = data->columns; column < data->columns + data->n_columns; column++) {
        column->values = calloc((size_t)column->width * count + 1, sizeof *column->values);
        has_room = has_room && column->values;
    }
    if (!has_room)
        return ts_out_of_memory(err, "a checkpoint");
    TS_TRY(ts_atom_arrays_create(checkpoint->topology, checkpoint->slice, data, arrays, err));
    if (checkpoint->format == TS_RELEASED_FORMAT_2)
        ts_redirect_atom_arrays_to_format_2(arrays);
    return TS_OK;
}

ts_status ts_checkpoint_read(const ts_comm *comm, const char *path, ts_checkpoint *checkpoint, ts_error *err)
{
    ts_atom_arrays arrays = {0};
    *checkpoint = (ts_checkpoint){0};
    int descriptor;
    TS_TRY(ts_open_shared(comm, path, O_RDONLY, &descriptor, err));
    close(descriptor);
    ts_archive archive = ts_open_checkpoint(path, checkpoint, err);
    if (comm->rank == 0)
        ts_transfer_sources(&archive, checkpoint->topology, &checkpoint->sources);
    if (ts_archive_ok(&archive))
        make_room_for_atoms(comm, checkpoint, &arrays, err);
    const bool is_ready = ts_agree(comm, err) == TS_OK;
    for (int i = 0; is_ready && i < arrays.count; i++)
        ts_archive_read_together(comm, &archive, &arrays.dataset[i], &arrays.slab[i]);
    ts_archive_close(&archive);
    const ts_status status = ts_agree(comm, err);
    ts_atom_arrays_release(&arrays);
    /* A file that only some ranks can reach is not damaged. */
    checkpoint->damaged = checkpoint->damaged && status == TS_BAD_INPUT;
    MPI_Allreduce(MPI_IN_PLACE, &checkpoint->damaged, 1, MPI_C_BOOL, MPI_LAND, comm->world);
    if (status != TS_OK)
        ts_checkpoint_release(checkpoint);
    else if (checkpoint->format == TS_RELEASED_FORMAT_2)
        ts_widen_masks_of_format_2(&checkpoint->atom_data, checkpoint->slice->count);
    return status;
}

void ts_checkpoint_release(ts_checkpoint *checkpoint)
{
    json_decref(checkpoint->settings);
    checkpoint->settings = NULL;
    ts_topology_destroy(&checkpoint->topology);
    ts_slice_destroy(&checkpoint->slice);
    ts_atom_data_release(&checkpoint->atom_data);
    ts_sources_release(&checkpoint->sources);
}

ts_status ts_topology_fingerprint(const ts_topology *topology, uint64_t *fingerprint, ts_error *err)
{
    *fingerprint = 0;
    ts_archive archive = {.writing = true, .err = err, .fingerprint = fingerprint, .format = TS_CHECKPOINT_FORMAT};
    ts_topology written = *topology;
    ts_transfer_topology(&archive, &written);
    return err->status;
}

int64_t ts_checkpoint_step(const char *path)
{
    int64_t step = -1;
    ts_archive archive = ts_archive_open(path, false, &(ts_error){0});
    ts_archive_transfer(&archive, &(ts_dataset){TS_PARAMETERS "step", TS_INT64, 0, {0}}, &step);
    return ts_archive_close(&archive) == TS_OK ? step : -1;
}

uint64_t ts_checkpoint_stamp(const char *path)
{
    ts_error err = {0};
    ts_archive archive = ts_archive_open(path, false, &err);
    const uint64_t positions = ts_archive_stored_checksum(&archive, TS_PARTICLES "position/value");
    const uint64_t velocities = ts_archive_stored_checksum(&archive, TS_PARTICLES "velocity/value");
    return ts_archive_close(&archive) == TS_OK ? positions + velocities : 0;
}
