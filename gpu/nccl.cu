/* NCCL, loaded at run time, so that the program builds and starts without it. Only sends and receives are used: unlike
 * its collectives, they let one rank capture a graph while another replays its own. */
#include "gpu/device.cuh"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>

/* From nccl.h. Graphs have been safe beside uncaptured calls since that version. */
enum { NCCL_BYTES = 1, OLDEST_VERSION = 21304 };

typedef struct {
    int (*version)(int *);
    int (*new_id)(ts_nccl_id *);
    int (*join)(void **comm, int ranks, ts_nccl_id, int rank);
    int (*abort)(void *comm);
    int (*start_group)(), (*end_group)();
    int (*send)(void *data, size_t count, int type, int peer, void *comm, cudaStream_t);
    int (*receive)(void *data, size_t count, int type, int peer, void *comm, cudaStream_t);
    const char *(*describe)(int result);
    const char *absence; /* null if all the above are there */
} library;

template <typename F> static bool find(void *handle, const char *name, F &call)
{
    return (call = (F)dlsym(handle, name)) != NULL;
}

static library load()
{
    library l = {};
    int version = 0;
    void *handle = dlopen("libnccl.so.2", RTLD_NOW);
    if (!handle)
        l.absence = "libnccl.so.2 cannot be loaded";
    else if (!find(handle, "ncclGetVersion", l.version) || l.version(&version) || version < OLDEST_VERSION ||
             !find(handle, "ncclGetUniqueId", l.new_id) || !find(handle, "ncclCommInitRank", l.join) ||
             !find(handle, "ncclCommAbort", l.abort) || !find(handle, "ncclGroupStart", l.start_group) ||
             !find(handle, "ncclGroupEnd", l.end_group) || !find(handle, "ncclSend", l.send) ||
             !find(handle, "ncclRecv", l.receive) || !find(handle, "ncclGetErrorString", l.describe))
        l.absence = "libnccl.so.2 is older than 2.13.4";
    return l;
}

static const library &nccl()
{
    static const library loaded = load();
    return loaded;
}

/* Clears the runtime's last error, which `check` would otherwise blame on a kernel launch. */
static const char *cause_of(int result)
{
    if (result)
        cudaGetLastError();
    return result ? nccl().describe(result) : NULL;
}

static const char *absence()
{
    return nccl().absence;
}

static const char *new_id(ts_nccl_id *id)
{
    return absence() ? absence() : cause_of(nccl().new_id(id));
}

static int queue_messages(void *comm, cudaStream_t stream, const ts_nccl_message *messages, int n)
{
    int result = nccl().start_group();
    for (const ts_nccl_message *m = messages; m < messages + n && !result; m++)
        result = (m->is_sent ? nccl().send : nccl().receive)(m->data, m->bytes, NCCL_BYTES, m->peer, comm, stream);
    const int ending = nccl().end_group();
    return result ? result : ending;
}

/* Joining, and the first message between two ranks, hang where the nodes cannot reach each other on the interface that
 * NCCL has picked. So a thread does them, which is then left behind with its record. */
struct attempt {
    int (*call)(attempt *);
    int gpu, result;
    void *comm;
    ts_nccl_id id;
    int rank, ranks;
    ts_nccl_message messages[2];
    int n_messages;
    cudaStream_t stream;
};

static void *make_attempt(void *context)
{
    attempt *a = (attempt *)context;
    cudaSetDevice(a->gpu);
    a->result = a->call(a);
    return NULL;
}

/* A communicator that a thread is stuck in cannot even be aborted. */
static const char *attempt_within(ts_device *device, const attempt &wanted, double patience_s)
{
    pthread_t thread;
    timespec deadline;
    attempt *a = (attempt *)malloc(sizeof *a);
    if (a)
        *a = wanted;
    if (!a || pthread_create(&thread, NULL, make_attempt, a) != 0) {
        free(a);
        return "its thread cannot start";
    }
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (time_t)ceil(patience_s);
    device->nccl = NULL;
    if (pthread_timedjoin_np(thread, NULL, &deadline) != 0) {
        pthread_detach(thread);
        return "the ranks did not find each other in time";
    }
    const int result = a->result;
    device->nccl = a->comm;
    free(a);
    return cause_of(result);
}

static int join_others(attempt *a)
{
    const int result = nccl().join(&a->comm, a->ranks, a->id, a->rank);
    a->comm = result ? NULL : a->comm;
    return result;
}

static const char *join(ts_device *device, const ts_nccl_id *id, int rank, int ranks, double patience_s)
{
    return attempt_within(device, {join_others, device->index, 0, NULL, *id, rank, ranks}, patience_s);
}

static int queue_attempt(attempt *a)
{
    return queue_messages(a->comm, a->stream, a->messages, a->n_messages);
}

static const char *try_transfer(ts_device *device, const ts_nccl_message *messages, int n, double patience_s)
{
    attempt wanted = {queue_attempt, device->index, 0, device->nccl};
    memcpy(wanted.messages, messages, n * sizeof *messages);
    wanted.n_messages = n;
    wanted.stream = device->stream[TS_MAIN_STREAM];
    if (const char *cause = attempt_within(device, wanted, patience_s))
        return cause;
    record_event(device, TS_MAIN_STREAM, &device->leader_event);
    for (const time_t began = time(NULL); !has_passed(device, device->leader_event); sched_yield())
        if (difftime(time(NULL), began) > patience_s)
            return "a message did not arrive in time";
    return NULL;
}

/* With NCCL_GRAPH_MIXING_SUPPORT=0, no graph with messages may be under way when others are sent. */
static void finish_graphs(ts_device *device, ts_stream stream)
{
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    succeeded(device, cudaStreamIsCapturing(device->stream[stream], &status), "ordering streams");
    if (status != cudaStreamCaptureStatusNone || !device->has_launched_graph)
        return;
    wait_for(device, TS_MAIN_STREAM);
    device->has_launched_graph = false;
}

static const char *transfer(ts_device *device, ts_stream stream, const ts_nccl_message *messages, int n)
{
    finish_graphs(device, stream);
    return cause_of(queue_messages(device->nccl, device->stream[stream], messages, n));
}

/* Aborting also ends a transfer that hangs. It waits for the graphs that hold messages to be destroyed. */
static void leave(ts_device *device)
{
    if (!device->nccl)
        return;
    forget_graphs(device);
    cause_of(nccl().abort(device->nccl));
    device->nccl = NULL;
}

const ts_nccl *nccl_calls(void)
{
    static const ts_nccl calls = {absence, new_id, join, transfer, try_transfer, leave};
    return &calls;
}
