/* MPI knows nothing of streams, so on a GPU its calls are tasks of the host. The receives are posted while the kernels
 * before are still running. Long messages that are staged go in pieces, so that the copy from the GPU, the network and
 * the copy to the GPU work at the same time. */
#include "comm/mpi_transfers.h"

#include <stdlib.h>

enum { PIECE_BYTES = 512 << 10, MOST_PIECES_A_MESSAGE = 16 };

typedef struct {
    char *data, *staged; /* on the device, and on the host or null */
    size_t bytes;
    int peer;
    bool is_shared; /* so that its message is empty */
    int batch;      /* for the first of some pieces that one copy moves: their number. 0 once they have arrived */
} piece;

struct ts_mpi_transfer {
    piece *pieces; /* those that arrive, and then those that leave */
    MPI_Request *requests;
    MPI_Status *statuses;
    ts_event **packed; /* by piece */
    int capacity, n_arriving, n_pieces;
    int first_unsent, batches_awaited;
};

static bool is_on_gpu(const ts_exchange *exchange)
{
    return !exchange->fabric->processor->backend->shares_host_memory;
}

static bool is_staged(const ts_exchange *exchange, const ts_message *m)
{
    return m->route == TS_BY_HOST && is_on_gpu(exchange);
}

static size_t count_pieces(const ts_exchange *exchange, const ts_message *m)
{
    const size_t pieces =
        is_staged(exchange, m) ? (m->load + PIECE_BYTES - 1) / PIECE_BYTES : ts_is_by_mpi(m->route) && m->load;
    return pieces < MOST_PIECES_A_MESSAGE ? pieces : MOST_PIECES_A_MESSAGE;
}

void ts_mpi_transfer_destroy(ts_mpi_transfer **transfer)
{
    ts_mpi_transfer *t = *transfer;
    if (!t)
        return;
    free(t->pieces);
    free(t->requests);
    free(t->statuses);
    free((void *)t->packed);
    free(t);
    *transfer = NULL;
}

void ts_mpi_transfer_reserve(ts_exchange *exchange)
{
    size_t n = 0;
    for (const ts_exchange_side *s = exchange->side; s < exchange->side + 2; s++)
        for (int m = 0; m < s->n_messages; m++)
            n += count_pieces(exchange, &s->messages[m]);
    if (exchange->by_mpi && n <= (size_t)exchange->by_mpi->capacity)
        return;
    n = 2 * n + 1;
    ts_mpi_transfer_destroy(&exchange->by_mpi);
    ts_mpi_transfer *t = exchange->by_mpi = calloc(1, sizeof *t);
    if (t)
        *t = (ts_mpi_transfer){.pieces = calloc(n, sizeof(piece)),
                               .requests = calloc(n, sizeof(MPI_Request)),
                               .statuses = calloc(n, sizeof(MPI_Status)),
                               .packed = (ts_event **)calloc(n, sizeof(ts_event *)),
                               .capacity = (int)n};
    if (t && t->pieces && t->requests && t->statuses && t->packed)
        return;
    ts_mpi_transfer_destroy(&exchange->by_mpi);
    exchange->fabric->processor->out_of_memory = true;
}

static size_t bytes_of_batch(const piece *first)
{
    const piece *last = first + first->batch - 1;
    return (size_t)(last->data - first->data) + last->bytes;
}

static bool joins_batch(const piece *first, const piece *next)
{
    if (!first->staged || !next->staged)
        return !first->staged && !next->staged;
    const size_t bytes = bytes_of_batch(first);
    return next->data == first->data + bytes && next->staged == first->staged + bytes &&
           bytes + next->bytes <= PIECE_BYTES;
}

/* In a transpose each rank begins with the one after it, so that not all send to the same at once. */
static int first_message(const ts_exchange *exchange, const ts_exchange_side *s)
{
    int first = 0;
    for (int i = 0; i < s->n_messages; i++) {
        if (i > 0 && s->messages[i].peer <= s->messages[i - 1].peer)
            return 0;
        first += s->messages[i].peer <= exchange->fabric->comm->rank;
    }
    return first;
}

/* Returns the number of batches. */
static int list_pieces(ts_exchange *exchange, int side, bool leaving)
{
    ts_mpi_transfer *t = exchange->by_mpi;
    const ts_exchange_side *s = &exchange->side[side];
    const int first = leaving ? first_message(exchange, s) : 0;
    piece *batch = NULL;
    int batches = 0;
    for (int i = 0; i < s->n_messages; i++) {
        const ts_message *m = &s->messages[(first + i) % s->n_messages];
        const size_t n = count_pieces(exchange, m), words = m->load / sizeof(uint32_t);
        for (size_t k = 0; k < n; k++) {
            const size_t start = words * k / n * sizeof(uint32_t), end = words * (k + 1) / n * sizeof(uint32_t);
            piece *next = &t->pieces[t->n_pieces++];
            *next = (piece){.data = (leaving ? m->target : m->own) + start,
                            .bytes = end - start,
                            .peer = m->peer,
                            .is_shared = m->shared};
            if (is_staged(exchange, m))
                next->staged = (m->shared && !leaving ? m->shared : (char *)s->staging.memory + m->offset) + start;
            if (!batch || !joins_batch(batch, next)) {
                batch = next;
                batches++;
            }
            batch->batch++;
        }
    }
    return batches;
}

static void post(ts_exchange *exchange, int first, int n)
{
    ts_mpi_transfer *t = exchange->by_mpi;
    MPI_Comm world = exchange->fabric->comm->world;
    for (int i = first; i < first + n; i++) {
        const piece *p = &t->pieces[i];
        char *data = p->staged ? p->staged : p->data;
        const int words = p->is_shared ? 0 : (int)(p->bytes / sizeof(uint32_t));
        if (i < t->n_arriving)
            MPI_Irecv(data, words, MPI_UINT32_T, p->peer, exchange->tag, world, &t->requests[i]);
        else
            MPI_Isend(data, words, MPI_UINT32_T, p->peer, exchange->tag, world, &t->requests[i]);
    }
}

static bool begin(void *context, int from)
{
    ts_exchange *exchange = context;
    ts_mpi_transfer *t = exchange->by_mpi;
    const ts_processor *p = exchange->fabric->processor;
    t->n_pieces = 0;
    t->batches_awaited = list_pieces(exchange, 1 - from, false);
    t->first_unsent = t->n_arriving = t->n_pieces;
    list_pieces(exchange, from, true);
    for (int i = t->n_arriving; i < t->n_pieces && is_on_gpu(exchange); i += t->pieces[i].batch) {
        const piece *batch = &t->pieces[i];
        if (batch->staged)
            p->backend->copy(p->device, exchange->stream, batch->staged, batch->data, bytes_of_batch(batch));
        p->backend->record(p->device, exchange->stream, &t->packed[i]);
    }
    post(exchange, 0, is_on_gpu(exchange) ? t->n_arriving : t->n_pieces);
    return true;
}

static bool are_done(ts_mpi_transfer *t, int first, int n)
{
    int done;
    MPI_Testall(n, t->requests + first, &done, t->statuses);
    return done;
}

static void send_what_is_packed(ts_exchange *exchange)
{
    ts_mpi_transfer *t = exchange->by_mpi;
    const ts_processor *p = exchange->fabric->processor;
    for (int *i = &t->first_unsent; *i < t->n_pieces && p->backend->has_passed(p->device, t->packed[*i]);
         *i += t->pieces[*i].batch) {
        ts_fabric_abort_if_stuck(exchange->fabric);
        post(exchange, *i, t->pieces[*i].batch);
    }
}

static bool advance(void *context, int from)
{
    (void)from;
    ts_exchange *exchange = context;
    ts_mpi_transfer *t = exchange->by_mpi;
    const ts_processor *p = exchange->fabric->processor;
    send_what_is_packed(exchange);
    for (piece *batch = t->pieces; batch < t->pieces + t->n_arriving; batch++) {
        if (!batch->batch || !are_done(t, (int)(batch - t->pieces), batch->batch))
            continue;
        if (batch->staged)
            p->backend->copy(p->device, exchange->stream, batch->data, batch->staged, bytes_of_batch(batch));
        batch->batch = 0;
        t->batches_awaited--;
    }
    return are_done(t, t->n_arriving, t->first_unsent - t->n_arriving) && t->first_unsent == t->n_pieces &&
           t->batches_awaited == 0;
}

void ts_mpi_transfer_start(ts_exchange *exchange, int from)
{
    const ts_processor *p = exchange->fabric->processor;
    if (is_on_gpu(exchange))
        p->backend->host_task(p->device, exchange->stream, (ts_host_task){begin, exchange, from});
    else
        begin(exchange, from);
}

void ts_mpi_transfer_finish(ts_exchange *exchange, int from)
{
    const ts_processor *p = exchange->fabric->processor;
    ts_mpi_transfer *t = exchange->by_mpi;
    if (is_on_gpu(exchange))
        p->backend->host_task(p->device, exchange->stream, (ts_host_task){advance, exchange, from});
    else
        MPI_Waitall(t->n_pieces, t->requests, t->statuses);
}
