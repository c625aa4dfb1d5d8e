/* A checkpoint is written in two passes. Rank 0 alone lays out the file, with all that is not per atom, and claims its
 * space on the disk; then the ranks write their atoms collectively. Reading goes the same way. So a full disk or a
 * damaged header shows up outside HDF5's collective calls, where a failure on one rank could hang the others. */
#include "io/checkpoint/checkpoint.h"

#include "io/checkpoint/parts.h"
#include "io/output/files.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const ts_dataset format_dataset = {TS_PARAMETERS "format_version", TS_INT32, 0, {0}};

void ts_checkpoint_prepare_libraries(void)
{
    /* HDF5's clean-up crashes on a file that it has failed to close, as on a full disk. Started before MPI and in this
     * way, it cleans up neither in MPI_Finalize nor at exit. */
    H5dont_atexit();
    H5open();
    /* For shared file pointers, which HDF5 does not use, Open MPI takes a semaphore named after the file without its
     * folder. Other runs on the node would share it, and one that is killed could leave it taken. */
    setenv("OMPI_MCA_sharedfp", "^sm,lockedfile", false);
}

static void transfer_state(ts_archive *archive, ts_run_state *state, ts_box *box)
{
    const struct {
        ts_dataset dataset;
        void *data;
    } table[] = {
        {{TS_PARTICLES "position/step", TS_INT64, 1, {1}}, &state->step},
        {{TS_PARTICLES "position/time", TS_FLOAT64, 1, {1}}, &state->time_ps},
        {{TS_PARTICLES "box/edges/value", TS_FLOAT64, 3, {1, 3, 3}}, box->vector},
        {{TS_PARAMETERS "step", TS_INT64, 0, {0}}, &state->step},
        {{TS_PARAMETERS "heat", TS_FLOAT64, 0, {0}}, &state->heat_kj_mol},
        {{TS_PARAMETERS "last_logged_step", TS_INT64, 0, {0}}, &state->last_logged_step},
        {{TS_PARAMETERS "ewald/grid", TS_INT32, 1, {3}}, state->ewald.grid},
        {{TS_PARAMETERS "ewald/order", TS_INT32, 0, {0}}, &state->ewald.order},
        {{TS_PARAMETERS "ewald/polynomial_terms", TS_INT32, 0, {0}}, &state->ewald.terms},
        {{TS_PARAMETERS "ewald/cutoff", TS_FLOAT64, 0, {0}}, &state->ewald.cutoff_nm},
        {{TS_PARAMETERS "ewald/alpha", TS_FLOAT64, 0, {0}}, &state->ewald.alpha_per_nm},
        {{TS_PARAMETERS "ewald/bandwidth", TS_FLOAT64, 0, {0}}, &state->ewald.bandwidth},
    };
    for (size_t i = 0; i < sizeof table / sizeof *table; i++)
        ts_archive_transfer(archive, &table[i].dataset, table[i].data);
}

static bool is_in_range(const ts_ewald_plan *plan)
{
    if (plan->order == 0)
        return true;
    for (int d = 0; d < 3; d++)
        if (plan->grid[d] < plan->order)
            return false;
    const double split = plan->alpha_per_nm + plan->bandwidth;
    return plan->order >= TS_MIN_PME_ORDER && plan->order <= TS_MAX_PME_ORDER &&
           (double)plan->grid[0] * plan->grid[1] * plan->grid[2] <= INT32_MAX &&
           (plan->terms == TS_EWALD_SHORT || plan->terms == TS_EWALD_MEDIUM || plan->terms == TS_EWALD_LONG) &&
           plan->cutoff_nm > 0 && plan->alpha_per_nm >= 0 && plan->bandwidth >= 0 && split > 0 &&
           isfinite(plan->cutoff_nm + split);
}

static ts_dataset settings_dataset(size_t bytes)
{
    return (ts_dataset){TS_PARAMETERS "settings", {TS_TEXT, bytes}, 0, {0}};
}

static void write_settings(ts_archive *archive, const json_t *settings)
{
    char *text = json_dumps(settings, JSON_INDENT(1) | JSON_ENSURE_ASCII);
    if (!text) {
        ts_out_of_memory(archive->err, "a checkpoint");
        return;
    }
    const ts_dataset dataset = settings_dataset(strlen(text) + 1);
    ts_archive_transfer(archive, &dataset, text);
    free(text);
}

static json_t *read_settings(ts_archive *archive)
{
    const ts_dataset dataset = settings_dataset(ts_archive_element_bytes(archive, settings_dataset(0).name));
    char *text = ts_archive_allocate(archive, (int64_t)dataset.element.bytes, 1);
    ts_archive_transfer(archive, &dataset, text);
    json_t *settings = ts_archive_ok(archive) ? json_loads(text, 0, NULL) : NULL;
    if (!json_is_object(settings))
        ts_archive_reject(archive, dataset.name, "is not a JSON object");
    free(text);
    return settings;
}

static ts_status transfer_atoms(const ts_comm *comm, const char *path, bool writing, const ts_atom_arrays *arrays,
                                ts_error *err)
{
    TS_TRY(ts_agree(comm, err));
    ts_archive archive = ts_archive_open(comm, path, writing, err);
    for (int i = 0; i < TS_ATOM_ARRAYS; i++)
        ts_archive_transfer_slab(&archive, &arrays->dataset[i], &arrays->slab[i]);
    return ts_archive_close(&archive);
}

/* Collective, though only rank 0 has an archive. */
static void reserve_atoms(const ts_comm *comm, ts_archive *archive, const ts_atom_arrays *arrays)
{
    for (int i = 0; i < TS_ATOM_ARRAYS; i++) {
        const uint64_t checksum = ts_slab_checksum(comm, &arrays->dataset[i], &arrays->slab[i]);
        if (archive)
            ts_archive_reserve(archive, &arrays->dataset[i], checksum);
    }
}

static ts_status lay_out(const ts_comm *comm, const char *path, ts_run_state state, const json_t *settings,
                         ts_topology topology, ts_box box, const ts_atom_arrays *arrays, ts_error *err)
{
    ts_archive archive = ts_archive_open(NULL, path, true, err);
    ts_archive_transfer(&archive, &format_dataset, &(int32_t){TS_CHECKPOINT_FORMAT});
    transfer_state(&archive, &state, &box);
    write_settings(&archive, settings);
    ts_transfer_topology(&archive, &topology);
    reserve_atoms(comm, &archive, arrays);
    ts_add_h5md_metadata(&archive);
    TS_TRY(ts_archive_close(&archive));
    return ts_claim_space(path, err);
}

ts_status ts_checkpoint_write(const ts_comm *comm, const char *path, const ts_run_state *state, const json_t *settings,
                              const ts_topology *topology, const ts_share *share, ts_error *err)
{
    ts_atom_arrays arrays;
    ts_atom_arrays_create(topology, share, &arrays, err);
    if (ts_agree(comm, err) == TS_OK) {
        if (comm->rank == 0)
            lay_out(comm, path, *state, settings, *topology, share->box, &arrays, err);
        else
            reserve_atoms(comm, NULL, &arrays);
    }
    if (transfer_atoms(comm, path, true, &arrays, err) == TS_OK && comm->rank == 0)
        ts_sync_path(path, err);
    ts_atom_arrays_release(&arrays);
    return ts_agree(comm, err);
}

static void read_format(ts_archive *archive, ts_checkpoint *checkpoint)
{
    ts_archive_transfer(archive, &format_dataset, &checkpoint->format);
    if (!ts_archive_ok(archive) || checkpoint->format <= TS_CHECKPOINT_FORMAT)
        return;
    const ts_origin origin = ts_origin_at(archive->path, 0);
    ts_fail(archive->err, TS_BAD_INPUT, &origin, "the checkpoint has format %d, and Tessera %s reads up to format %d",
            checkpoint->format, TS_VERSION, TS_CHECKPOINT_FORMAT);
    ts_advise(archive->err, "use a newer Tessera");
    checkpoint->damaged = false;
}

/* Reads all but the atoms, and makes room for those. */
static ts_status read_layout(const ts_comm *comm, const char *path, ts_checkpoint *checkpoint, ts_error *err)
{
    if (access(path, R_OK) != 0)
        return ts_fail_on_file(err, TS_BAD_INPUT, "read", path);
    checkpoint->damaged = true; /* Bad input from here on means that. */
    ts_archive archive = ts_archive_open(NULL, path, false, err);
    ts_box box;
    read_format(&archive, checkpoint);
    transfer_state(&archive, &checkpoint->state, &box);
    if (ts_archive_ok(&archive) && !is_in_range(&checkpoint->state.ewald))
        ts_archive_reject(&archive, "its Ewald plan", "has a number out of range");
    checkpoint->settings = read_settings(&archive);
    checkpoint->topology = ts_archive_allocate(&archive, 1, sizeof *checkpoint->topology);
    if (checkpoint->topology)
        ts_transfer_topology(&archive, checkpoint->topology);
    TS_TRY(ts_archive_close(&archive));
    TS_TRY(ts_share_create(checkpoint->topology, comm->rank, comm->size, &checkpoint->share, err));
    checkpoint->share->box = box;
    return TS_OK;
}

ts_status ts_checkpoint_read(const ts_comm *comm, const char *path, ts_checkpoint *checkpoint, ts_error *err)
{
    *checkpoint = (ts_checkpoint){0};
    ts_atom_arrays arrays = {0};
    if (read_layout(comm, path, checkpoint, err) == TS_OK)
        ts_atom_arrays_create(checkpoint->topology, checkpoint->share, &arrays, err);
    const ts_status status = transfer_atoms(comm, path, false, &arrays, err);
    ts_atom_arrays_release(&arrays);
    /* A file that only some ranks can reach is not damaged. */
    checkpoint->damaged = checkpoint->damaged && status == TS_BAD_INPUT;
    MPI_Allreduce(MPI_IN_PLACE, &checkpoint->damaged, 1, MPI_C_BOOL, MPI_LAND, comm->world);
    if (status != TS_OK)
        ts_checkpoint_release(checkpoint);
    return status;
}

void ts_checkpoint_release(ts_checkpoint *checkpoint)
{
    json_decref(checkpoint->settings);
    checkpoint->settings = NULL;
    ts_topology_destroy(&checkpoint->topology);
    ts_share_destroy(&checkpoint->share);
}

ts_status ts_topology_fingerprint(const ts_topology *topology, uint64_t *fingerprint, ts_error *err)
{
    *fingerprint = 0;
    ts_archive archive = {.writing = true, .err = err, .fingerprint = fingerprint};
    ts_topology written = *topology;
    ts_transfer_topology(&archive, &written);
    return err->status;
}

ts_status ts_checkpoint_fingerprint(const ts_comm *comm, const char *path, uint64_t *fingerprint, ts_error *err)
{
    ts_checkpoint checkpoint = {0};
    if (read_layout(comm, path, &checkpoint, err) == TS_OK && checkpoint.topology)
        ts_topology_fingerprint(checkpoint.topology, fingerprint, err);
    ts_checkpoint_release(&checkpoint);
    return err->status;
}
