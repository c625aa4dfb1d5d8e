/* Setting an exchange up. */
#include "comm/exchange.h"

#include <stdlib.h>

void ts_exchange_release(ts_exchange *exchange)
{
    free(exchange->side[0].messages);
    free(exchange->side[1].messages);
    free(exchange->requests);
    free(exchange->addresses);
    exchange->side[0].messages = exchange->side[1].messages = NULL;
    exchange->requests = NULL;
    exchange->addresses = NULL;
    exchange->capacity = 0;
}

void ts_exchange_reset(ts_exchange *exchange, int most)
{
    if (most > exchange->capacity) {
        ts_exchange_release(exchange);
        exchange->side[0].messages = malloc((size_t)most * sizeof(ts_message));
        exchange->side[1].messages = malloc((size_t)most * sizeof(ts_message));
        exchange->requests = malloc(4 * (size_t)most * sizeof(MPI_Request));
        exchange->addresses = calloc(4 * (size_t)most, sizeof(ts_address));
        if (exchange->side[0].messages && exchange->side[1].messages && exchange->requests && exchange->addresses)
            exchange->capacity = most;
        else
            exchange->fabric->processor->out_of_memory = true;
    }
    for (int side = 0; side < 2; side++) {
        exchange->side[side].n_messages = 0;
        exchange->side[side].bytes = 0;
    }
}

void ts_exchange_add(ts_exchange *exchange, int side, int peer, size_t bytes)
{
    ts_exchange_side *s = &exchange->side[side];
    if (bytes == 0 || exchange->capacity == 0)
        return;
    s->messages[s->n_messages++] =
        (ts_message){.peer = peer, .bytes = bytes, .route = exchange->fabric->to[peer].route};
    s->bytes += bytes;
}

static int count_route(const ts_exchange_side *s, ts_route route)
{
    int count = 0;
    for (int m = 0; m < s->n_messages; m++)
        count += s->messages[m].route == route;
    return count;
}

static void reserve_side(ts_exchange *exchange, ts_exchange_side *s)
{
    ts_processor *p = exchange->fabric->processor;
    ts_window_reserve(exchange->fabric, &s->buffer, s->bytes);
    if (!p->backend->shares_host_memory && count_route(s, TS_BY_HOST))
        ts_reserve_staging(p, &s->staging, s->bytes);
    TS_RESERVE(p, s->destinations, s->n_messages);
}

/* Each direct message tells its counterpart where it lies. `addresses` has two for each message. */
static void swap_addresses(ts_exchange *exchange, ts_address *addresses)
{
    MPI_Comm world = exchange->fabric->comm->world;
    int n = 0;
    for (int side = 0; side < 2; side++) {
        const ts_exchange_side *s = &exchange->side[side];
        const ts_window *window = s->landing ? s->landing : &s->buffer;
        size_t offset = 0;
        for (ts_message *m = s->messages; m < s->messages + s->n_messages; offset += m++->bytes, addresses += 2) {
            m->own = m->target = (char *)s->buffer.memory + offset;
            if (!ts_is_direct(m->route))
                continue;
            addresses[0] = (ts_address){window->handle, window->memory, s->landing ? 0 : offset};
            MPI_Isend(&addresses[0], sizeof *addresses, MPI_BYTE, m->peer, TS_TAGS + side, world,
                      &exchange->requests[n++]);
            MPI_Irecv(&addresses[1], sizeof *addresses, MPI_BYTE, m->peer, TS_TAGS + 1 - side, world,
                      &exchange->requests[n++]);
        }
    }
    MPI_Waitall(n, exchange->requests, MPI_STATUSES_IGNORE);
}

static void sign(ts_exchange *exchange, uint64_t word)
{
    exchange->signature = (exchange->signature ^ word) * 0x100000001b3U;
}

static void find_targets(ts_exchange *exchange, ts_exchange_side *s, const ts_address *addresses, ts_error *err)
{
    ts_destination destinations[s->n_messages + 1];
    int64_t end = 0;
    for (int i = 0; i < s->n_messages; i++) {
        ts_message *m = &s->messages[i];
        if (ts_is_direct(m->route))
            m->target = ts_fabric_reach(exchange->fabric, m->peer, &addresses[2 * i + 1]);
        if (!m->target) {
            ts_fail(err, TS_FAILED, NULL, "the GPU's memory of rank %d cannot be mapped", m->peer);
            ts_advise(err, "set parallel.transport = host");
        }
        destinations[i] = (ts_destination){m->target, end, end + (int64_t)m->bytes};
        end += (int64_t)m->bytes;
        sign(exchange, (uint64_t)m->peer + 1);
    }
    if (exchange->packs_in_place)
        ts_upload(exchange->fabric->processor, &s->destinations, destinations,
                  (size_t)s->n_messages * sizeof *destinations);
    sign(exchange, (uintptr_t)s->buffer.memory);
    sign(exchange, (uintptr_t)s->destinations);
}

void ts_exchange_reserve(ts_exchange *exchange)
{
    reserve_side(exchange, &exchange->side[0]);
    reserve_side(exchange, &exchange->side[1]);
}

void ts_exchange_link(ts_exchange *exchange, ts_error *err)
{
    ts_exchange_side *side = exchange->side;
    exchange->signature = 1;
    swap_addresses(exchange, exchange->addresses);
    find_targets(exchange, &side[0], exchange->addresses, err);
    find_targets(exchange, &side[1], exchange->addresses + 2 * (ptrdiff_t)side[0].n_messages, err);
}

bool ts_linking_can_fail(const ts_fabric *fabric)
{
    return fabric->uses[TS_BY_PEER];
}

ts_status ts_exchange_connect(ts_exchange *exchange, ts_error *err)
{
    ts_exchange_reserve(exchange);
    TS_TRY(ts_fabric_agree(exchange->fabric, err));
    ts_exchange_link(exchange, err);
    return ts_linking_can_fail(exchange->fabric) ? ts_fabric_agree(exchange->fabric, err) : TS_OK;
}

double ts_exchange_traffic(const ts_exchange *exchange)
{
    double bytes = 0;
    for (const ts_exchange_side *s = exchange->side; s < exchange->side + 2; s++)
        for (int m = 0; m < s->n_messages; m++)
            bytes += s->messages[m].route == TS_BY_COPY ? 0 : (double)s->messages[m].bytes;
    return bytes;
}

bool ts_exchange_is_queued(const ts_exchange *exchange)
{
    const ts_exchange_side *s = exchange->side;
    return !count_route(s, TS_BY_HOST) && !count_route(s, TS_BY_CUDA_MPI) && !count_route(s + 1, TS_BY_HOST) &&
           !count_route(s + 1, TS_BY_CUDA_MPI);
}

void ts_exchange_counts(ts_exchange *exchange, int n, const int *to, const int32_t *counts, const int *from,
                        int32_t *arriving)
{
    for (int i = 0; i < n; i++) {
        arriving[i] = 0;
        MPI_Irecv(&arriving[i], 1, MPI_INT32_T, from[i], exchange->tag, exchange->fabric->comm->world,
                  &exchange->requests[i]);
        MPI_Isend(&counts[i], 1, MPI_INT32_T, to[i], exchange->tag, exchange->fabric->comm->world,
                  &exchange->requests[n + i]);
    }
    MPI_Waitall(2 * n, exchange->requests, MPI_STATUSES_IGNORE);
}
