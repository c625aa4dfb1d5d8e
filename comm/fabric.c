#include "comm/fabric.h"

#include "comm/routes.h"
#include "comm/shared_staging.h"
#include "comm/watchdog.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The driver shares memory in pages of this size. */
enum { SHARED_PAGE_BYTES = 2 << 20 };

int ts_ranks_on_gpu(const ts_comm *comm, const ts_processor *processor)
{
    if (processor->backend->shares_host_memory)
        return 1;
    char gpus[comm->local_size][160], own[sizeof *gpus] = "";
    int users = 0;
    processor->backend->describe(processor->device, own, sizeof own);
    MPI_Allgather(own, sizeof own, MPI_BYTE, gpus, sizeof own, MPI_BYTE, comm->node);
    for (int k = 0; k < comm->local_size; k++)
        users += strcmp(gpus[k], own) == 0;
    return users;
}

static bool has_peers(const ts_fabric *fabric)
{
    return fabric->uses[TS_BY_PEER] && fabric->comm->size > 1;
}

bool ts_fabric_waits_on_device(const ts_fabric *fabric)
{
    return fabric->uses[TS_BY_PEER] || fabric->uses[TS_BY_NCCL];
}

static bool others_wait_on_device(const ts_fabric *fabric)
{
    return ts_fabric_waits_on_device(fabric) && fabric->comm->size > 1;
}

void ts_fabric_streams_have_met(ts_fabric *fabric)
{
    memset(fabric->is_unordered, 0, sizeof fabric->is_unordered);
}

static void name_routes(ts_fabric *fabric, ts_transport wanted)
{
    size_t length = 0;
    for (int route = TS_BY_PEER; route >= TS_BY_HOST; route--)
        if (fabric->uses[route])
            length += (size_t)snprintf(fabric->name + length, sizeof fabric->name - length, "%s%s", length ? "+" : "",
                                       ts_route_name((ts_route)route));
    if (length == 0)
        snprintf(fabric->name, sizeof fabric->name, "%s", ts_route_name(ts_route_of(wanted)));
}

static void form_node(ts_fabric *fabric, int posed_ranks)
{
    const ts_comm *comm = fabric->comm;
    MPI_Comm_split(comm->node, posed_ranks ? comm->local_rank / posed_ranks : 0, comm->local_rank, &fabric->node);
    MPI_Comm_rank(fabric->node, &fabric->node_rank);
    MPI_Comm_size(fabric->node, &fabric->node_size);
}

ts_status ts_fabric_open(ts_fabric *fabric, const ts_settings *settings, ts_error *err)
{
    const ts_comm *comm = fabric->comm;
    form_node(fabric, settings->posed_node_ranks);
    fabric->to = calloc((size_t)comm->size, sizeof *fabric->to);
    fabric->flags = calloc((size_t)fabric->node_size, sizeof *fabric->flags);
    if (!fabric->to || !fabric->flags)
        ts_out_of_memory(err, "the routes between ranks");
    TS_TRY(ts_agree(comm, err));
    TS_TRY(ts_choose_routes(fabric, settings, err));
    name_routes(fabric, settings->transport);
    return TS_OK;
}

void ts_fabric_close(ts_fabric *fabric)
{
    if (fabric->has_joined_nccl) {
        /* Leaving cuts off what is still on its way to others. */
        fabric->processor->backend->wait(fabric->processor->device, TS_MAIN_STREAM);
        MPI_Barrier(fabric->comm->world);
        fabric->processor->backend->nccl->leave(fabric->processor->device);
    }
    for (int i = 0; i < fabric->n_imports; i++)
        fabric->processor->backend->release_import(fabric->processor->device, fabric->imports[i].memory);
    ts_release_shared_staging(fabric);
    /* No rank may free what another still has mapped. */
    if (fabric->uses[TS_BY_PEER])
        MPI_Barrier(fabric->node);
    if (fabric->node_size)
        MPI_Comm_free(&fabric->node);
    free(fabric->imports);
    free(fabric->flags);
    free(fabric->to);
}

static void fail_to_send(const ts_fabric *fabric, ts_error *err)
{
    ts_fail(err, TS_FAILED, NULL, "%s; unless another rank has failed, set parallel.transport = host", fabric->failure);
}

ts_status ts_fabric_check(ts_fabric *fabric, ts_error *err)
{
    if (err->status == TS_OK && ts_processor_check(fabric->processor, err) == TS_OK && *fabric->failure)
        fail_to_send(fabric, err);
    return err->status;
}

ts_status ts_fabric_agree(ts_fabric *fabric, ts_error *err)
{
    ts_fabric_check(fabric, err);
    return ts_agree(fabric->comm, err);
}

void ts_fabric_abort_if_stuck(ts_fabric *fabric)
{
    ts_error err = {0};
    const ts_comm *comm = fabric->comm;
    if (!comm->abort || (!others_wait_on_device(fabric) && !*fabric->failure))
        return;
    if (fabric->processor->backend->check(fabric->processor->device, &err) == TS_OK) {
        if (!*fabric->failure)
            return;
        fail_to_send(fabric, &err);
    }
    ts_abort_unless_ended(comm, err.message);
}

void ts_fabric_drain(ts_fabric *fabric)
{
    if (!others_wait_on_device(fabric))
        return;
    fabric->processor->backend->wait(fabric->processor->device, TS_MAIN_STREAM);
    ts_fabric_abort_if_stuck(fabric);
}

void ts_window_reserve(ts_fabric *fabric, ts_window *window, size_t bytes)
{
    ts_processor *p = fabric->processor;
    if (!has_peers(fabric)) {
        ts_reserve(p, &window->memory, bytes);
    } else if (!window->memory || bytes > window->bytes) {
        *window =
            (ts_window){.bytes = (bytes + (window->memory ? bytes / 2 : 0)) / SHARED_PAGE_BYTES * SHARED_PAGE_BYTES +
                                 SHARED_PAGE_BYTES};
        ts_reserve(p, &window->memory, window->bytes);
        if (window->memory && !p->backend->export_memory(p->device, window->memory, &window->handle))
            window->handle = (ts_memory_handle){{0}};
    }
}

char *ts_fabric_reach(ts_fabric *fabric, int rank, const ts_address *address)
{
    if (rank == fabric->comm->rank)
        return address->memory + address->offset;
    for (int i = 0; i < fabric->n_imports; i++)
        if (memcmp(&fabric->imports[i].handle, &address->handle, sizeof address->handle) == 0)
            return fabric->imports[i].memory + address->offset;
    void *longer = realloc(fabric->imports, ((size_t)fabric->n_imports + 1) * sizeof *fabric->imports);
    if (!longer)
        return NULL;
    fabric->imports = longer;
    char *memory = fabric->processor->backend->import_memory(fabric->processor->device, &address->handle);
    if (!memory)
        return NULL;
    fabric->imports[fabric->n_imports].handle = address->handle;
    fabric->imports[fabric->n_imports++].memory = memory;
    return memory + address->offset;
}

uint32_t *ts_fabric_flag(const ts_fabric *fabric, int receiver, int sender, int tag, int direction)
{
    const int row = 2 * tag + direction;
    return fabric->flags[fabric->to[receiver].local_rank] + (ptrdiff_t)row * fabric->node_size +
           fabric->to[sender].local_rank;
}
