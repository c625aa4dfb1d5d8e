/* Sending a side of an exchange. */
#include "comm/exchange.h"

static bool is_on_gpu(const ts_exchange *exchange)
{
    return !exchange->fabric->processor->backend->shares_host_memory;
}

static char *in_staging(const ts_exchange_side *s, const ts_message *m)
{
    return s->staging + (m->own - (char *)s->buffer.memory);
}

static void copy(const ts_exchange *exchange, void *to, const void *from, size_t bytes)
{
    const ts_processor *p = exchange->fabric->processor;
    p->backend->copy(p->device, exchange->stream, to, from, bytes);
}

/* Neighbouring messages go in one copy. */
static void staging_copy(const ts_exchange *exchange, const ts_exchange_side *s, bool outwards)
{
    for (const ts_message *m = s->messages, *end = m + s->n_messages; m < end && is_on_gpu(exchange); m++) {
        const ts_message *first = m;
        if (m->route != TS_BY_HOST)
            continue;
        while (m + 1 < end && m[1].route == TS_BY_HOST)
            m++;
        char *on_host = in_staging(s, first);
        copy(exchange, outwards ? on_host : first->own, outwards ? first->own : on_host,
             (size_t)(m->own - first->own) + m->bytes);
    }
}

static void post(ts_exchange *exchange, int from)
{
    exchange->n_requests = 0;
    for (int turn = 0; turn < 2; turn++) {
        const bool sending = turn == 1;
        const ts_exchange_side *s = &exchange->side[sending ? from : 1 - from];
        for (const ts_message *m = s->messages; m < s->messages + s->n_messages; m++) {
            if (ts_is_direct(m->route))
                continue;
            char *data = m->route == TS_BY_HOST && is_on_gpu(exchange) ? in_staging(s, m) : m->own;
            const int words = (int)(m->bytes / sizeof(uint32_t));
            MPI_Request *request = &exchange->requests[exchange->n_requests++];
            if (sending)
                MPI_Isend(data, words, MPI_UINT32_T, m->peer, exchange->tag, exchange->fabric->comm->world, request);
            else
                MPI_Irecv(data, words, MPI_UINT32_T, m->peer, exchange->tag, exchange->fabric->comm->world, request);
        }
    }
}

/* One flag for each peer, however many messages it has. Returns how many. */
static int list_flags(const ts_exchange *exchange, int from, bool outwards, uint32_t **flags)
{
    const ts_exchange_side *s = &exchange->side[outwards ? from : 1 - from];
    const int rank = exchange->fabric->comm->rank;
    int n = 0;
    for (const ts_message *m = s->messages; m < s->messages + s->n_messages; m++) {
        if (m->route != TS_BY_PEER)
            continue;
        uint32_t *flag =
            ts_fabric_flag(exchange->fabric, outwards ? m->peer : rank, outwards ? rank : m->peer, exchange->tag, from);
        int known = 0;
        while (known < n && flags[known] != flag)
            known++;
        flags[known] = flag;
        n += known == n;
    }
    return n;
}

static void signal_peers(const ts_exchange *exchange, int from, bool raises, bool awaits)
{
    ts_fabric *fabric = exchange->fabric;
    uint32_t *flags[2 * fabric->comm->local_size];
    const int n_raised = raises ? list_flags(exchange, from, true, flags) : 0;
    const int n_awaited = awaits ? list_flags(exchange, from, false, flags + n_raised) : 0;
    if (n_raised + n_awaited > 0 &&
        !fabric->processor->backend->signal(fabric->processor->device, exchange->stream, flags, n_raised, n_awaited,
                                            fabric->has_own_gpu)) {
        fabric->has_lost_signal = true;
        ts_fabric_abort_if_stuck(fabric);
    }
}

static void hand_over(ts_exchange *exchange, int from)
{
    const ts_exchange_side *out = &exchange->side[from];
    for (const ts_message *m = out->messages; m < out->messages + out->n_messages; m++)
        if (ts_is_direct(m->route) && !exchange->packs_in_place)
            copy(exchange, m->target, m->own, m->bytes);
    staging_copy(exchange, out, true);
    if (!is_on_gpu(exchange))
        post(exchange, from);
}

/* MPI knows nothing of streams, so a GPU's messages wait for the host to see them packed. */
static void pass_messages(ts_exchange *exchange, int from)
{
    const ts_processor *p = exchange->fabric->processor;
    if (ts_exchange_is_queued(exchange))
        return;
    if (is_on_gpu(exchange)) {
        p->backend->wait(p->device, exchange->stream);
        ts_fabric_abort_if_stuck(exchange->fabric);
        post(exchange, from);
    }
    MPI_Waitall(exchange->n_requests, exchange->requests, MPI_STATUSES_IGNORE);
    staging_copy(exchange, &exchange->side[1 - from], false);
}

void ts_exchange_start(ts_exchange *exchange, int from)
{
    hand_over(exchange, from);
    signal_peers(exchange, from, true, false);
}

void ts_exchange_finish(ts_exchange *exchange, int from)
{
    pass_messages(exchange, from);
    signal_peers(exchange, from, false, true);
}

void ts_exchange_send(ts_exchange *exchange, int from)
{
    if (ts_exchange_is_queued(exchange)) {
        hand_over(exchange, from);
        signal_peers(exchange, from, true, true);
    } else {
        ts_exchange_start(exchange, from);
        ts_exchange_finish(exchange, from);
    }
}
