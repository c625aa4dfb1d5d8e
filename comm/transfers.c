/* Sending a side of an exchange.
 *
 * CUDA does not see that a stream waits for another rank, and may put work of two streams into one queue in any order.
 * If two ranks did so in opposite orders, each would wait for the other. So every such wait is ordered after all that
 * the rank has queued to send before it, on any stream. All ranks queue in one order, so the earliest wait always ends.
 * That also lets halo and mesh share one NCCL communicator. */
#include "comm/mpi_transfers.h"

#include <stdio.h>

static void note_sending(const ts_exchange *exchange)
{
    ts_fabric *fabric = exchange->fabric;
    if (!ts_fabric_waits_on_device(fabric))
        return;
    fabric->processor->backend->record(fabric->processor->device, exchange->stream, &fabric->sent[exchange->stream]);
    for (int other = 0; other < TS_STREAMS; other++)
        fabric->is_unordered[exchange->stream][other] = other != (int)exchange->stream;
}

static void follow_sendings(const ts_exchange *exchange)
{
    ts_fabric *fabric = exchange->fabric;
    for (int other = 0; other < TS_STREAMS; other++) {
        if (fabric->is_unordered[other][exchange->stream])
            fabric->processor->backend->await(fabric->processor->device, exchange->stream, fabric->sent[other]);
        fabric->is_unordered[other][exchange->stream] = false;
    }
}

static void fail(ts_fabric *fabric, const char *what, const char *cause)
{
    snprintf(fabric->failure, sizeof fabric->failure, "%s%s", what, cause);
    ts_fabric_abort_if_stuck(fabric);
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
    uint32_t *flags[2 * fabric->node_size];
    const int n_raised = raises ? list_flags(exchange, from, true, flags) : 0;
    const int n_awaited = awaits ? list_flags(exchange, from, false, flags + n_raised) : 0;
    if (n_awaited > 0)
        follow_sendings(exchange);
    if (n_raised + n_awaited > 0 && !fabric->processor->backend->signal(fabric->processor->device, exchange->stream,
                                                                        flags, n_raised, n_awaited, fabric->may_spin))
        fail(fabric, "the GPU refused to signal its peers", "");
}

static void queue_for_nccl(ts_fabric *fabric, ts_stream stream, const ts_nccl_message *messages, int n)
{
    const ts_processor *p = fabric->processor;
    const char *cause = p->backend->nccl->transfer(p->device, stream, messages, n);
    if (cause)
        fail(fabric, "NCCL failed: ", cause);
}

static void pass_by_nccl(const ts_exchange *exchange, int from)
{
    ts_nccl_message messages[exchange->side[0].n_messages + exchange->side[1].n_messages + 1];
    int n = 0;
    for (int side = 0; side < 2; side++) {
        const ts_exchange_side *s = &exchange->side[side];
        for (const ts_message *m = s->messages; m < s->messages + s->n_messages; m++)
            if (m->route == TS_BY_NCCL && m->load)
                messages[n++] = (ts_nccl_message){side == from ? m->target : m->own, m->room, m->peer, side == from};
    }
    if (n == 0)
        return;
    follow_sendings(exchange);
    queue_for_nccl(exchange->fabric, exchange->stream, messages, n);
}

void ts_exchange_meet_peers(ts_exchange *exchange)
{
    ts_fabric *fabric = exchange->fabric;
    ts_nccl_message messages[2 * (exchange->side[0].n_messages + exchange->side[1].n_messages) + 1];
    int n = 0;
    for (const ts_exchange_side *s = exchange->side; s < exchange->side + 2; s++)
        for (const ts_message *m = s->messages; m < s->messages + s->n_messages; m++) {
            if (m->route != TS_BY_NCCL || fabric->to[m->peer].is_met)
                continue;
            fabric->to[m->peer].is_met = true;
            messages[n++] = (ts_nccl_message){fabric->scratch, sizeof(uint32_t), m->peer, true};
            messages[n++] = (ts_nccl_message){fabric->scratch + sizeof(uint32_t), sizeof(uint32_t), m->peer, false};
        }
    if (n == 0)
        return;
    queue_for_nccl(fabric, TS_MAIN_STREAM, messages, n);
    fabric->processor->backend->wait(fabric->processor->device, TS_MAIN_STREAM);
}

static void copy_direct_messages(const ts_exchange *exchange, int from)
{
    const ts_processor *p = exchange->fabric->processor;
    const ts_exchange_side *out = &exchange->side[from];
    for (const ts_message *m = out->messages; m < out->messages + out->n_messages && !exchange->packs_in_place; m++)
        if (ts_is_direct(m->route))
            p->backend->copy(p->device, exchange->stream, m->target, m->own, m->bytes);
}

/* Then one kernel both raises the flags and waits. The stream has other work to overlap with, but none of its own. */
static bool is_among_peers(const ts_exchange *exchange)
{
    return ts_exchange_is_queued(exchange) && !exchange->fabric->uses[TS_BY_NCCL];
}

void ts_exchange_start(ts_exchange *exchange, int from)
{
    copy_direct_messages(exchange, from);
    if (is_among_peers(exchange))
        return;
    signal_peers(exchange, from, true, false);
    if (!ts_exchange_is_queued(exchange))
        ts_mpi_transfer_start(exchange, from);
    pass_by_nccl(exchange, from);
    note_sending(exchange);
}

void ts_exchange_finish(ts_exchange *exchange, int from)
{
    if (!ts_exchange_is_queued(exchange))
        ts_mpi_transfer_finish(exchange, from);
    signal_peers(exchange, from, is_among_peers(exchange), true);
    if (is_among_peers(exchange))
        note_sending(exchange);
}

void ts_exchange_send(ts_exchange *exchange, int from)
{
    ts_exchange_start(exchange, from);
    ts_exchange_finish(exchange, from);
}
