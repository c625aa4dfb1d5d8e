/* Steps in which the host has tasks, such as passing MPI messages. Each stream's stretches of kernels between tasks and
 * events are graphs. The host plays the streams side by side, so that one that waits for a message holds up no other.
 * The GPU never waits for the host: an MPI library's own copies could be stuck behind such a wait. */
#include "gpu/device.cuh"

#include <stdlib.h>

typedef enum { STRETCH, RECORD, AWAIT, TASK } cue_kind;

typedef struct {
    cue_kind kind;
    ts_stream stream;
    cudaGraphExec_t stretch;
    cudaEvent_t event; /* a RECORD's own, since the streams reach them in any order */
    int recorded_at;   /* the RECORD of an AWAIT */
    ts_host_task task;
} cue;

struct script {
    cue *cues;
    int n_cues;
};

static void release_cue(const cue &c)
{
    if (c.stretch)
        cudaGraphExecDestroy(c.stretch);
    if (c.event)
        cudaEventDestroy(c.event);
}

static void append(ts_device *device, const cue &next)
{
    script *s = device->capturing;
    cue *longer = (cue *)realloc(s->cues, (s->n_cues + 1) * sizeof *longer);
    if (!longer) {
        ts_out_of_memory(&device->error, "the GPU's records");
        return release_cue(next);
    }
    s->cues = longer;
    s->cues[s->n_cues++] = next;
}

static void end_stretch(ts_device *device, ts_stream stream)
{
    if (const cudaGraphExec_t stretch = end_stream_capture(device, stream))
        append(device, {STRETCH, stream, stretch});
}

static void interrupt(ts_device *device, const cue &by)
{
    end_stretch(device, by.stream);
    append(device, by);
    begin_stream_capture(device, by.stream);
}

void begin_script(ts_device *device)
{
    device->capturing = (script *)calloc(1, sizeof(script));
    if (!device->capturing)
        ts_out_of_memory(&device->error, "the GPU's records");
    for (int stream = 0; device->capturing && stream < TS_STREAMS; stream++)
        begin_stream_capture(device, (ts_stream)stream);
}

void script_record(ts_device *device, ts_stream stream, ts_event *event)
{
    cue record = {RECORD, stream};
    succeeded(device, cudaEventCreateWithFlags(&record.event, cudaEventDisableTiming), "capturing steps");
    interrupt(device, record);
    event->recorded_at = device->capturing->n_cues - 1;
}

void script_await(ts_device *device, ts_stream stream, const ts_event *event)
{
    interrupt(device, {AWAIT, stream, NULL, NULL, event->recorded_at});
}

void script_task(ts_device *device, ts_stream stream, ts_host_task task)
{
    interrupt(device, {TASK, stream, NULL, NULL, 0, task});
}

script *end_script(ts_device *device)
{
    script *s = device->capturing;
    for (int stream = 0; s && stream < TS_STREAMS; stream++)
        end_stretch(device, (ts_stream)stream);
    device->capturing = NULL;
    return s;
}

/* `next` has each stream's first cue that is still to come. False if this one has to wait. */
static bool play_cue(ts_device *device, const script *s, const int *next, const cue &c)
{
    const cudaStream_t stream = device->stream[c.stream];
    switch (c.kind) {
    case STRETCH:
        succeeded(device, cudaGraphLaunch(c.stretch, stream), "launching steps");
        return true;
    case RECORD:
        succeeded(device, cudaEventRecord(c.event, stream), "ordering streams");
        return true;
    case AWAIT:
        if (c.recorded_at >= 0 && next[s->cues[c.recorded_at].stream] <= c.recorded_at)
            return false;
        if (c.recorded_at >= 0)
            succeeded(device, cudaStreamWaitEvent(stream, s->cues[c.recorded_at].event), "ordering streams");
        return true;
    default:
        return c.task.advance(c.task.context, c.task.variant);
    }
}

/* Each round plays the cues that can go, in the order in which they were captured. */
void play_script(ts_device *device, const script *s)
{
    int next[TS_STREAMS] = {}, waited_at[TS_STREAMS] = {};
    for (int left = s->n_cues; left > 0;) {
        bool is_held[TS_STREAMS] = {};
        for (int i = 0; i < s->n_cues; i++) {
            const cue &c = s->cues[i];
            if (i < next[c.stream] || is_held[c.stream])
                continue;
            if (play_cue(device, s, next, c)) {
                next[c.stream] = i + 1;
                left--;
                continue;
            }
            is_held[c.stream] = true;
            device->waits += c.kind == TASK && waited_at[c.stream] <= i;
            waited_at[c.stream] = i + 1;
        }
    }
}

void destroy_script(script *s)
{
    for (int i = 0; i < s->n_cues; i++)
        release_cue(s->cues[i]);
    free(s->cues);
    free(s);
}
