/* The streams, and the order among them and the host. While a script is captured, that order goes into it. */
#include "gpu/device.cuh"

#include <stdlib.h>

static __global__ void do_nothing()
{
}

void open_streams(ts_device *device)
{
    cudaFuncAttributes compiled = {};
    succeeded(device, cudaFuncGetAttributes(&compiled, do_nothing), "starting");
    device->can_start_early = compiled.ptxVersion >= 90;
    int low = 0, high = 0;
    succeeded(device, cudaDeviceGetStreamPriorityRange(&low, &high), "starting");
    /* The mesh's chain of short kernels is the longest path, and the halo's the next. */
    const int priority[TS_STREAMS] = {low, high, (low + high) / 2};
    for (int s = 0; s < TS_STREAMS; s++)
        succeeded(device, cudaStreamCreateWithPriority(&device->stream[s], cudaStreamNonBlocking, priority[s]),
                  "starting");
}

void close_streams(ts_device *device)
{
    for (cudaStream_t stream : device->stream)
        if (stream)
            cudaStreamDestroy(stream);
    while (ts_event *event = device->events) {
        device->events = event->next;
        if (event->event)
            cudaEventDestroy(event->event);
        free(event);
    }
}

void wait_for(ts_device *device, ts_stream stream)
{
    device->waits++;
    succeeded(device, cudaStreamSynchronize(device->stream[stream]), "running kernels");
}

static ts_event *new_event(ts_device *device)
{
    ts_event *event = (ts_event *)calloc(1, sizeof *event);
    if (!event) {
        ts_out_of_memory(&device->error, "the GPU's records");
        return NULL;
    }
    event->next = device->events;
    succeeded(device, cudaEventCreateWithFlags(&event->event, cudaEventDisableTiming), "ordering streams");
    return device->events = event;
}

void record_event(ts_device *device, ts_stream stream, ts_event **event)
{
    if (!*event && !(*event = new_event(device)))
        return;
    if (device->capturing)
        script_record(device, stream, *event);
    else
        succeeded(device, cudaEventRecord((*event)->event, device->stream[stream]), "ordering streams");
}

void await_event(ts_device *device, ts_stream stream, ts_event *event)
{
    if (event && device->capturing)
        script_await(device, stream, event);
    else if (event)
        succeeded(device, cudaStreamWaitEvent(device->stream[stream], event->event), "ordering streams");
}

void follow(ts_device *device, ts_stream follower, ts_stream leader)
{
    record_event(device, leader, &device->leader_event);
    await_event(device, follower, device->leader_event);
}

/* On a GPU that has failed every event has passed, so that the ranks reach their next agreement. */
bool has_passed(ts_device *device, ts_event *event)
{
    const cudaError_t result = event ? cudaEventQuery(event->event) : cudaSuccess;
    if (result != cudaErrorNotReady)
        succeeded(device, result, "running kernels");
    else if (cudaPeekAtLastError() == cudaErrorNotReady)
        cudaGetLastError();
    return result != cudaErrorNotReady;
}

void run_host_task(ts_device *device, ts_stream stream, ts_host_task task)
{
    if (device->capturing)
        return script_task(device, stream, task);
    if (task.advance(task.context, task.variant))
        return;
    device->waits++;
    while (!task.advance(task.context, task.variant))
        continue;
}
