/* A checkpoint under a name of the caller's choice. */
#include "io/formats/extensions.h"
#include "io/formats/text.h"
#include "io/output/files.h"
#include "run/api/handle.h"
#include "run/api/host.h"
#include "run/loading/save.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const tessera_simulation *sim;
    const char *path;
    char draft[TS_PATH_BYTES], folder[TS_PATH_BYTES];
    ts_error failure; /* kept from the engine, for which it would be the end of the run */
} writing;

static ts_status put_in_place(const writing *file, ts_error *err)
{
    if (rename(file->draft, file->path) != 0)
        return ts_fail_on_file(err, TS_FAILED, "replace", file->path);
    return ts_sync_path(file->folder, err);
}

/* It records no trajectory, so `tessera run` keeps any that it finds and begins another. */
static ts_status write_file(void *context, const ts_snapshot *snapshot, ts_error *err)
{
    writing *file = context;
    const tessera_simulation *sim = file->sim;
    const ts_saved_moment moment = {.snapshot = snapshot, .last_logged_step = sim->last_logged_step};
    file->failure.listener = err->listener;
    const locale_t before = ts_begin_file_work(&sim->comm);
    ts_job_write_checkpoint(&sim->job, &moment, file->draft, &file->failure);
    /* Still in this one's turn, since another simulation may save under the same name. */
    if (sim->comm.rank == 0 && (file->failure.status != TS_OK || put_in_place(file, &file->failure) != TS_OK))
        remove(file->draft);
    ts_end_file_work(before);
    ts_agree(&sim->comm, &file->failure);
    return TS_OK;
}

/* Every rank writes its atoms into the one file. */
static ts_status name_files(const ts_comm *comm, writing *file, ts_error *err)
{
    const ts_origin origin = ts_origin_at(file->path, 0);
    const int length = snprintf(file->draft, sizeof file->draft, "%s.new", file->path);
    char first[sizeof file->draft];
    memcpy(first, file->draft, sizeof first);
    ts_comm_broadcast(comm, first, sizeof first);
    if (length >= (int)sizeof file->draft || !ts_path_beside(file->path, ".", file->folder))
        return TS_REFUSE(err, &origin, "the path is too long; choose a shorter one");
    if (strcmp(first, file->draft) != 0)
        return TS_REFUSE(err, &origin, "rank 0 has another path; give the same on every rank");
    if (!ts_is_checkpoint(file->path))
        return TS_REFUSE(err, &origin, "a checkpoint is known by its name; end that in .h5");
    return TS_OK;
}

static ts_status write_checkpoint(tessera_simulation *sim, const char *path, ts_error *err)
{
    TS_TRY(ts_begin_call(sim, err));
    TS_TRY(ts_require_argument(sim, path, "path", err));
    writing file = {.sim = sim, .path = path};
    name_files(&sim->comm, &file, err);
    TS_TRY(ts_agree(&sim->comm, err));
    const ts_observer observer = {.context = &file, .checkpoint = write_file};
    if (ts_simulation_run(sim->job.sim, sim->step, &observer, err) != TS_OK)
        return ts_fail_as(&sim->failure, err);
    return ts_fail_as(err, &file.failure);
}

tessera_status tessera_write_checkpoint(tessera_simulation *sim, const char *path, tessera_error *error)
{
    ts_error err;
    write_checkpoint(sim, path, &err);
    return ts_end_call(sim, &err, error);
}
