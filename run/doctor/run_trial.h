/* A short run on all ranks, against the same run on one. */
#ifndef TS_RUN_DOCTOR_RUN_TRIAL_H
#define TS_RUN_DOCTOR_RUN_TRIAL_H

#include "run/loading/job.h"

/* Each is a relative difference. */
typedef enum {
    TS_ENERGY_DIFFERENCE,   /* at the start, over the sizes of the terms */
    TS_FORCE_DIFFERENCE,    /* at the start, over the forces; both as root mean squares */
    TS_POSITION_DIFFERENCE, /* at the end, over the displacements; likewise */
    TS_DIFFERENCES
} ts_difference;

extern const double ts_difference_limits[TS_DIFFERENCES];

typedef struct {
    ts_error problem; /* of either run, or that they differ */
    int64_t atoms, steps;
    int domains[3];
    bool has_pme, is_compared;
    char transport[32];
    double difference[TS_DIFFERENCES];
} ts_run_trial;

/* Whether one rank can run the job's system in little time and memory. */
bool ts_suits_one_rank(const ts_job *job, bool on_gpu);

/* Collective, with the same result on all ranks. The job has been read for dynamics; its atoms are moved, and nothing
 * is written. A lone rank takes the path of many, through loopback. */
void ts_try_run(ts_job *job, bool on_gpu, bool compares, ts_run_trial *trial);

#endif
