/* A device for trials that need no atoms. They use the build's base instance, since a route carries only bytes. */
#ifndef TS_RUN_DOCTOR_TRIAL_DEVICE_H
#define TS_RUN_DOCTOR_TRIAL_DEVICE_H

#include "comm/placement.h"
#include "src/device/processor.h"

/* Collective. Opens the device that a run would take. The processor starts zeroed, and is closed in any case. */
ts_status ts_open_trial_device(const ts_comm *comm, bool on_gpu, ts_processor *processor, ts_error *err);

typedef struct {
    ts_place_of_rank *places; /* on rank 0, for the caller to free */
    int threads;
    double gpu_bytes; /* of the smallest GPU, or 0 */
} ts_device_survey;

/* Collective. Tells `sharing` of ranks that are in each other's way. */
ts_status ts_survey_devices(const ts_comm *comm, bool on_gpu, const ts_listener *sharing, ts_device_survey *survey,
                            ts_error *err);

#endif
