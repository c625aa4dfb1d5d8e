/* Whether a checkpoint, whose topology the job holds, belongs with the folder of a restart. */
#ifndef TS_RUN_SESSION_SAME_RUN_H
#define TS_RUN_SESSION_SAME_RUN_H

#include "io/output/folder.h"
#include "run/loading/job.h"

#include <jansson.h>

/* A checkpoint from elsewhere must not be spliced onto the outputs of some other run. `kinetic_kj_mol` is that of its
 * velocities. Not collective. */
ts_status ts_check_same_run(const ts_job *job, const ts_folder *folder, const json_t *summary, double kinetic_kj_mol,
                            ts_error *err);

#endif
