/* From a run file or a list of settings to a simulation. All of these are collective. */
#ifndef TS_RUN_LOADING_JOB_H
#define TS_RUN_LOADING_JOB_H

#include "comm/placement.h"
#include "io/checkpoint/checkpoint.h"
#include "io/input.h"
#include "io/settings/entries.h"
#include "io/sources.h"
#include "run/simulation.h"

#include <jansson.h>

/* Its texts are borrowed for as long as the job lives. */
typedef struct {
    const char *file;             /* a run file, a control file, a checkpoint, or null for the overrides alone */
    const char *const *overrides; /* "section.key=value" */
    int n_overrides;
    ts_named_files files;
    ts_device_choice device;
    const char *refuser;          /* the name of a command that cannot continue a checkpoint, or null */
    const char *older_checkpoint; /* gives the settings if the checkpoint `file` cannot; may be null */
} ts_job_request;

/* Filled in from the top down. It points into itself, so it stays where it was opened. */
typedef struct {
    const ts_comm *comm;
    ts_job_request request;
    bool is_of_checkpoint; /* the request's file is one */
    ts_listener listener;  /* passes each warning on once, to the one that the job was opened with */
    const ts_listener *outer_listener;
    ts_list warnings; /* of chars: this rank's so far, each with its terminator */
    double began_s;   /* by MPI_Wtime */
    ts_entries entries;
    ts_settings settings;      /* only its plain texts, until the system or a checkpoint has been read */
    bool follows_fixed_centre; /* a stage, after one that had a thermostat or removed the centre of mass's motion */
    ts_copies copies;          /* that the slices hold */
    ts_topology *topology;
    ts_sources sources;
    ts_start_stamps stamps; /* on rank 0 */
    ts_slice *slice;
    ts_start start;
    ts_simulation *sim;
    ts_place_of_rank *places; /* on rank 0 */
} ts_job;

/* Reads the run file, or a checkpoint's settings. It puts the job's listener into `err` until the job is closed, which
 * it must be even after a failure. */
ts_status ts_job_open(ts_job *job, const ts_comm *comm, const ts_job_request *request, ts_error *err);
void ts_job_close(ts_job *job, ts_error *err);

/* In place of reading the system: the keys that are stated, as a run file. `folder` goes before its relative paths.
 * What no system could run with is refused. The caller frees `*text`, even after a failure. Not collective. */
ts_status ts_job_print_run_file(ts_job *job, const char *folder, char **text, ts_error *err);

/* Reads the topology and coordinates, to be left as they are. */
ts_status ts_job_read_at_rest(ts_job *job, ts_error *err);

/* Reads them for dynamics: also decides where the velocities come from, and draws a seed if none is given. */
ts_status ts_job_read_for_dynamics(ts_job *job, ts_error *err);

/* For a job taken from a checkpoint, whose settings were `earlier`: selects a trajectory's atoms if they change. */
ts_status ts_job_update_trajectory_atoms(ts_job *job, const json_t *earlier, ts_error *err);

/* Reads what a final .data file takes from the data file that the system comes from, unless the job has that. */
ts_status ts_job_keep_data_source(ts_job *job, ts_error *err);

/* Between these the watchdog allows for long work on files, as it does from the opening of the job to the creation of
 * its simulation. The second agrees on a failure. */
void ts_job_begin_file_work(const ts_job *job);
ts_status ts_job_end_file_work(const ts_job *job, ts_error *err);

ts_status ts_job_create_simulation(ts_job *job, ts_error *err);
void ts_job_destroy_simulation(ts_job *job);

/* For the simulation of a job that was read at rest: puts a frame of the same atoms in the place of its own. */
ts_status ts_job_take_frame(ts_job *job, const ts_slice *slice, int64_t step, ts_error *err);

/* The time since `since_s` on the slowest rank. */
double ts_job_seconds_since(const ts_job *job, double since_s);

#endif
