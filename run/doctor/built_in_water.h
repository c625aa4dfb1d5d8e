/* A system that needs no files: hot water under PME, with enough of it for the ranks. */
#ifndef TS_RUN_DOCTOR_BUILT_IN_WATER_H
#define TS_RUN_DOCTOR_BUILT_IN_WATER_H

#include "run/loading/job.h"

#include <stdio.h>

typedef struct {
    FILE *files[2]; /* in memory: the topology and the coordinates */
    char texts[3][64];
    const char **overrides;
} ts_built_in_water;

/* Collective. Makes a request that has no file into one for the water; its own overrides come last. The request then
 * borrows from `water`, which is released in any case. */
ts_status ts_request_water(const ts_comm *comm, ts_built_in_water *water, ts_job_request *request, ts_error *err);
void ts_release_water(ts_built_in_water *water);

#endif
