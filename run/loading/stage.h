/* A run whose coordinates are an earlier stage's checkpoint. */
#ifndef TS_RUN_LOADING_STAGE_H
#define TS_RUN_LOADING_STAGE_H

#include "run/loading/job.h"

/* Gives the job its topology, from files or from the checkpoint, the settings that go with it, and the key of its
 * noise. The coordinates are then read like any others. Collective. */
ts_status ts_begin_stage(ts_job *job, ts_error *err);

#endif
