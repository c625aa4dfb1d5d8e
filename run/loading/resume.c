#include "run/loading/resume.h"

#include "io/checkpoint/checkpoint.h"
#include "io/file_stamps.h"
#include "io/formats/text.h"
#include "io/input.h"
#include "io/opened_files.h"
#include "io/settings/reconcile.h"
#include "io/settings/released_defaults.h"
#include "io/settings/restart_settings.h"
#include "io/settings/stage_settings.h"
#include "run/loading/start_files.h"

#include <stdlib.h>
#include <string.h>

#define ADVICE "put it back, or start a new stage in another folder with coordinates = checkpoint.h5"

/* What the files give today. All but the status is known on rank 0 alone. */
typedef struct {
    ts_error failure;
    ts_list files;
    bool differs; /* from the job's system */
} reading;

static ts_status read_again(const ts_job *job, const json_t *earlier, reading *now, ts_error *err)
{
    const ts_settings *settings = &job->settings;
    if (ts_keeps_topology(settings)) { /* Reading a potential would change the checkpoint's own topology. */
        const char *paths = *settings->eam ? settings->eam : settings->table;
        const char *before = ts_recorded_setting(earlier, *settings->eam ? "forces.eam" : "forces.table");
        ts_describe_named_files(paths, &now->files);
        /* An inherited potential has no stamp, but only a name. */
        now->differs = job->sources.files.count > 0 || !strstr(before, ts_base_name(paths));
        return TS_OK;
    }
    ts_opened_files opened;
    ts_topology *topology;
    now->failure.listener = err->listener;
    ts_start_noting_files(&opened, &now->failure);
    ts_read_topology(job->comm, settings, &topology, &now->failure);
    ts_stop_noting_files(&opened, &now->failure);
    if (job->comm->rank == 0)
        ts_describe_files(&opened.paths, &now->files);
    free(opened.paths.items);
    uint64_t saved = 0, given = 0;
    if (topology && job->comm->rank == 0 && ts_topology_fingerprint(job->topology, &saved, err) == TS_OK)
        ts_topology_fingerprint(topology, &given, err);
    now->differs = saved != given;
    ts_topology_destroy(&topology);
    return err->status;
}

static ts_status refuse_other_file(const ts_job *job, const char *key, ts_error *err)
{
    return TS_REFUSE(
        err, ts_setting_origin(&job->settings, key),
        "%s names another file than in the run being continued, the system or its potential differs, and a "
        "restart cannot change the physics; " ADVICE,
        key);
}

/* The bytes come first, since another version or machine may make another system of the same ones, or none. */
static ts_status judge_files(ts_job *job, const char *replaced_key, reading *now, ts_error *err)
{
    ts_list *before = &job->sources.files;
    const bool is_read = now->failure.status == TS_OK && now->files.count > 0;
    char path[TS_PATH_BYTES];
    const bool is_edited = before->count > 0 && (ts_find_edited_file(before, &now->files, path) ||
                                                 (is_read && ts_find_edited_file(&now->files, before, path)));
    if (is_edited && now->failure.status == TS_BAD_INPUT)
        return TS_REFUSE(err, NULL, "%s is not as in the run being continued, and no longer reads (%.500s); " ADVICE,
                         path, now->failure.message);
    if (now->differs && replaced_key && (is_edited || before->count == 0))
        return refuse_other_file(job, replaced_key, err);
    if (now->differs && is_edited)
        return TS_REFUSE(err, NULL,
                         "%s has been edited since the run began, the topology or its potential differs, and a restart "
                         "cannot change the physics; " ADVICE,
                         path);
    if (now->differs && before->count == 0) {
        ts_warn(err->listener, NULL,
                "the topology or potential files give another system than the checkpoint's, which goes on; it has "
                "no stamps to tell whether they were edited");
    } else if (now->differs && job->settings.began_in_format_2) {
        ts_warn(err->listener, NULL,
                "the run keeps the system that it began with; a new run would make another of the same files, "
                "for a reason that CHANGELOG.md lists");
    } else if (is_read) {
        const ts_list replaced = *before;
        *before = now->files;
        now->files = replaced;
    }
    return TS_OK;
}

static bool are_files_unchanged(const ts_job *job)
{
    const ts_settings *settings = &job->settings;
    const ts_list *files = &job->sources.files;
    return ts_files_include(files, settings->topology) && ts_files_include(files, settings->parameters) &&
           ts_files_include(files, settings->eam) && ts_files_include(files, settings->table) &&
           ts_files_are_unchanged(files);
}

/* Refuses files that are not the run's and give another system, or none. Files that are gone are passed over, since a
 * checkpoint needs none, and unchanged ones are parsed only to tell a run of format 2 how they are read today. */
static ts_status check_same_inputs(ts_job *job, const json_t *earlier, ts_error *err)
{
    const char *key = ts_settings_replaced_file(&job->settings, earlier);
    /* The files that only a checkpoint names may be anything by now. */
    bool names_files = false;
    for (const char *const *name = TS_WORDS("system.topology", "forces.eam", "forces.table"); *name; name++)
        names_files |= ts_setting_is_given(&job->settings, *name) && !job->is_of_checkpoint;
    bool is_decided = !key && (!names_files || (!job->settings.began_in_format_2 && are_files_unchanged(job)));
    ts_comm_broadcast(job->comm, &is_decided, sizeof is_decided);
    reading now = {0};
    if (!is_decided && read_again(job, earlier, &now, err) == TS_OK && job->comm->rank == 0)
        judge_files(job, key, &now, err);
    free(now.files.items);
    return ts_agree(job->comm, err);
}

static ts_status continue_with(ts_job *job, const ts_settings *given, const json_t *earlier, ts_error *err)
{
    if (earlier)
        ts_resume_settings(&job->entries, earlier, err);
    else
        ts_out_of_memory(err, "the settings");
    TS_TRY(ts_agree(job->comm, err));
    TS_TRY(ts_check_modules_against(&job->settings, job->topology, err));
    TS_TRY(check_same_inputs(job, earlier, err));
    ts_warn_of_changed_defaults(job->comm, &job->entries, job->topology, err->listener);
    if (job->comm->rank == 0)
        ts_warn_of_net_charge(&job->settings, job->topology, err->listener);
    TS_TRY(ts_keep_start_files(job, given, earlier, err));
    return ts_job_update_trajectory_atoms(job, earlier, err);
}

ts_status ts_job_resume(ts_job *job, ts_checkpoint *checkpoint, ts_error *err)
{
    const ts_run_state *state = &checkpoint->state;
    job->topology = checkpoint->topology;
    job->sources = checkpoint->sources;
    job->stamps = state->stamps;
    job->slice = checkpoint->slice;
    job->start = (ts_start){.kind = TS_START_RESUMED,
                            .step = state->step,
                            .state = state->kept,
                            .ewald = state->ewald,
                            .atom_data = checkpoint->atom_data};
    const ts_settings given = job->settings;
    json_t *record = ts_spell_out_record(checkpoint->settings, job->topology);
    continue_with(job, &given, record, err);
    json_decref(record);
    json_decref(checkpoint->settings);
    *checkpoint = (ts_checkpoint){.state = *state};
    return ts_agree(job->comm, err);
}
