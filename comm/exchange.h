/* Messages between buffers on the ranks' devices, each by the route that the fabric has for its peer.
 *
 * An exchange has two sides, each a buffer cut into messages. Either side can be sent, and arrives in the peers' other
 * side. Two ranks must list the messages between them in the same order. Peers write into each other's buffers without
 * asking, so the two sides must be sent in turn, or all ranks must meet between two sendings. */
#ifndef TS_COMM_EXCHANGE_H
#define TS_COMM_EXCHANGE_H

#include "comm/fabric.h"

#define TS_NO_RANK MPI_PROC_NULL

typedef struct {
    int peer;
    size_t bytes; /* a multiple of 4 */
    /* What is packed in place for one peer lies together, and travels as one. The first of those messages has their
     * bytes as its `load`, and the others 0. Its `room` may be larger, since a graph fixes the size that NCCL sends. */
    size_t offset, load, room;
    ts_route route;
    char *own,
        *target;  /* where its counterpart arrives in this side's buffer, and where a pack kernel should write it */
    char *shared; /* null, or where the peer stages the counterpart; see shared_staging.h */
} ts_message;

typedef struct {
    ts_message *messages, *earlier; /* the latter from before the last reset */
    int n_messages, n_earlier;
    size_t bytes, room;
    ts_window buffer;
    ts_window staging;
    /* Null, or an array whose start is the target of each direct message to this side, in place of the buffer. */
    const ts_window *landing;
    /* On the device, for kernels that pack in place: the messages' targets, and their own places */
    ts_destination *destinations, *arrivals;
    ts_destination *places; /* both, in staging memory, from which a copy needs no wait */
} ts_exchange_side;

typedef struct ts_mpi_transfer ts_mpi_transfer; /* mpi_transfers.h */

typedef struct {
    ts_fabric *fabric;
    ts_stream stream;
    int tag;             /* below TS_TAGS - 1; tells apart exchanges that are under way together */
    bool packs_in_place; /* to the messages' targets. Otherwise they lie in the side's buffer without gaps */
    bool sizes_vary;     /* from one rebuild to the next, so NCCL's get room to spare. It must pack in place */
    bool peers_vary;     /* so it does without NCCL, which keeps buffers for every pair that has ever met */
    ts_exchange_side side[2];
    uint64_t signature; /* changes when what a graph has captured of the exchange no longer holds */
    MPI_Request *requests;
    ts_address *addresses; /* this rank's and its peer's, for each message */
    ts_mpi_transfer *by_mpi;
    int capacity;
} ts_exchange;

static inline bool ts_is_by_mpi(ts_route route)
{
    return route == TS_BY_HOST || route == TS_BY_CUDA_MPI;
}

static inline bool ts_is_direct(ts_route route)
{
    return route == TS_BY_PEER || route == TS_BY_COPY;
}

/* Forgets the messages, and makes room for `most` on each side. A failure is the processor's to report. */
void ts_exchange_reset(ts_exchange *exchange, int most);
void ts_exchange_add(ts_exchange *exchange, int side, int peer, size_t bytes);
/* Makes room for the messages. A failure is the processor's to report, and the ranks must agree on it before the next.
 */
void ts_exchange_reserve(ts_exchange *exchange);
/* Collective among the peers. Finds the messages' targets. The ranks must agree on `err` before a side is sent, if
 * ts_linking_can_fail. */
void ts_exchange_link(ts_exchange *exchange, ts_error *err);
bool ts_linking_can_fail(const ts_fabric *fabric);
/* Collective. Both, with their agreements, which cover a failure that is in `err` already. */
ts_status ts_exchange_connect(ts_exchange *exchange, ts_error *err);
void ts_exchange_release(ts_exchange *exchange);

/* What leaves the rank when each side is sent once. */
double ts_exchange_traffic(const ts_exchange *exchange);

/* Whether sending only queues work on the stream. Otherwise the host has tasks in it. */
bool ts_exchange_is_queued(const ts_exchange *exchange);

/* Collective among the peers. Sends what the stream has packed of side `from`; work queued on the stream after
 * ts_exchange_finish finds the other side filled. Other work overlaps the transfer between the two. */
void ts_exchange_start(ts_exchange *exchange, int from);
void ts_exchange_finish(ts_exchange *exchange, int from);
/* Both at once. */
void ts_exchange_send(ts_exchange *exchange, int from);

/* Part of ts_exchange_link. NCCL connects two ranks only while both are calling it, and a rank that replays a graph is
 * not. */
void ts_exchange_meet_peers(ts_exchange *exchange);

#endif
