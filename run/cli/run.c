/* `tessera run`. Files change in an order that lets --restart auto take over after a kill at any moment: first a
 * checkpoint of the start, then a summary that says "running", then the log and the trajectory, the final structure,
 * and last the final summary. */
#include "io/checkpoint/checkpoint.h"
#include "io/output/final.h"
#include "io/settings/reconcile.h"
#include "run/cli/describe.h"
#include "run/cli/signals.h"
#include "run/session/earlier_outputs.h"
#include "run/session/history.h"
#include "run/session/recorder.h"
#include "run/session/summary.h"

#include <inttypes.h>
#include <string.h>

/* Releases the summary. Collective. */
static ts_status write_summary(ts_recorder *recorder, json_t *summary, ts_error *err)
{
    const ts_job *job = recorder->job;
    ts_history_gather_warnings(job->comm, recorder->history);
    ts_history_note_size(recorder->history, recorder->folder, job->settings.trajectory, recorder->has_started);
    json_object_update(summary, recorder->history);
    if (ts_recorder_check_folder(recorder, err) == TS_OK && job->comm->rank == 0)
        ts_folder_write_summary(recorder->folder, summary, err);
    json_decref(summary);
    return ts_agree(job->comm, err);
}

static void announce(const ts_job *job, const ts_beginning *beginning)
{
    const ts_settings *settings = &job->settings;
    const ts_unit_system in_fs_or_tau = settings->units == TS_UNITS_LJ ? TS_UNITS_LJ : TS_UNITS_REAL;
    ts_print_plan(job);
    if (settings->method == TS_MINIMIZE)
        printf("steps    %" PRId64 " to at most %" PRId64 "\n", job->start.step, settings->steps);
    else
        printf("steps    %" PRId64 " to %" PRId64 " of %g %s, seed %" PRId64 "\n", job->start.step, settings->steps,
               ts_in_units(in_fs_or_tau, TS_TIME, settings->timestep_ps), ts_unit_name(in_fs_or_tau, TS_TIME),
               settings->seed);
    if (beginning->checkpoint)
        printf("restart  from %s\n", beginning->checkpoint);
    fflush(stdout);
}

static void print_ending(const ts_recorder *recorder, ts_status status, double seconds, ts_stretch timed)
{
    const ts_job *job = recorder->job;
    const ts_plan plan = ts_simulation_plan(job->sim);
    const int64_t step = ts_simulation_step(job->sim), steps = step - job->start.step;
    const bool minimises = job->settings.method == TS_MINIMIZE;
    if (status == TS_STOPPED) {
        printf("stopped by %s at step %" PRId64 "; continue with --restart auto\n", recorder->stop_reason, step);
    } else if (minimises) {
        printf("%s at step %" PRId64 ": ", plan.has_converged ? "converged" : "finished without converging", step);
        ts_print_largest_force(&job->settings, plan.largest_force_kj_mol_nm);
        putchar('\n');
    } else {
        printf("finished at step %" PRId64 "\n", step);
    }
    if (steps == 0)
        return;
    printf("%" PRId64 " steps in %.1f s%s", steps, seconds, minimises ? "" : ", ");
    if (!minimises)
        ts_print_pace(&job->settings, timed.seconds / (double)timed.steps);
    putchar('\n');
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
    uint64_t stamp = ts_history_final_stamp(recorder->history, job->settings.final);
    ts_final_write(final, folder, last.slice, last.state.step, last.state.time_ps, &stamp, err);
    ts_history_add_final(recorder->history, job->settings.final, stamp);
    ts_checkpoint_release(&last);
    return err->status;
}

/* --overwrite removes nothing until the new run has shown that it can run. Collective. */
static ts_status make_way(ts_job *job, const ts_folder *folder, const ts_beginning *beginning,
                          ts_trajectory *trajectory, json_t *history, ts_error *err)
{
    if (job->options->overwrite)
        return beginning->holds_run ? ts_recorder_rehearse(job, err) : TS_OK;
    if (beginning->goes_back)
        ts_keep_later_outputs(folder, &job->settings, &beginning->trajectory, history, err);
    TS_TRY(ts_agree(job->comm, err));
    char part[TS_PATH_BYTES] = "";
    TS_TRY(ts_trajectory_claim(trajectory, &beginning->trajectory, part, err));
    if (*part)
        ts_history_add_part(history, folder, part);
    return TS_OK;
}

static ts_status simulate(ts_job *job, const ts_folder *folder, ts_beginning *beginning, ts_trajectory *trajectory,
                          ts_structure *final, json_t *history, ts_error *err)
{
    TS_TRY(make_way(job, folder, beginning, trajectory, history, err));
    ts_recorder recorder = ts_recorder_for(job, folder, beginning, trajectory, history);
    const ts_status saving = ts_recorder_save_start(&recorder, err);
    beginning->is_under_way = recorder.has_dropped_run;
    TS_TRY(saving);
    TS_TRY(write_summary(&recorder, ts_summarise(job, "running"), err));
    if (job->comm->rank == 0)
        announce(job, beginning);

    const double began_s = MPI_Wtime();
    ts_status status = ts_recorder_run(&recorder, beginning->kept_log, err);
    beginning->is_under_way |= recorder.has_started;
    const double seconds = ts_job_seconds_since(job, began_s), ended_s = MPI_Wtime();
    if (status == TS_OK && *job->settings.final)
        status = write_final(&recorder, final, err);
    if (status != TS_OK && status != TS_STOPPED) {
        note_failure(&recorder, err);
        return status;
    }
    json_t *summary = ts_summarise(job, status == TS_OK ? "finished" : "stopped");
    json_object_set_new(summary, "startup_seconds", json_real(began_s - job->began_s));
    const ts_stretch timed = describe_times(&recorder, seconds, ended_s, summary);
    *err = (ts_error){0};
    TS_TRY(write_summary(&recorder, summary, err));
    if (job->comm->rank == 0)
        print_ending(&recorder, status, seconds, timed);
    return status;
}

static ts_status simulate_with_outputs(ts_job *job, const ts_folder *folder, ts_beginning *beginning, ts_error *err)
{
    ts_structure final;
    ts_trajectory *trajectory = NULL;
    ts_status status = ts_final_prepare(job->comm, &job->settings, job->topology, &job->sources.data, &job->slice->box,
                                        folder, &final, err);
    if (status == TS_OK)
        status = ts_trajectory_create(job->comm, &job->settings, job->topology, job->start.roles.marks, folder->name,
                                      &trajectory, err);
    json_t *earlier = job->comm->rank == 0 && !job->options->overwrite ? ts_folder_read_summary(folder) : NULL;
    json_t *history = job->comm->rank == 0 ? ts_history_create(earlier) : NULL;
    json_decref(earlier);
    if (status == TS_OK)
        status = simulate(job, folder, beginning, trajectory, &final, history, err);
    json_decref(history);
    ts_trajectory_destroy(&trajectory);
    ts_final_release(&final);
    return status;
}

static const char *way_onward(const ts_job *job, const ts_beginning *beginning)
{
    if (beginning->has_converged)
        return "it has converged, so go further in a new stage";
    if (ts_ramped_key(&job->settings))
        return "its ramp has ended, so go further in a new stage";
    return ts_setting_is_given(&job->settings, "dynamics.time") ? "raise dynamics.time to go further"
                                                                : "raise dynamics.steps to go further";
}

static ts_status run_in_folder(ts_job *job, ts_folder *folder, ts_error *err)
{
    ts_beginning beginning;
    ts_status status = ts_find_beginning(job, folder, &beginning, err);
    if (status == TS_OK && !beginning.finished)
        status = simulate_with_outputs(job, folder, &beginning, err);
    else if (status == TS_OK && job->comm->rank == 0)
        printf("already finished: %s is at step %" PRId64 "; %s\n", beginning.checkpoint, job->start.step,
               way_onward(job, &beginning));
    /* A batch script should not take a job that cannot start for a simulation that has failed. */
    return status == TS_FAILED && err->is_of_resources && !beginning.is_under_way ? err->status = TS_BAD_INPUT : status;
}

static ts_status run(ts_job *job, ts_error *err)
{
    ts_folder folder;
    TS_TRY(ts_folder_name(job->options->out, &folder, err));
    const ts_status status = run_in_folder(job, &folder, err);
    ts_lock_destroy(&folder.lock);
    return status;
}

ts_status ts_command_run(const ts_comm *comm, const ts_options *options, ts_error *err)
{
    ts_catch_signals();
    ts_keep_warnings();
    return ts_with_job(comm, options, run, err);
}
