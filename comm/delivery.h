/* Handing records to other ranks, in a number of messages that does not grow with the ranks as an all-to-all's does. */
#ifndef TS_COMM_DELIVERY_H
#define TS_COMM_DELIVERY_H

#include "comm/comm.h"

/* Each record starts with a key of 64 bits. They are from malloc, or null if memory ran out. */
typedef struct {
    char *records;
    size_t record_bytes, count;
} ts_parcel;

/* A rank has the keys from its first up to that of the next rank. */
typedef struct {
    int64_t (*first)(const void *context, int rank, int ranks);
    const void *context;
    int64_t records_a_rank; /* that a rank can expect, roughly */
} ts_key_ranges;

/* Collective. Swaps the parcel's records for those with this rank's keys, in an order that is the same each time.
 * The ranks agree on `err`, and a failure leaves no records. */
ts_status ts_deliver(const ts_comm *comm, const ts_key_ranges *ranges, ts_parcel *parcel, ts_error *err);

/* Collective among the partners, and cannot fail. Sends counts[i] to to[i], and sets arriving[i] from from[i]. A
 * partner may be MPI_PROC_NULL. */
void ts_swap_counts(const ts_comm *comm, int n, const int *to, const int32_t *counts, const int *from,
                    int32_t *arriving);

/* Collective. Rank 0 gets each rank's count, and then their records in turn; the last gives records back. Only rank 0
 * uses `counts` and `all`. */
void ts_gather_counts(const ts_comm *comm, int count, int *counts);
void ts_gather_on_first(const ts_comm *comm, size_t record_bytes, const void *own, int count, void *all,
                        const int *counts);
void ts_scatter_from_first(const ts_comm *comm, size_t record_bytes, void *own, int count, const void *all,
                           const int *counts);

#endif
