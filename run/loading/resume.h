/* A job that continues a checkpoint, with the physics that it had. */
#ifndef TS_RUN_LOADING_RESUME_H
#define TS_RUN_LOADING_RESUME_H

#include "run/loading/job.h"

/* Takes all that the checkpoint owns, even on a failure, and leaves it its `state`. Makes the job's settings those of
 * the run, and refuses input files or keys that would change its physics. Collective. */
ts_status ts_job_resume(ts_job *job, ts_checkpoint *checkpoint, ts_error *err);

#endif
