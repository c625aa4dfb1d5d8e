#include "run/doctor/trial_device.h"

#include "gpu/backend.h"

#include <omp.h>

static const ts_backend *backend_for(bool on_gpu)
{
#ifdef TS_WITH_CUDA
    return on_gpu ? ts_gpu_backend() : &ts_cpu_backend;
#else
    return on_gpu ? NULL : &ts_cpu_backend;
#endif
}

ts_status ts_open_trial_device(const ts_comm *comm, bool on_gpu, ts_processor *processor, ts_error *err)
{
    processor->backend = backend_for(on_gpu);
    if (!processor->backend)
        return TS_REFUSE(err, NULL,
                         "no usable GPU: this program was built without CUDA; use --device cpu, or build with the CUDA "
                         "toolkit");
    processor->backend->open(comm->gpu >= 0 ? comm->gpu : comm->local_rank, &processor->device, err);
    return ts_agree(comm, err);
}

static double least_gpu_bytes(const ts_comm *comm, const ts_device *gpu)
{
    double negated = 0;
#ifdef TS_WITH_CUDA
    negated = -(double)ts_gpu_memory_bytes(gpu);
#else
    (void)gpu;
#endif
    ts_comm_max(comm, &negated, 1);
    return -negated;
}

ts_status ts_survey_devices(const ts_comm *comm, bool on_gpu, const ts_listener *sharing, ts_device_survey *survey,
                            ts_error *err)
{
    ts_processor processor = {0};
    *survey = (ts_device_survey){.threads = omp_get_max_threads()};
    if (ts_open_trial_device(comm, on_gpu, &processor, err) == TS_OK) {
        char hardware[sizeof survey->places->device] = "";
        processor.backend->describe(processor.device, hardware, sizeof hardware);
        survey->places = ts_gather_places(comm, hardware);
        survey->gpu_bytes = on_gpu ? least_gpu_bytes(comm, processor.device) : 0;
        ts_warn_of_sharing(comm, on_gpu ? hardware : NULL, survey->threads, sharing);
    }
    ts_processor_close(&processor);
    return err->status;
}
