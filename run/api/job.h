/* What the commands that simulate have in common: from a run file to a simulation. All of these are collective. */
#ifndef TS_RUN_API_JOB_H
#define TS_RUN_API_JOB_H

#include "comm/placement.h"
#include "io/checkpoint/checkpoint.h"
#include "io/input.h"
#include "io/settings/entries.h"
#include "io/sources.h"
#include "run/cli/commands.h"

#include <jansson.h>

/* Filled in from the top down. */
typedef struct {
    const ts_comm *comm;
    const ts_options *options;
    double began_s; /* by MPI_Wtime */
    ts_entries entries;
    ts_settings settings;      /* only its plain texts, until the system or a checkpoint has been read */
    bool is_open_ended;        /* it needs no length */
    bool follows_fixed_centre; /* a stage, after one that had a thermostat or removed the centre of mass's motion */
    ts_topology *topology;
    ts_sources sources;
    ts_start_stamps stamps; /* on rank 0 */
    ts_copies copies;       /* that the slices hold */
    ts_slice *slice;
    ts_start start;
    ts_simulation *sim;
    ts_place_of_rank *places; /* on rank 0 */
} ts_job;

/* Reads the run file, or for `run` a checkpoint's settings, calls `work`, and frees whatever the job then holds. */
ts_status ts_with_job(const ts_comm *comm, const ts_options *options, ts_status (*work)(ts_job *, ts_error *),
                      ts_error *err);

/* Reads the topology and coordinates, to be left as they are. */
ts_status ts_job_read_at_rest(ts_job *job, ts_error *err);

/* Reads them for dynamics: also decides where the velocities come from, and draws a seed if none is given. */
ts_status ts_job_read_for_dynamics(ts_job *job, ts_error *err);

/* For a job taken from a checkpoint, whose settings were `earlier`: selects the trajectory's atoms if they change. */
ts_status ts_job_update_roles(ts_job *job, const json_t *earlier, ts_error *err);

/* Reads what a final .data file takes from the data file that the system comes from, unless the job has that. */
ts_status ts_job_keep_data_source(ts_job *job, ts_error *err);

ts_status ts_job_create_simulation(ts_job *job, ts_error *err);

/* The time since `since_s` on the slowest rank. */
double ts_job_seconds_since(const ts_job *job, double since_s);

#endif
