/* Whether a folder does for all ranks what a run's outputs need. */
#ifndef TS_RUN_DOCTOR_FOLDER_TRIAL_H
#define TS_RUN_DOCTOR_FOLDER_TRIAL_H

#include "comm/comm.h"
#include "src/model/settings.h"

/* In the order in which they are tried. */
typedef enum {
    TS_FOLDER_CREATE,
    TS_FOLDER_SHARED,
    TS_FOLDER_WRITE,
    TS_FOLDER_RENAME,
    TS_FOLDER_READ_BACK,
    TS_FOLDER_LOCK,
    TS_FOLDER_SPACE,
    TS_FOLDER_CLEAN_UP,
    TS_FOLDER_TESTS
} ts_folder_test;

typedef struct {
    ts_folder_test failed; /* TS_FOLDER_TESTS if none did */
    ts_error problem;
    double free_bytes; /* -1 if unknown */
} ts_folder_trial;

/* Collective, with the same result on all ranks. It works in a folder of its own, which it makes in `out`, or in the
 * nearest folder above that exists, and removes again. */
void ts_try_folder(const ts_comm *comm, const char *out, double needed_bytes, ts_folder_trial *trial);

#endif
