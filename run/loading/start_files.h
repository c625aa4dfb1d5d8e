/* The files that a run reads at its start alone, and that a restart therefore cannot change. */
#ifndef TS_RUN_LOADING_START_FILES_H
#define TS_RUN_LOADING_START_FILES_H

#include "run/loading/job.h"

/* Fills the stamps of a job that starts afresh. */
void ts_stamp_start_files(ts_job *job);

/* For a job taken from a checkpoint, whose settings were `earlier`. Unless a file that is `given` is known to be the
 * one that the run used, puts the earlier name back, and warns where the user may expect it to be read. Refuses another
 * reference. Collective. */
ts_status ts_keep_start_files(ts_job *job, const ts_settings *given, const json_t *earlier, ts_error *err);

/* TS_STAMP_OF_NO_FILE for a key that has none. */
uint64_t ts_start_stamp_of(const ts_start_stamps *stamps, const char *key);

#endif
