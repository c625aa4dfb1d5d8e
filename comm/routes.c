#include "comm/routes.h"

#include <stdio.h>
#include <string.h>

/* Open MPI and MPICH answer this; with any other library it is null. */
int MPIX_Query_cuda_support(void) __attribute__((weak));

enum { TEST_TAG = TS_TAGS - 1 };

static bool on_all_ranks(const ts_comm *comm, bool holds)
{
    double fails = !holds;
    ts_comm_max(comm, &fails, 1);
    return fails == 0;
}

/* Each rank sends its number round a ring, from device to device. */
static bool cuda_mpi_works(ts_fabric *fabric)
{
    const ts_comm *comm = fabric->comm;
    int32_t numbers[2] = {comm->rank, -1}, *on_device = NULL;
    ts_upload(fabric->processor, &on_device, numbers, sizeof numbers);
    if (!on_all_ranks(comm, on_device && MPIX_Query_cuda_support && MPIX_Query_cuda_support()))
        return false;
    const int before = (comm->rank + comm->size - 1) % comm->size;
    MPI_Sendrecv(on_device, 1, MPI_INT32_T, (comm->rank + 1) % comm->size, TEST_TAG, on_device + 1, 1, MPI_INT32_T,
                 before, TEST_TAG, comm->world, MPI_STATUS_IGNORE);
    ts_download(fabric->processor, numbers, on_device, sizeof numbers);
    return on_all_ranks(comm, numbers[1] == before);
}

/* After the flags, each rank of the node has a place for a test value, and the last is this rank's own. */
static ts_real *test_values(const ts_fabric *fabric, uint32_t *flags)
{
    return (ts_real *)(flags + (ptrdiff_t)2 * TS_TAGS * fabric->comm->local_size);
}

static void map_flags(ts_fabric *fabric, const int *members)
{
    const ts_comm *comm = fabric->comm;
    ts_window *own = &fabric->own_flags;
    ts_address addresses[comm->local_size];
    ts_window_reserve(fabric, own,
                      (size_t)(comm->local_size + 1) * ((size_t)2 * TS_TAGS * sizeof(uint32_t) + sizeof(ts_real)));
    const ts_address mine = {own->handle, own->memory, 0};
    MPI_Allgather(&mine, sizeof mine, MPI_BYTE, addresses, sizeof mine, MPI_BYTE, comm->node);
    for (int k = 0; k < comm->local_size; k++)
        fabric->flags[k] =
            own->memory && addresses[k].memory ? (uint32_t *)ts_fabric_reach(fabric, members[k], &addresses[k]) : NULL;
}

/* As a step does: a kernel's write, and then a flag. */
static void send_test(ts_fabric *fabric, int rank, ts_block **on_device)
{
    ts_processor *p = fabric->processor;
    const ts_comm *comm = fabric->comm;
    const ts_real value = (ts_real)comm->local_rank + 1;
    ts_real *source = test_values(fabric, fabric->own_flags.memory) + comm->local_size;
    const ts_block block = {source,
                            test_values(fabric, fabric->flags[fabric->to[rank].local_rank]) + comm->local_rank,
                            {1, 1, 1},
                            {1, 1, 1},
                            {1, 1, 1}};
    uint32_t *flag = ts_fabric_flag(fabric, rank, comm->rank, TEST_TAG, 0);
    p->backend->copy(p->device, TS_MAIN_STREAM, source, &value, sizeof value);
    ts_upload(p, on_device, &block, sizeof block);
    if (p->out_of_memory)
        return;
    p->backend->move_blocks(p->device, TS_MAIN_STREAM, &(ts_block_list){*on_device, 1, 1, false, 1});
    p->backend->signal(p->device, TS_MAIN_STREAM, &flag, 1, 0, fabric->has_own_gpu);
    p->backend->wait(p->device, TS_MAIN_STREAM);
}

/* The stream waits only for a flag that the host has seen, so the test cannot hang. */
static bool test_has_arrived(ts_fabric *fabric, int rank)
{
    ts_processor *p = fabric->processor;
    const int sender = fabric->to[rank].local_rank;
    uint32_t raised, *flag = ts_fabric_flag(fabric, fabric->comm->rank, rank, TEST_TAG, 0);
    ts_real value;
    ts_download(p, &raised, flag, sizeof raised);
    ts_download(p, &value, test_values(fabric, fabric->own_flags.memory) + sender, sizeof value);
    if (raised != 1 || value != (ts_real)sender + 1 ||
        !p->backend->signal(p->device, TS_MAIN_STREAM, &flag, 0, 1, fabric->has_own_gpu))
        return false;
    ts_download(p, &raised, flag, sizeof raised);
    return raised == 0;
}

static bool has_own_gpu(const ts_fabric *fabric)
{
    const ts_comm *comm = fabric->comm;
    char gpus[comm->local_size][160], own[sizeof *gpus] = "";
    int users = 0;
    fabric->processor->backend->describe(fabric->processor->device, own, sizeof own);
    MPI_Allgather(own, sizeof own, MPI_BYTE, gpus, sizeof own, MPI_BYTE, comm->node);
    for (int k = 0; k < comm->local_size; k++)
        users += strcmp(gpus[k], own) == 0;
    return users == 1;
}

/* Returns a rank of the node with which direct writes failed, either way, or -1. */
static int try_peers(ts_fabric *fabric, const int *members, int n)
{
    if (n < 1)
        return -1;
    int heard[n], was_heard[n], failed = -1;
    ts_block *on_device = NULL;
    fabric->uses[TS_BY_PEER] = true;
    fabric->has_own_gpu = has_own_gpu(fabric);
    map_flags(fabric, members);
    for (int k = 0; k < n; k++)
        if (fabric->flags[k])
            send_test(fabric, members[k], &on_device);
    MPI_Barrier(fabric->comm->node);
    for (int k = 0; k < n; k++)
        heard[k] = fabric->flags[k] && test_has_arrived(fabric, members[k]);
    MPI_Alltoall(heard, 1, MPI_INT, was_heard, 1, MPI_INT, fabric->comm->node);
    for (int k = 0; k < n; k++)
        if (heard[k] && was_heard[k])
            fabric->to[members[k]].route = TS_BY_PEER;
        else
            failed = members[k];
    return failed;
}

static void find_routes_in_use(ts_fabric *fabric)
{
    double uses[TS_ROUTES] = {0};
    if (!fabric->loopback)
        fabric->to[fabric->comm->rank].route = TS_BY_COPY;
    for (int rank = 0; rank < fabric->comm->size; rank++)
        uses[fabric->to[rank].route] = 1;
    ts_comm_max(fabric->comm, uses, TS_ROUTES);
    for (int route = 0; route < TS_ROUTES; route++)
        fabric->uses[route] = uses[route] > 0;
}

static ts_status refuse(const ts_settings *settings, const char *cause, ts_error *err)
{
    ts_fail(err, TS_BAD_INPUT, ts_setting_origin(settings, "parallel.transport"), "transport = %s, but %s",
            settings->transport == TS_TRANSPORT_PEER ? "peer" : "cuda-mpi", cause);
    return ts_advise(err, "use transport = auto or host");
}

/* Also lists the ranks of this node. */
static void start_with_host_routes(ts_fabric *fabric, int *members)
{
    const ts_comm *comm = fabric->comm;
    MPI_Allgather(&comm->rank, 1, MPI_INT, members, 1, MPI_INT, comm->node);
    for (int rank = 0; rank < comm->size; rank++) {
        fabric->to[rank].route = TS_BY_HOST;
        fabric->to[rank].local_rank = -1;
    }
    for (int k = 0; k < comm->local_size; k++)
        fabric->to[members[k]].local_rank = k;
}

static void replace_host_routes(ts_fabric *fabric, ts_route route)
{
    for (int rank = 0; rank < fabric->comm->size; rank++)
        if (fabric->to[rank].route == TS_BY_HOST)
            fabric->to[rank].route = route;
    find_routes_in_use(fabric);
}

ts_status ts_choose_routes(ts_fabric *fabric, const ts_settings *settings, ts_error *err)
{
    const ts_comm *comm = fabric->comm;
    const ts_transport wanted = settings->transport;
    const bool has_gpu = !fabric->processor->backend->shares_host_memory;
    const bool tries =
        has_gpu && wanted != TS_TRANSPORT_HOST && (comm->size > 1 || fabric->loopback || wanted != TS_TRANSPORT_AUTO);
    if (!has_gpu && wanted != TS_TRANSPORT_AUTO && wanted != TS_TRANSPORT_HOST)
        return refuse(settings, "the run is not on GPUs", err);
    const bool allows_peers = on_all_ranks(comm, comm->abort || comm->size == 1);
    if (wanted == TS_TRANSPORT_PEER && !allows_peers)
        return refuse(settings, "the calling program has given no way to abort if a GPU fails", err);
    int members[comm->local_size];
    start_with_host_routes(fabric, members);
    const int unreachable =
        tries && allows_peers && wanted != TS_TRANSPORT_CUDA_MPI ? try_peers(fabric, members, comm->local_size) : -1;
    find_routes_in_use(fabric);
    /* Only where it is needed, since a library may claim what its network layer cannot do, and crash. */
    if (tries && (wanted == TS_TRANSPORT_CUDA_MPI || fabric->uses[TS_BY_HOST]) && cuda_mpi_works(fabric))
        replace_host_routes(fabric, TS_BY_CUDA_MPI);
    else if (wanted == TS_TRANSPORT_CUDA_MPI)
        return refuse(settings, "this MPI library does not take device buffers", err);
    if (wanted == TS_TRANSPORT_PEER && unreachable >= 0) {
        char cause[100];
        snprintf(cause, sizeof cause, "rank %d and rank %d cannot write to each other's GPU", comm->rank, unreachable);
        refuse(settings, cause, err);
    }
    const bool peers_failed = tries && !on_all_ranks(comm, unreachable < 0);
    TS_TRY(ts_fabric_agree(fabric, err));
    if (tries && fabric->uses[TS_BY_HOST] && comm->rank == 0)
        ts_warn(err->listener, NULL,
                "messages are staged through the host, which is slower: %sthis MPI library does not "
                "take device buffers",
                peers_failed   ? "some GPUs of a node cannot write to each other, and "
                : allows_peers ? ""
                               : "the calling program has given no way to abort, and ");
    return TS_OK;
}
