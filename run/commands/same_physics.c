#include "run/commands/same_physics.h"

#include "io/checkpoint/checkpoint.h"
#include "io/file_stamps.h"
#include "io/formats/extensions.h"
#include "io/input.h"
#include "io/settings/restart_settings.h"

#include <stdlib.h>

/* Sets *differ on rank 0. Where the files give the job's system, it keeps their description. */
static ts_status compare_with_files(ts_job *job, bool *differ, ts_error *err)
{
    ts_topology *in_files;
    ts_list files = {0};
    if (ts_read_topology_of_run(job->comm, &job->settings, &in_files, &files, &(ts_error){0}) != TS_OK)
        return TS_OK;
    uint64_t saved = 0, given = 0;
    if (job->comm->rank == 0 && ts_topology_fingerprint(job->topology, &saved, err) == TS_OK)
        ts_topology_fingerprint(in_files, &given, err);
    ts_topology_destroy(&in_files);
    *differ = saved != given;
    free(*differ ? files.items : job->sources.files.items);
    job->sources.files = *differ ? job->sources.files : files;
    return err->status;
}

ts_status ts_check_same_inputs(ts_job *job, const json_t *earlier, ts_error *err)
{
    const char *key = ts_settings_replaced_file(&job->settings, earlier);
    if (key)
        job->sources.files.count = 0;
    /* A checkpoint that is run alone names files that may be anything by now. */
    bool is_settled = (!key && ts_is_checkpoint(job->options->file)) || ts_files_are_unchanged(&job->sources.files);
    ts_comm_broadcast(job->comm, &is_settled, sizeof is_settled);
    bool differ = false;
    if (is_settled || compare_with_files(job, &differ, err) != TS_OK || !differ)
        return ts_agree(job->comm, err);

    if (key) {
        ts_fail(err, TS_BAD_INPUT, ts_setting_origin(&job->settings, key),
                "%s names another file than in the run being continued, the system or its potential differs, and a "
                "restart cannot change the physics",
                key);
        ts_advise(err, "put it back, or start a new stage in another folder with coordinates = checkpoint.h5");
    } else {
        /* Another machine or version may round the same files differently, which must not stop a run. */
        ts_warn(NULL, "the topology or potential files now differ from the checkpoint, whose system goes on unchanged");
    }
    return ts_agree(job->comm, err);
}

/* Without a checkpoint to go by, the number of atoms is all that is known. */
static bool holds_other_system(const ts_job *job, const ts_folder *folder, const json_t *summary, ts_error *err)
{
    uint64_t held = 0, given = 0;
    if (ts_checkpoint_fingerprint(folder->path[TS_CHECKPOINT], &held, &(ts_error){0}) == TS_OK ||
        ts_checkpoint_fingerprint(folder->path[TS_PREVIOUS_CHECKPOINT], &held, &(ts_error){0}) == TS_OK)
        return ts_topology_fingerprint(job->topology, &given, err) == TS_OK && held != given;
    const json_t *atoms = json_object_get(summary, "atoms");
    return atoms && json_integer_value(atoms) != ts_topology_atoms(job->topology);
}

ts_status ts_check_same_run(const ts_job *job, const ts_folder *folder, const json_t *summary, ts_error *err)
{
    ts_settings settings = job->settings;
    const json_t *earlier = json_object_get(summary, "settings");
    if ((!earlier || ts_settings_continue(&settings, earlier, err) == TS_OK) &&
        !holds_other_system(job, folder, summary, err))
        return err->status;
    const ts_origin origin = ts_origin_at(folder->name, 0);
    ts_fail(err, TS_BAD_INPUT, &origin, "the folder holds a run with other physics than the checkpoint's");
    return ts_advise(err, "choose another --out");
}
