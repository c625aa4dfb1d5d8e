#include "run/session/restart.h"

#include "io/checkpoint/checkpoint.h"
#include "io/formats/extensions.h"
#include "io/output/final.h"
#include "io/output/shared_file.h"
#include "io/settings/record.h"
#include "io/settings/restart_settings.h"
#include "run/loading/resume.h"
#include "run/loading/start_files.h"
#include "run/session/same_run.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* What rank 0 finds in the folder. */
typedef struct {
    bool exists, holds_run, has_newest, has_previous;
} survey;

static ts_status lock_and_survey(const ts_comm *comm, ts_folder *folder, bool create, survey *found, ts_error *err)
{
    *found = (survey){0};
    if (comm->rank == 0)
        ts_forget_cached(folder->path[TS_SUMMARY]);
    if (comm->rank == 0 && create)
        ts_folder_create(folder, err);
    if (comm->rank == 0 && err->status == TS_OK && access(folder->name, F_OK) == 0 &&
        ts_lock_create(folder->name, &folder->lock, err) == TS_OK)
        *found = (survey){true, ts_folder_holds_run(folder), ts_folder_has(folder, TS_CHECKPOINT),
                          ts_folder_has(folder, TS_PREVIOUS_CHECKPOINT)};
    ts_comm_broadcast(comm, found, sizeof *found);
    return ts_agree(comm, err);
}

static ts_status refuse_occupied(const ts_folder *folder, ts_error *err)
{
    const ts_origin origin = ts_origin_at(folder->name, 0);
    ts_fail(err, TS_BAD_INPUT, &origin, "the folder holds a run");
    return ts_advise(err,
                     "continue it with --restart auto, give a new stage another --out, or replace it with --overwrite");
}

static ts_status read_newest_whole(const ts_comm *comm, const ts_folder *folder, survey found, const char **path,
                                   ts_checkpoint *checkpoint, ts_error *err)
{
    static const char remedy[] = "name another checkpoint with --restart FILE, or start again with --overwrite";
    const ts_origin origin = ts_origin_at(folder->name, 0);
    if (!found.has_newest && !found.has_previous)
        return ts_fail(err, TS_BAD_INPUT, &origin, "the folder holds outputs but no checkpoint; %s", remedy);

    *path = folder->path[TS_CHECKPOINT];
    ts_error newest = {0};
    if (ts_checkpoint_read(comm, *path, checkpoint, &newest) == TS_OK)
        return TS_OK;
    ts_fail_as(err, &newest);
    if (found.has_newest && !checkpoint->damaged)
        return err->status;
    if (!found.has_previous)
        return ts_advise(err, "%s", remedy);

    *path = folder->path[TS_PREVIOUS_CHECKPOINT];
    ts_error_clear(err);
    if (ts_checkpoint_read(comm, *path, checkpoint, err) != TS_OK)
        return checkpoint->damaged ? ts_advise(err, "nor is checkpoint.h5 whole; %s", remedy) : err->status;
    if (comm->rank == 0)
        ts_warn(err->listener, NULL, "%s; falling back to %s",
                found.has_newest ? newest.message : "checkpoint.h5 is missing", *path);
    return TS_OK;
}

static ts_succession succession_from(const ts_folder *folder, const char *checkpoint)
{
    if (ts_folder_file_is(folder, TS_CHECKPOINT, checkpoint))
        return TS_KEEP_AS_PREVIOUS;
    return ts_folder_file_is(folder, TS_PREVIOUS_CHECKPOINT, checkpoint) ? TS_DROP_NEWEST : TS_DROP_CHECKPOINTS;
}

/* The summary is the last thing that a run writes, so it alone shows that the other outputs are complete. */
static bool says_finished(const json_t *summary, int64_t step)
{
    const char *status = json_string_value(json_object_get(summary, "status"));
    return status && strcmp(status, "finished") == 0 && json_integer_value(json_object_get(summary, "step")) == step;
}

static bool says_converged(const json_t *summary)
{
    return json_is_true(json_object_get(summary, "has_converged"));
}

/* Outputs past the newest checkpoint are what a kill leaves, even one in the midst of replacing it. The summary and the
 * previous checkpoint show whether the user has put an older file in its place. */
static bool goes_back(const ts_folder *folder, ts_succession succession, const json_t *summary, int64_t step)
{
    const char *status = json_string_value(json_object_get(summary, "status"));
    const char *saved = status && strcmp(status, "failed") == 0 ? "saved_step" : "step";
    if (status ? json_integer_value(json_object_get(summary, saved)) > step : ts_folder_has(folder, TS_ENERGY_LOG))
        return true;
    if (succession == TS_KEEP_AS_PREVIOUS)
        return ts_checkpoint_step(folder->path[TS_PREVIOUS_CHECKPOINT]) >= step;
    if (succession == TS_DROP_NEWEST)
        return ts_folder_has(folder, TS_CHECKPOINT) || !ts_folder_has(folder, TS_NEW_CHECKPOINT);
    return ts_folder_holds_run(folder);
}

/* Collective. */
static double kinetic_energy(const ts_job *job)
{
    double sum = 0;
    for (int64_t i = 0; i < job->slice->count; i++) {
        const double *v = &job->slice->velocity_nm_ps[3 * i];
        sum += ts_topology_atom(job->topology, job->slice->first_id + i)->mass_amu *
               (v[0] * v[0] + v[1] * v[1] + v[2] * v[2]) / 2;
    }
    ts_comm_sum(job->comm, &sum, 1);
    return sum;
}

/* On rank 0. */
static ts_status examine_outputs(const ts_job *job, const ts_folder *folder, const ts_checkpoint *checkpoint,
                                 double kinetic_kj_mol, ts_beginning *beginning, ts_error *err)
{
    const ts_run_state *state = &checkpoint->state;
    beginning->succession = succession_from(folder, beginning->checkpoint);
    json_t *summary = ts_folder_read_summary(folder);
    if (beginning->succession == TS_DROP_CHECKPOINTS)
        ts_check_same_run(job, folder, summary, kinetic_kj_mol, err);
    beginning->goes_back = goes_back(folder, beginning->succession, summary, state->step);
    beginning->has_converged = says_converged(summary) && says_finished(summary, state->step);
    beginning->finished = beginning->has_converged || state->step > job->settings.steps ||
                          (state->step == job->settings.steps && says_finished(summary, state->step));
    json_decref(summary);
    if (err->status != TS_OK || beginning->finished)
        return err->status;

    beginning->trajectories = state->trajectories;
    for (int t = 0; t < TS_TRAJECTORIES && !ts_folder_holds_run(folder); t++)
        beginning->trajectories.of[t] = (ts_trajectory_record){.end_step = state->trajectories.of[t].end_step};
    const char *log = folder->path[TS_ENERGY_LOG];
    TS_TRY(ts_energy_log_measure(log, ts_report_form_of(&job->settings, job->topology), state->last_logged_step,
                                 &beginning->kept_log, err));
    if (beginning->kept_log.last_step != state->last_logged_step && ts_folder_holds_run(folder))
        ts_warn(err->listener, NULL,
                "%s is absent or too short: it should reach step %" PRId64 ", and the missing rows will stay missing",
                log, state->last_logged_step);
    return TS_OK;
}

/* Status 0 would tell a script that the run's final structure is there. */
static ts_status refuse_overshoot(const ts_job *job, int64_t asked_steps, ts_error *err)
{
    const ts_settings *settings = &job->settings;
    const char *key = ts_key_of_length(settings);
    return TS_REFUSE(err, ts_setting_origin(settings, key),
                     "%s ends the run at step %" PRId64 ", but it was stopped at step %" PRId64 " of %" PRId64
                     "; ask for one of those two, or any between",
                     key, settings->steps, job->start.step, asked_steps);
}

static ts_status resume(ts_job *job, const ts_session_request *request, const ts_folder *folder,
                        ts_checkpoint *checkpoint, ts_beginning *beginning, ts_error *err)
{
    const ts_settings given = job->settings;
    const int64_t asked_steps = ts_recorded_steps(checkpoint->settings);
    if (ts_job_resume(job, checkpoint, err) == TS_OK && job->settings.method == TS_DYNAMICS &&
        job->settings.steps < job->start.step && job->start.step < asked_steps)
        return refuse_overshoot(job, asked_steps, err);
    if (err->status == TS_OK && !request->overwrite) {
        const double kinetic_kj_mol = kinetic_energy(job);
        if (job->comm->rank == 0)
            examine_outputs(job, folder, checkpoint, kinetic_kj_mol, beginning, err);
    }
    beginning->finished |= job->start.step > job->settings.steps;
    if (err->status == TS_OK && job->comm->rank == 0 && !beginning->finished)
        ts_final_spare_inputs(&given, folder, err);
    ts_comm_broadcast(job->comm, &beginning->finished, sizeof beginning->finished);
    ts_comm_broadcast(job->comm, &beginning->succession, sizeof beginning->succession);
    ts_comm_broadcast(job->comm, &beginning->trajectories, sizeof beginning->trajectories);
    ts_comm_broadcast(job->comm, &beginning->kept_log, sizeof beginning->kept_log);
    return ts_agree(job->comm, err);
}

/* A checkpoint, "auto", or null. A checkpoint that is run alone is where the run begins, unless the folder holds more
 * of it. Taking a run back to a checkpoint from elsewhere would discard outputs, so that needs --restart. */
static const char *choose_restart(const ts_session_request *request, const ts_folder *folder, survey found)
{
    const char *file = request->job.file;
    const bool is_auto = request->restart && strcmp(request->restart, "auto") == 0;
    if (!ts_is_checkpoint(file) || (request->restart && !is_auto))
        return request->restart;
    if (!found.holds_run || request->overwrite)
        return file;
    if (is_auto || ts_folder_names_newest(folder->name, file))
        return "auto";
    return ts_folder_file_is(folder, TS_PREVIOUS_CHECKPOINT, file) ? file : NULL;
}

static ts_status check_not_replaced(const ts_job *job, const ts_folder *folder, const char *key, const char *path,
                                    ts_error *err)
{
    for (ts_folder_file file = 0; job->comm->rank == 0 && file < TS_RUN_FILES; file++)
        if (ts_folder_file_is(folder, file, path)) {
            ts_fail(err, TS_BAD_INPUT, ts_setting_origin(&job->settings, key),
                    "the run would replace %s, which it reads as %s", path, key);
            ts_advise(err, "choose another --out");
        }
    return ts_agree(job->comm, err);
}

static ts_status start_afresh(ts_job *job, const ts_folder *folder, ts_error *err)
{
    TS_TRY(check_not_replaced(job, folder, "system.coordinates", job->settings.coordinates, err));
    for (const ts_key *key = job->settings.keys; key < job->settings.keys + job->settings.n_keys; key++)
        if (ts_module_path(&job->settings, key))
            TS_TRY(check_not_replaced(job, folder, key->name, ts_module_path(&job->settings, key), err));
    TS_TRY(ts_job_read_for_dynamics(job, err));
    ts_stamp_start_files(job);
    return ts_job_keep_data_source(job, err);
}

static ts_status load(ts_job *job, const ts_session_request *request, const ts_folder *folder, survey found,
                      ts_beginning *beginning, ts_error *err)
{
    const char *restart = choose_restart(request, folder, found);
    ts_checkpoint checkpoint = {0};
    if (restart && strcmp(restart, "auto") != 0) {
        beginning->checkpoint = restart;
        TS_TRY(ts_checkpoint_read(job->comm, restart, &checkpoint, err));
    } else if (!found.holds_run || request->overwrite) {
        return start_afresh(job, folder, err);
    } else if (restart) {
        TS_TRY(read_newest_whole(job->comm, folder, found, &beginning->checkpoint, &checkpoint, err));
    } else {
        return refuse_occupied(folder, err);
    }
    TS_TRY(resume(job, request, folder, &checkpoint, beginning, err));
    if (beginning->finished || !ts_has_extension(job->settings.final, ".data") ||
        ts_job_keep_data_source(job, err) != TS_BAD_INPUT)
        return err->status;
    return ts_advise(err, "this checkpoint lacks that file's types and bonds, which output.final needs");
}

ts_status ts_find_beginning(ts_job *job, const ts_session_request *request, ts_folder *folder, ts_beginning *beginning,
                            ts_error *err)
{
    *beginning = (ts_beginning){.succession = TS_DROP_RUN, .kept_log.last_step = -1};
    survey found;
    TS_TRY(lock_and_survey(job->comm, folder, false, &found, err));
    beginning->holds_run = found.holds_run;
    beginning->has_folder = found.exists;
    return load(job, request, folder, found, beginning, err);
}

ts_status ts_prepare_beginning(ts_job *job, const ts_session_request *request, ts_folder *folder,
                               ts_beginning *beginning, ts_error *err)
{
    TS_TRY(ts_job_create_simulation(job, err));
    if (beginning->has_folder)
        return TS_OK;
    survey found;
    /* Only good input earns a folder. Another run may have made it in the meantime. */
    ts_job_begin_file_work(job);
    lock_and_survey(job->comm, folder, true, &found, err);
    TS_TRY(ts_job_end_file_work(job, err));
    beginning->holds_run = found.holds_run;
    return found.holds_run && !request->overwrite ? refuse_occupied(folder, err) : TS_OK;
}
