/* Trying NCCL and MPI with device buffers. Libraries change their method with a message's size, and with whether it
 * leaves the node, so the trials span both. */
#include "comm/trials.h"

#include <math.h>
#include <stdlib.h>

/* Open MPI and MPICH answer this; with any other library it is null. */
int MPIX_Query_cuda_support(void) __attribute__((weak));

enum { LONGEST_WORDS = 2 << 20 };
static const int TRIED_WORDS[] = {1, 4 << 10, 128 << 10, LONGEST_WORDS};

/* Connecting thousands of ranks takes NCCL tens of seconds. */
static const double LONGEST_TRIAL_S = 120;

typedef struct trial trial;
struct trial {
    ts_fabric *fabric;
    bool in_nodes;
    double patience_s;
    MPI_Comm comm; /* whose errors are returned */
    /* Sends the words at `out`, and receives at `in`. Either rank may be MPI_PROC_NULL. Returns null, or a cause. */
    const char *(*pass)(trial *, int words, int to, int from);
    uint32_t *out, *in, *on_host;
};

static const char *pass_by_nccl(trial *t, int words, int to, int from)
{
    const ts_processor *p = t->fabric->processor;
    const size_t bytes = (size_t)words * sizeof *t->out;
    const ts_nccl_message both[] = {{t->out, bytes, to, true}, {t->in, bytes, from, false}};
    const int first = to == MPI_PROC_NULL, end = 2 - (from == MPI_PROC_NULL);
    return p->backend->nccl->try_transfer(p->device, both + first, end - first, t->patience_s);
}

static const char *pass_by_mpi(trial *t, int words, int to, int from)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status statuses[2];
    int is_done = 0, failed = MPI_Irecv(t->in, words, MPI_UINT32_T, from, 0, t->comm, &requests[0]) ||
                              MPI_Isend(t->out, words, MPI_UINT32_T, to, 0, t->comm, &requests[1]);
    for (const double deadline = MPI_Wtime() + t->patience_s; !failed && !is_done && MPI_Wtime() < deadline;)
        failed = MPI_Testall(2, requests, &is_done, statuses);
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): requests that hang are left behind */
    return failed ? "it returned an error" : is_done ? NULL : "a message did not arrive in time";
}

static uint32_t word_of(int sender, int words, int index)
{
    return ((uint32_t)sender + 1) * 2654435761U + (uint32_t)words + (uint32_t)index;
}

static int partner(const trial *t, int shift)
{
    const ts_fabric *fabric = t->fabric;
    const int rank = (fabric->comm->rank + shift + fabric->comm->size) % fabric->comm->size;
    return fabric->to[rank].route == TS_BY_HOST && (t->in_nodes || fabric->to[rank].local_rank < 0) ? rank
                                                                                                    : MPI_PROC_NULL;
}

static const char *pass_round(trial *t, int shift, int words)
{
    ts_processor *p = t->fabric->processor;
    const int to = partner(t, shift), from = partner(t, -shift);
    for (int i = 0; i < words; i++)
        t->on_host[i] = word_of(t->fabric->comm->rank, words, i);
    ts_overwrite(p, t->out, t->on_host, (size_t)words * sizeof *t->out);
    const char *cause = to == MPI_PROC_NULL && from == MPI_PROC_NULL ? NULL : t->pass(t, words, to, from);
    if (cause || from == MPI_PROC_NULL)
        return cause;
    ts_download(p, t->on_host, t->in, (size_t)words * sizeof *t->in);
    for (int i = 0; i < words; i++)
        if (t->on_host[i] != word_of(from, words, i))
            return "a message arrived damaged";
    return NULL;
}

static ts_status agree_on(const trial *t, const char *what, const char *cause, ts_error *why)
{
    if (cause)
        ts_fail(why, TS_FAILED, NULL, "%s (rank %d: %s)", what, t->fabric->comm->rank, cause);
    return ts_agree(t->fabric->comm, why);
}

/* Each rank sends to the next, and to its like on the next node. */
static ts_status send_trials(trial *t, const char *what, ts_error *why)
{
    ts_fabric *fabric = t->fabric;
    const size_t bytes = LONGEST_WORDS * sizeof *t->out;
    double largest_node = fabric->node_size;
    ts_comm_max(fabric->comm, &largest_node, 1);
    /* Buffers of its own, since a message that was given up may still land in them. */
    t->out = NULL;
    ts_reserve(fabric->processor, &t->out, 2 * bytes);
    t->on_host = malloc(bytes);
    agree_on(t, what, t->out && t->on_host ? NULL : "out of memory", why);
    t->in = t->out ? t->out + LONGEST_WORDS : NULL;
    const int shifts[] = {1, (int)largest_node},
              n_shifts = largest_node > 1 && largest_node < fabric->comm->size ? 2 : 1;
    for (int s = 0; s < n_shifts && t->on_host; s++)
        for (size_t k = 0; k < sizeof TRIED_WORDS / sizeof *TRIED_WORDS && why->status == TS_OK; k++)
            agree_on(t, what, pass_round(t, shifts[s], TRIED_WORDS[k]), why);
    free(t->on_host);
    return why->status;
}

/* A trial gives up before the wait for it would end the job. */
static double patience_for(double timeout_s)
{
    return fmin(timeout_s / 3, LONGEST_TRIAL_S);
}

ts_status ts_try_nccl(ts_fabric *fabric, double timeout_s, ts_error *why)
{
    const ts_comm *comm = fabric->comm;
    ts_device *device = fabric->processor->device;
    const ts_nccl *nccl = fabric->processor->backend->nccl;
    trial t = {.fabric = fabric, .in_nodes = true, .patience_s = patience_for(timeout_s), .pass = pass_by_nccl};
    ts_nccl_id id;
    TS_TRY(agree_on(&t, "NCCL is not usable", comm->rank == 0 ? nccl->new_id(&id) : nccl->absence(), why));
    ts_comm_broadcast(comm, &id, sizeof id);
    const char *cause = nccl->join(device, &id, comm->rank, comm->size, t.patience_s);
    if (agree_on(&t, "NCCL cannot join the ranks, as when they share a GPU; NCCL_DEBUG=WARN tells why", cause, why) ==
        TS_OK)
        send_trials(&t, "NCCL failed its trial; NCCL_DEBUG=WARN tells why", why);
    if (why->status != TS_OK)
        nccl->leave(device);
    return why->status;
}

ts_status ts_try_cuda_mpi(ts_fabric *fabric, const ts_settings *settings, bool in_nodes, ts_error *why)
{
    trial t = {
        .fabric = fabric, .in_nodes = in_nodes, .patience_s = patience_for(settings->timeout_s), .pass = pass_by_mpi};
    if (settings->gpu_aware_mpi == TS_GPU_AWARE_NO)
        ts_fail(why, TS_FAILED, NULL, "parallel.gpu_aware_mpi = no");
    else if (settings->gpu_aware_mpi == TS_GPU_AWARE_AUTO && !(MPIX_Query_cuda_support && MPIX_Query_cuda_support()))
        ts_fail(
            why, TS_FAILED, NULL,
            "this MPI library does not take device buffers, or does not say so (parallel.gpu_aware_mpi = yes says it)");
    TS_TRY(ts_agree(fabric->comm, why));
    MPI_Comm_dup(fabric->comm->world, &t.comm);
    MPI_Comm_set_errhandler(t.comm, MPI_ERRORS_RETURN);
    send_trials(&t, "this MPI library failed its trial with device buffers", why);
    MPI_Comm_free(&t.comm);
    return why->status;
}
