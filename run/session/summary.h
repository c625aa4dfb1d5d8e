/* What summary.json says. */
#ifndef TS_RUN_SESSION_SUMMARY_H
#define TS_RUN_SESSION_SUMMARY_H

#include "run/loading/job.h"

#include <jansson.h>

/* `status` is "running", "finished", "stopped" or "failed". The speed is the caller's to add. Collective. */
json_t *ts_summarise(const ts_job *job, const char *status);

#endif
