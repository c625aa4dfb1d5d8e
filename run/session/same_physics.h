/* Whether a checkpoint, whose topology the job holds, belongs with the input files and the folder of a restart. */
#ifndef TS_RUN_SESSION_SAME_PHYSICS_H
#define TS_RUN_SESSION_SAME_PHYSICS_H

#include "io/output/folder.h"
#include "run/api/job.h"

#include <jansson.h>

/* A checkpoint from elsewhere must not be spliced onto the outputs of some other run. `kinetic_kj_mol` is that of its
 * velocities. Not collective. */
ts_status ts_check_same_run(const ts_job *job, const ts_folder *folder, const json_t *summary, double kinetic_kj_mol,
                            ts_error *err);

/* Makes the job's settings, which were `given`, those of the run that `earlier` records. Collective. */
ts_status ts_continue_settings(ts_job *job, const ts_settings *given, const json_t *earlier, ts_error *err);

#endif
