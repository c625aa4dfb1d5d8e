/* Trying direct writes between the GPUs of a node. */
#include "comm/trials.h"

enum { TEST_TAG = TS_TAGS - 1 };

/* After the flags, each rank of the node has a place for a test value, and the last is this rank's own. */
static ts_real *test_values(const ts_fabric *fabric, uint32_t *flags)
{
    return (ts_real *)(flags + (ptrdiff_t)2 * TS_TAGS * fabric->node_size);
}

static void map_flags(ts_fabric *fabric, const int *members)
{
    ts_window *own = &fabric->own_flags;
    ts_address addresses[fabric->node_size];
    ts_window_reserve(fabric, own,
                      (size_t)(fabric->node_size + 1) * ((size_t)2 * TS_TAGS * sizeof(uint32_t) + sizeof(ts_real)));
    const ts_address mine = {own->handle, own->memory, 0};
    MPI_Allgather(&mine, sizeof mine, MPI_BYTE, addresses, sizeof mine, MPI_BYTE, fabric->node);
    for (int k = 0; k < fabric->node_size; k++)
        fabric->flags[k] =
            own->memory && addresses[k].memory ? (uint32_t *)ts_fabric_reach(fabric, members[k], &addresses[k]) : NULL;
}

/* As a step does: a kernel's write, and then a flag. */
static void send_test(ts_fabric *fabric, int rank, ts_block **on_device)
{
    ts_processor *p = fabric->processor;
    const ts_comm *comm = fabric->comm;
    const ts_real value = (ts_real)fabric->node_rank + 1;
    ts_real *source = test_values(fabric, fabric->own_flags.memory) + fabric->node_size;
    const ts_block block = {
        source,    test_values(fabric, fabric->flags[fabric->to[rank].local_rank]) + fabric->node_rank,
        {1, 1, 1}, {1, 1, 1},
        {1, 1, 1}, 0};
    uint32_t *flag = ts_fabric_flag(fabric, rank, comm->rank, TEST_TAG, 0);
    p->backend->copy(p->device, TS_MAIN_STREAM, source, &value, sizeof value);
    ts_upload(p, on_device, &block, sizeof block);
    if (p->out_of_memory)
        return;
    p->backend->move_blocks(p->device, TS_MAIN_STREAM, &(ts_block_list){*on_device, 1, 1, false, 1});
    p->backend->signal(p->device, TS_MAIN_STREAM, &flag, 1, 0, fabric->may_spin);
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
        !p->backend->signal(p->device, TS_MAIN_STREAM, &flag, 0, 1, fabric->may_spin))
        return false;
    ts_download(p, &raised, flag, sizeof raised);
    return raised == 0;
}

int ts_try_peers(ts_fabric *fabric, const int *members)
{
    const ts_processor *p = fabric->processor;
    const int n = fabric->node_size;
    if (n < 1)
        return -1;
    int heard[n], was_heard[n], failed = -1;
    ts_block *on_device = NULL;
    fabric->uses[TS_BY_PEER] = true;
    fabric->may_spin = ts_ranks_on_gpu(fabric->comm, p) == 1 || p->backend->runs_processes_at_once(p->device);
    map_flags(fabric, members);
    for (int k = 0; k < n; k++)
        if (fabric->flags[k])
            send_test(fabric, members[k], &on_device);
    MPI_Barrier(fabric->node);
    for (int k = 0; k < n; k++)
        heard[k] = fabric->flags[k] && test_has_arrived(fabric, members[k]);
    MPI_Alltoall(heard, 1, MPI_INT, was_heard, 1, MPI_INT, fabric->node);
    for (int k = 0; k < n; k++)
        if (heard[k] && was_heard[k])
            fabric->to[members[k]].route = TS_BY_PEER;
        else
            failed = members[k];
    return failed;
}
