/* Files change in an order that lets --restart auto take over after a kill at any moment: first a
 * checkpoint of the start, then a summary that says "running", then the log and the trajectories, the final structure,
 * and last the final summary. */
#include "run/session/session.h"

#include "io/checkpoint/checkpoint.h"
#include "io/formats/extensions.h"
#include "io/output/final.h"
#include "io/trajectory/handover.h"
#include "run/session/describe.h"
#include "run/session/earlier_outputs.h"
#include "run/session/first_minimization.h"
#include "run/session/history.h"
#include "run/session/recorder.h"
#include "run/session/summary.h"

typedef struct {
    ts_structure final;
    ts_trajectory *trajectories[TS_TRAJECTORIES];
} outputs;

/* Releases the summary. Collective. */
static ts_status write_summary(ts_recorder *recorder, json_t *summary, ts_error *err)
{
    const ts_job *job = recorder->job;
    ts_history_gather_warnings(job->comm, &job->warnings, recorder->history);
    for (int t = 0; t < TS_TRAJECTORIES; t++)
        ts_history_note_size(recorder->history, recorder->folder, job->settings.trajectories[t].name,
                             recorder->has_started);
    json_object_update(summary, recorder->history);
    if (ts_recorder_check_folder(recorder, err) == TS_OK && job->comm->rank == 0)
        ts_folder_write_summary(recorder->folder, summary, err);
    json_decref(summary);
    return ts_agree(job->comm, err);
}

/* The user is told of the run's failure, even if noting it fails too. */
static void note_failure(ts_recorder *recorder, const ts_error *failure)
{
    json_t *summary = ts_summarise(recorder->job, "failed");
    json_object_set_new(summary, "error", ts_json_text(failure->message));
    json_object_set_new(summary, "saved_step", json_integer(recorder->saved_step));
    write_summary(recorder, summary, &(ts_error){0});
}

/* Returns the stretch that the speed is taken from, as rank 0 has timed it. Collective. */
static ts_stretch describe_times(const ts_recorder *recorder, double seconds, double ended_s, json_t *summary)
{
    const ts_job *job = recorder->job;
    const int64_t step = ts_simulation_step(job->sim);
    ts_stretch timed = ts_stopwatch_read(&recorder->watch, step, ended_s);
    ts_comm_broadcast(job->comm, &timed, sizeof timed);
    ts_describe_speed(job, timed.steps, timed.seconds, summary);
    json_object_update_new(summary, json_pack("{sI sf sI sf sf sf}", "steps", (json_int_t)(step - job->start.step),
                                              "seconds", seconds, "timed_steps", (json_int_t)timed.steps,
                                              "timed_seconds", timed.seconds, "checkpoint_seconds",
                                              recorder->first_checkpoint_seconds + recorder->watch.checkpoint_seconds,
                                              "wall_seconds", ts_job_seconds_since(job, job->began_s)));
    return timed;
}

/* From the last checkpoint, so that it is the same whether or not the run was interrupted after that. Collective. */
static ts_status write_final(const ts_recorder *recorder, ts_structure *final, ts_error *err)
{
    const ts_job *job = recorder->job;
    const ts_folder *folder = recorder->folder;
    ts_checkpoint last;
    if (ts_checkpoint_read(job->comm, folder->path[TS_CHECKPOINT], &last, err) != TS_OK)
        return err->status = TS_FAILED;
    const ts_final_files files = ts_final_files_of(&job->settings);
    for (int f = 0; f < files.count && err->status == TS_OK; f++) {
        uint64_t stamp = ts_history_final_stamp(recorder->history, files.name[f]);
        ts_final_write(final, folder, files.name[f], last.slice, last.state.step, last.state.time_ps, &stamp, err);
        ts_history_add_final(recorder->history, files.name[f], stamp);
    }
    ts_checkpoint_release(&last);
    return err->status;
}

/* --overwrite removes nothing until the new run has shown that it can run. Collective. */
static ts_status make_way(ts_job *job, const ts_session_request *request, const ts_folder *folder,
                          const ts_beginning *beginning, ts_trajectory *const *trajectories, json_t *history,
                          ts_error *err)
{
    if (request->overwrite)
        return beginning->holds_run ? ts_recorder_rehearse(job, request, err) : TS_OK;
    ts_job_begin_file_work(job);
    if (job->comm->rank == 0)
        ts_folder_shut_out_earlier_run(folder, &job->settings, err);
    TS_TRY(ts_agree(job->comm, err));
    if (beginning->goes_back)
        ts_keep_later_outputs(folder, &job->settings, &beginning->trajectories, history, err);
    TS_TRY(ts_agree(job->comm, err));
    const ts_trajectory_records earlier = ts_match_by_name(beginning->trajectories, &job->settings);
    for (int t = 0; t < TS_TRAJECTORIES; t++) {
        char part[TS_PATH_BYTES] = "";
        TS_TRY(ts_trajectory_claim(trajectories[t], &earlier.of[t], part, err));
        if (*part)
            ts_history_add_part(history, folder, part);
    }
    return ts_job_end_file_work(job, err);
}

static ts_status simulate(ts_job *job, const ts_session_request *request, const ts_folder *folder,
                          ts_beginning *beginning, ts_trajectory *const *trajectories, ts_structure *final,
                          json_t *history, ts_error *err)
{
    TS_TRY(make_way(job, request, folder, beginning, trajectories, history, err));
    ts_recorder recorder = ts_recorder_for(job, request, folder, beginning, trajectories, history);
    const ts_status saving = ts_recorder_save_start(&recorder, err);
    beginning->is_under_way = recorder.has_dropped_run;
    TS_TRY(saving);
    TS_TRY(ts_drop_overwritten_dynamics(job, request, err));
    TS_TRY(write_summary(&recorder, ts_summarise(job, "running"), err));
    if (job->comm->rank == 0)
        request->began(request->context, job, beginning->checkpoint);

    const double began_s = MPI_Wtime();
    ts_status status = ts_recorder_run(&recorder, beginning->kept_log, err);
    beginning->is_under_way |= recorder.has_started;
    const double seconds = ts_job_seconds_since(job, began_s), ended_s = MPI_Wtime();
    if (status == TS_OK && *job->settings.final) {
        ts_job_begin_file_work(job);
        write_final(&recorder, final, err);
        status = ts_job_end_file_work(job, err);
    }
    if (status != TS_OK && status != TS_STOPPED) {
        note_failure(&recorder, err);
        return status;
    }
    json_t *summary = ts_summarise(job, status == TS_OK ? "finished" : "stopped");
    json_object_set_new(summary, "startup_seconds", json_real(began_s - job->began_s));
    const ts_stretch timed = describe_times(&recorder, seconds, ended_s, summary);
    ts_error_clear(err);
    TS_TRY(write_summary(&recorder, summary, err));
    if (job->comm->rank == 0)
        request->ended(request->context, job,
                       &(ts_ending){status == TS_STOPPED ? recorder.stop_reason : NULL, seconds, timed});
    return status;
}

static ts_status prepare_outputs(const ts_job *job, const ts_folder *folder, outputs *out, ts_error *err)
{
    *out = (outputs){0};
    TS_TRY(ts_final_prepare(job->comm, &job->settings, job->topology, &job->sources.data, &job->slice->box, folder,
                            &out->final, err));
    for (int t = 0; t < TS_TRAJECTORIES; t++)
        TS_TRY(ts_trajectory_create(job->comm, &job->settings, t, job->topology, &job->start.atom_data, folder->name,
                                    &out->trajectories[t], err));
    return TS_OK;
}

static void release_outputs(outputs *out)
{
    for (int t = 0; t < TS_TRAJECTORIES; t++)
        ts_trajectory_destroy(&out->trajectories[t]);
    ts_final_release(&out->final);
}

static ts_status simulate_with_outputs(ts_job *job, const ts_session_request *request, const ts_folder *folder,
                                       ts_beginning *beginning, ts_error *err)
{
    outputs out;
    ts_status status = prepare_outputs(job, folder, &out, err);
    json_t *earlier = job->comm->rank == 0 && !request->overwrite ? ts_folder_read_summary(folder) : NULL;
    json_t *history = job->comm->rank == 0 ? ts_history_create(earlier) : NULL;
    json_decref(earlier);
    if (status == TS_OK)
        status = simulate(job, request, folder, beginning, out.trajectories, &out.final, history, err);
    json_decref(history);
    release_outputs(&out);
    return status;
}

/* What the dynamics would refuse is refused before their minimisation takes time, or an earlier run's place. */
static ts_status try_setting_up(ts_job *job, const ts_folder *folder, ts_error *err)
{
    const ts_start_kind kind = job->start.kind;
    job->start.kind = TS_START_AS_READ; /* since the atoms may still clash */
    ts_job_create_simulation(job, err);
    job->start.kind = kind;
    ts_job_destroy_simulation(job);
    TS_TRY(err->status);
    outputs out;
    const ts_status status = prepare_outputs(job, folder, &out, err);
    release_outputs(&out);
    return status;
}

static ts_session_runner run_session;

static ts_status begin(ts_job *job, const ts_session_request *request, ts_folder *folder, ts_beginning *beginning,
                       ts_error *err)
{
    TS_TRY(ts_find_beginning(job, request, folder, beginning, err));
    if (!beginning->checkpoint && job->settings.minimize_steps > 0) {
        TS_TRY(try_setting_up(job, folder, err));
        TS_TRY(ts_minimize_first(job, request, folder, run_session, err));
        beginning->holds_run = false;
    }
    return beginning->finished ? TS_OK : ts_prepare_beginning(job, request, folder, beginning, err);
}

static ts_status run_in_folder(ts_job *job, const ts_session_request *request, ts_folder *folder, ts_error *err)
{
    ts_beginning beginning;
    ts_status status = begin(job, request, folder, &beginning, err);
    if (status == TS_OK && !beginning.finished)
        status = simulate_with_outputs(job, request, folder, &beginning, err);
    else if (status == TS_OK && job->comm->rank == 0)
        request->was_finished(request->context, job, beginning.checkpoint, beginning.has_converged);
    /* A batch script should not take a job that cannot start for a simulation that has failed. */
    return status == TS_FAILED && err->is_of_resources && !beginning.is_under_way ? err->status = TS_BAD_INPUT : status;
}

/* The settings of a checkpoint that is the folder's newest may have to come from the one before. */
static ts_status open_job(const ts_comm *comm, const ts_session_request *request, const ts_folder *folder, ts_job *job,
                          ts_error *err)
{
    ts_job_request asked = request->job;
    if (ts_is_checkpoint(asked.file) && ts_folder_names_newest(request->out, asked.file))
        asked.older_checkpoint = folder->path[TS_PREVIOUS_CHECKPOINT];
    return ts_job_open(job, comm, &asked, err);
}

static ts_status run_session(const ts_comm *comm, const ts_session_request *request, double began_s, ts_error *err)
{
    ts_folder folder;
    TS_TRY(ts_folder_name(request->out, &folder, err));
    ts_job job;
    ts_status status = open_job(comm, request, &folder, &job, err);
    job.began_s = began_s;
    if (status == TS_OK)
        status = run_in_folder(&job, request, &folder, err);
    ts_lock_destroy(&folder.lock);
    ts_job_close(&job, err);
    return status;
}

ts_status ts_run_session(const ts_comm *comm, const ts_session_request *request, ts_error *err)
{
    return run_session(comm, request, MPI_Wtime(), err);
}
