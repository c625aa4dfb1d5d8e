#include "run/session/recorder.h"

#include "io/trajectory/handover.h"
#include "run/loading/save.h"
#include "run/session/earlier_outputs.h"
#include "run/session/history.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In rising order of urgency: the ranks follow the most urgent wish that any of them has. */
typedef enum { GO_ON, SAVE, SAVE_AT_ONCE, STOP_ON_TIME, STOP_ON_SIGNAL, LEAVE_FOLDER } wish;

/* No list interval is longer. */
enum { REHEARSED_STEPS = 100 };

static ts_trajectory_records records_of(ts_trajectory *const *trajectories)
{
    ts_trajectory_records records;
    for (int t = 0; t < TS_TRAJECTORIES; t++)
        records.of[t] = ts_trajectory_record_of(trajectories[t]);
    return records;
}

ts_recorder ts_recorder_for(const ts_job *job, const ts_session_request *request, const ts_folder *folder,
                            const ts_beginning *beginning, ts_trajectory *const *trajectories, json_t *history)
{
    /* A checkpoint that tells of another trajectory is written anew. */
    const ts_trajectory_records records = records_of(trajectories);
    const bool is_outdated =
        beginning->succession == TS_KEEP_AS_PREVIOUS && memcmp(&records, &beginning->trajectories, sizeof records) != 0;
    const ts_succession succession = is_outdated ? TS_DROP_NEWEST : beginning->succession;
    return (ts_recorder){.job = job,
                         .request = request,
                         .folder = folder,
                         .trajectories = trajectories,
                         .history = history,
                         .succession = succession,
                         .saved_step = succession == TS_KEEP_AS_PREVIOUS ? job->start.step : -1,
                         .saved_s = MPI_Wtime(),
                         .last_logged_step = beginning->kept_log.last_step};
}

static ts_status noted(ts_recorder *recorder, ts_status status)
{
    recorder->has_output_failed |= status != TS_OK;
    return status;
}

ts_status ts_recorder_check_folder(ts_recorder *recorder, ts_error *err)
{
    if (recorder->job->comm->rank == 0)
        ts_lock_check(recorder->folder->lock, err);
    return noted(recorder, ts_agree(recorder->job->comm, err));
}

static ts_status log_report(void *context, const ts_report *report, ts_error *err)
{
    ts_recorder *recorder = context;
    const ts_job *job = recorder->job;
    /* A row that is there only for being the last does not count, so extending the run drops it. */
    if (report->step % job->settings.energy_every == 0)
        recorder->last_logged_step = report->step;
    TS_TRY(ts_recorder_check_folder(recorder, err));
    if (job->comm->rank == 0)
        ts_energy_log_append(&recorder->log, report, err);
    return noted(recorder, ts_agree(job->comm, err));
}

static ts_status write_frame(void *context, int which, const ts_frame *frame, ts_error *err)
{
    ts_recorder *recorder = context;
    TS_TRY(ts_recorder_check_folder(recorder, err));
    return noted(recorder, ts_trajectory_append(recorder->trajectories[which], frame, err));
}

/* A kill would lose those that came after the start. Collective. */
static ts_status record_new_warnings(const ts_recorder *recorder, ts_error *err)
{
    if (ts_history_gather_warnings(recorder->job->comm, &recorder->job->warnings, recorder->history)) {
        json_t *summary = ts_folder_read_summary(recorder->folder);
        if (json_object_update(summary, recorder->history) == 0)
            ts_folder_write_summary(recorder->folder, summary, err);
        json_decref(summary);
    }
    return ts_agree(recorder->job->comm, err);
}

static ts_status write_and_install(ts_recorder *recorder, const ts_saved_moment *moment, ts_error *err)
{
    const ts_job *job = recorder->job;
    const char *path = recorder->folder->path[TS_NEW_CHECKPOINT];
    ts_job_write_checkpoint(job, moment, path, err);
    ts_error lost = {0};
    if (ts_recorder_check_folder(recorder, &lost) != TS_OK)
        return ts_fail_as(err, &lost);
    const bool drops_run = err->status == TS_OK && recorder->succession == TS_DROP_RUN && recorder->request->overwrite;
    recorder->has_dropped_run |= drops_run;
    if (job->comm->rank == 0 && drops_run && ts_remove_named_outputs(recorder->folder, &job->settings, err) == TS_OK)
        for (int t = 0; t < TS_TRAJECTORIES && err->status == TS_OK; t++)
            ts_clear_way_for_trajectory(recorder->folder->name, job->settings.trajectories[t].name, err);
    if (job->comm->rank == 0 && err->status == TS_OK)
        ts_folder_install_checkpoint(recorder->folder, recorder->succession, err);
    else if (job->comm->rank == 0)
        remove(path);
    return ts_agree(job->comm, err);
}

static ts_status save_checkpoint(void *context, const ts_snapshot *snapshot, ts_error *err)
{
    const int64_t step = snapshot->step;
    ts_recorder *recorder = context;
    const ts_job *job = recorder->job;
    const double began_s = MPI_Wtime();
    TS_TRY(ts_recorder_check_folder(recorder, err));
    /* The rows and frames that a checkpoint counts on reach the disk before it does. */
    ts_energy_log_sync(&recorder->log, err);
    TS_TRY(noted(recorder, ts_agree(job->comm, err)));
    for (int t = 0; t < TS_TRAJECTORIES; t++)
        TS_TRY(noted(recorder, ts_trajectory_sync(recorder->trajectories[t], err)));
    if (step == recorder->saved_step)
        return TS_OK;
    const ts_saved_moment moment = {snapshot, recorder->last_logged_step, records_of(recorder->trajectories)};
    TS_TRY(noted(recorder, write_and_install(recorder, &moment, err)));
    recorder->succession = TS_KEEP_AS_PREVIOUS;
    recorder->saved_step = step;
    if (step > job->start.step)
        TS_TRY(noted(recorder, record_new_warnings(recorder, err)));
    recorder->saved_s = MPI_Wtime();
    recorder->watch.checkpoint_seconds += recorder->saved_s - began_s;
    return TS_OK;
}

static wish wish_to_stop(const ts_job *job, const ts_session_request *request, double now_s)
{
    const double max_seconds = request->max_seconds;
    if (request->asks_to_stop())
        return STOP_ON_SIGNAL;
    return max_seconds > 0 && now_s - job->began_s >= max_seconds ? STOP_ON_TIME : GO_ON;
}

static wish own_wish(const ts_recorder *recorder, double now_s)
{
    const ts_job *job = recorder->job;
    const double save_seconds = job->settings.checkpoint_seconds;
    if (job->comm->rank == 0 && ts_lock_check(recorder->folder->lock, &(ts_error){0}) != TS_OK)
        return LEAVE_FOLDER;
    const wish stop = wish_to_stop(job, recorder->request, now_s);
    if (stop != GO_ON)
        return stop;
    if (recorder->request->asks_to_save())
        return job->settings.method == TS_MINIMIZE ? SAVE : SAVE_AT_ONCE;
    return save_seconds > 0 && now_s - recorder->saved_s >= save_seconds ? SAVE : GO_ON;
}

static bool wants_to_stop(void *context)
{
    return own_wish(context, MPI_Wtime()) > SAVE;
}

static void take_vote(void *context, int64_t step, bool *checkpoint_now, bool *stop_now)
{
    ts_recorder *recorder = context;
    const ts_job *job = recorder->job;
    const double now_s = MPI_Wtime();
    double vote = step < job->settings.steps ? own_wish(recorder, now_s) : GO_ON;
    ts_comm_max(job->comm, &vote, 1);
    *checkpoint_now = vote >= SAVE;
    *stop_now = vote >= SAVE_AT_ONCE;
    if (*checkpoint_now)
        recorder->request->will_save();
    if (vote >= STOP_ON_TIME)
        recorder->stop_reason = vote == STOP_ON_SIGNAL ? "a signal" : "--max-time";
    for (int t = 0; t < TS_TRAJECTORIES && vote != LEAVE_FOLDER; t++)
        ts_trajectory_poll(recorder->trajectories[t]);
    ts_stopwatch_lap(&recorder->watch, step, now_s);
    if (job->comm->rank == 0 && recorder->watch.warm_up.steps > 0)
        recorder->request->advanced(recorder->request->context, job, step, recorder->watch.latest.seconds);
}

typedef struct {
    const ts_job *job;
    const ts_session_request *request;
} rehearsal;

static bool wants_to_end_rehearsal(void *context)
{
    const rehearsal *trial = context;
    return wish_to_stop(trial->job, trial->request, MPI_Wtime()) != GO_ON;
}

static void vote_on_rehearsal(void *context, int64_t step, bool *checkpoint_now, bool *stop_now)
{
    const ts_job *job = ((const rehearsal *)context)->job;
    double vote = step > job->start.step && wants_to_end_rehearsal(context);
    ts_comm_max(job->comm, &vote, 1);
    *checkpoint_now = false;
    *stop_now = vote > 0;
}

ts_status ts_recorder_rehearse(ts_job *job, const ts_session_request *request, ts_error *err)
{
    const int64_t left = job->settings.steps - job->start.step;
    rehearsal trial = {job, request};
    const ts_observer observer = {
        .context = &trial, .poll = vote_on_rehearsal, .wants_to_stop = wants_to_end_rehearsal};
    const ts_status status = ts_simulation_run(
        job->sim, job->start.step + (left < REHEARSED_STEPS ? left : REHEARSED_STEPS), &observer, err);
    if (status == TS_OK) {
        ts_job_destroy_simulation(job);
        ts_job_create_simulation(job, err);
    }
    /* As when the user sees that --out is the wrong folder. */
    double is_stopped = status == TS_STOPPED || wants_to_end_rehearsal(&trial);
    ts_comm_max(job->comm, &is_stopped, 1);
    if (is_stopped && err->status == TS_OK)
        ts_fail(err, TS_BAD_INPUT, NULL, "stopped before the new run began");
    return err->status == TS_OK ? TS_OK : ts_advise(err, "the run in %s is left as it was", request->out);
}

ts_status ts_recorder_save_start(ts_recorder *recorder, ts_error *err)
{
    const ts_job *job = recorder->job;
    if (recorder->saved_step == job->start.step)
        return TS_OK;
    const ts_observer observer = {.context = recorder, .checkpoint = save_checkpoint};
    return ts_simulation_run(job->sim, job->start.step, &observer, err);
}

static ts_status run_to_next_stop(ts_recorder *recorder, ts_error *err)
{
    const ts_job *job = recorder->job;
    const int64_t step = ts_simulation_step(job->sim);
    ts_observer observer = {.context = recorder,
                            .report_every = job->settings.energy_every,
                            .checkpoint_every = job->settings.checkpoint_steps,
                            .skip_first_report = recorder->last_logged_step == step,
                            .report = log_report,
                            .checkpoint = save_checkpoint,
                            .frame = write_frame,
                            .poll = take_vote,
                            .wants_to_stop = wants_to_stop};
    for (int t = 0; t < TS_TRAJECTORIES; t++) {
        observer.frames[t].every = job->settings.trajectories[t].every;
        observer.frames[t].skip_first = ts_trajectory_record_of(recorder->trajectories[t]).end_step > step;
    }
    return ts_simulation_run(job->sim, job->settings.steps, &observer, err);
}

static ts_status observe_run(ts_recorder *recorder, ts_error *err)
{
    const ts_job *job = recorder->job;
    recorder->first_checkpoint_seconds = recorder->watch.checkpoint_seconds;
    recorder->watch = ts_stopwatch_start(job->start.step, MPI_Wtime());
    /* A checkpoint waits for the end of its list interval, so to save at once the run stops and goes on. */
    ts_status status = TS_STOPPED;
    while (status == TS_STOPPED && !recorder->stop_reason)
        status = run_to_next_stop(recorder, err);
    /* A restart makes its first lists in there. */
    recorder->has_started = status != TS_FAILED || ts_simulation_step(job->sim) > job->start.step;
    if (job->comm->rank == 0)
        recorder->request->halted(recorder->request->context);
    if (status == TS_FAILED && !recorder->has_output_failed)
        ts_advise(err, "the last good state, of step %" PRId64 ", is in %s", recorder->saved_step,
                  recorder->folder->path[TS_CHECKPOINT]);
    return status;
}

ts_status ts_recorder_run(ts_recorder *recorder, ts_log_extent kept, ts_error *err)
{
    const ts_job *job = recorder->job;
    const ts_comm *comm = job->comm;
    ts_job_begin_file_work(job);
    if (comm->rank == 0)
        ts_energy_log_open(recorder->folder, ts_report_form_of(&job->settings, job->topology), kept, &recorder->log,
                           err);
    for (int t = 0; t < TS_TRAJECTORIES && ts_agree(comm, err) == TS_OK; t++)
        ts_trajectory_open(recorder->trajectories[t], err);
    ts_status status = ts_job_end_file_work(job, err);
    if (status == TS_OK)
        status = observe_run(recorder, err);
    ts_error closing = {0};
    const bool has_lost_folder = ts_recorder_check_folder(recorder, &closing) != TS_OK;
    for (int t = 0; t < TS_TRAJECTORIES; t++) {
        if (has_lost_folder)
            ts_trajectory_abandon(recorder->trajectories[t]);
        ts_trajectory_close(recorder->trajectories[t], &closing);
    }
    ts_energy_log_close(&recorder->log, &closing);
    if (ts_agree(comm, &closing) == TS_OK || (status != TS_OK && status != TS_STOPPED))
        return status;
    return ts_fail_as(err, &closing);
}
