/* The job that a command line asks for. */
#ifndef TS_RUN_CLI_COMMAND_JOB_H
#define TS_RUN_CLI_COMMAND_JOB_H

#include "run/cli/commands.h"
#include "run/loading/job.h"

ts_job_request ts_request_of(const ts_options *options);

/* Opens the job, calls `work`, and closes it. Collective. */
ts_status ts_with_job(const ts_comm *comm, const ts_options *options,
                      ts_status (*work)(ts_job *, const ts_options *, ts_error *), ts_error *err);

#endif
