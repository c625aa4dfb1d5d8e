#include "comm/fabric.h"

#include "comm/routes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The driver shares memory in pages of this size. */
enum { SHARED_PAGE_BYTES = 2 << 20 };

static bool has_peers(const ts_fabric *fabric)
{
    return fabric->uses[TS_BY_PEER] && fabric->comm->size > 1;
}

static void name_routes(ts_fabric *fabric, ts_transport wanted)
{
    static const char *const NAMES[] = {[TS_BY_HOST] = "host", [TS_BY_CUDA_MPI] = "cuda-mpi", [TS_BY_PEER] = "peer"};
    size_t length = 0;
    for (int route = TS_BY_PEER; route >= TS_BY_HOST; route--)
        if (fabric->uses[route])
            length += (size_t)snprintf(fabric->name + length, sizeof fabric->name - length, "%s%s", length ? "+" : "",
                                       NAMES[route]);
    if (length == 0)
        snprintf(fabric->name, sizeof fabric->name, "%s",
                 NAMES[wanted == TS_TRANSPORT_PEER       ? TS_BY_PEER
                       : wanted == TS_TRANSPORT_CUDA_MPI ? TS_BY_CUDA_MPI
                                                         : TS_BY_HOST]);
}

ts_status ts_fabric_open(ts_fabric *fabric, const ts_settings *settings, ts_error *err)
{
    const ts_comm *comm = fabric->comm;
    fabric->to = calloc((size_t)comm->size, sizeof *fabric->to);
    fabric->flags = calloc((size_t)comm->local_size, sizeof *fabric->flags);
    if (!fabric->to || !fabric->flags)
        ts_out_of_memory(err, "the routes between ranks");
    TS_TRY(ts_agree(comm, err));
    TS_TRY(ts_choose_routes(fabric, settings, err));
    name_routes(fabric, settings->transport);
    return TS_OK;
}

void ts_fabric_close(ts_fabric *fabric)
{
    for (int i = 0; i < fabric->n_imports; i++)
        fabric->processor->backend->release_import(fabric->processor->device, fabric->imports[i].memory);
    /* No rank may free what another still has mapped. */
    if (fabric->uses[TS_BY_PEER])
        MPI_Barrier(fabric->comm->node);
    free(fabric->imports);
    free(fabric->flags);
    free(fabric->to);
}

static void fail_on_signal(ts_error *err)
{
    ts_fail(err, TS_FAILED, NULL, "the GPU refused to signal its peers; set parallel.transport = host");
}

ts_status ts_fabric_agree(ts_fabric *fabric, ts_error *err)
{
    if (err->status == TS_OK && ts_processor_check(fabric->processor, err) == TS_OK && fabric->has_lost_signal)
        fail_on_signal(err);
    return ts_agree(fabric->comm, err);
}

void ts_fabric_abort_if_stuck(ts_fabric *fabric)
{
    ts_error err = {0};
    const ts_comm *comm = fabric->comm;
    if (!comm->abort || (!has_peers(fabric) && !fabric->has_lost_signal))
        return;
    if (fabric->processor->backend->check(fabric->processor->device, &err) == TS_OK) {
        if (!fabric->has_lost_signal)
            return;
        fail_on_signal(&err);
    }
    comm->abort(comm->abort_context, comm->rank, err.message);
}

void ts_fabric_drain(ts_fabric *fabric)
{
    if (!has_peers(fabric))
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
    return fabric->flags[fabric->to[receiver].local_rank] + (ptrdiff_t)row * fabric->comm->local_size +
           fabric->to[sender].local_rank;
}
