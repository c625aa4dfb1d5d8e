/* Atoms seldom go further than the next domain, so a rank asks only its neighbours how many are coming. The agreement
 * that follows tells whether any goes further, and then the counts are delivered anew, to any rank. */
#include "decomp/migration.h"

#include "comm/delivery.h"
#include "comm/totals.h"
#include "decomp/partition.h"

#include <stdlib.h>
#include <string.h>

enum { NEIGHBOURHOOD = 27 };

typedef struct {
    int64_t to;
    int32_t from, atoms;
} announcement;

static void reserve_saved(ts_decomposition *dd, size_t n, size_t kept)
{
    ts_layout *l = &dd->layout;
    ts_reserve_keeping(dd->processor, &l->saved_motion, n * sizeof(ts_motion), kept * sizeof(ts_motion));
    ts_reserve_keeping(dd->processor, &l->saved_identity, n * sizeof(ts_identity), kept * sizeof(ts_identity));
    const size_t row_bytes = (size_t)dd->domain.n_columns * sizeof(double);
    if (row_bytes)
        ts_reserve_keeping(dd->processor, &l->saved_columns, n * row_bytes, kept * row_bytes);
}

/* Sorts the atoms by their new owners, and counts those for each rank. */
static void count_leaving(ts_decomposition *dd, int32_t *leaving)
{
    const int ranks = dd->comm->size;
    int32_t borders[ranks + 1];
    ts_run_rebuild_kernel(dd, TS_KERNEL_key_by_owner, dd->layout.n_home);
    ts_sort_keys(dd, dd->layout.n_home, ranks + 1);
    ts_run_rebuild_kernel(dd, TS_KERNEL_find_owner_borders, ranks + 1);
    ts_download(dd->processor, borders, dd->layout.borders, sizeof borders);
    for (int r = 0; r < ranks; r++)
        leaving[r] = borders[r + 1] - borders[r];
}

/* The ranks whose domains touch this one's, each once. Returns how many. */
static int list_neighbours(const ts_decomposition *dd, int neighbours[NEIGHBOURHOOD])
{
    int n = 0;
    for (int shift = 0; shift < NEIGHBOURHOOD; shift++) {
        int cell[3];
        for (int axis = 0; axis < 3; axis++)
            cell[axis] = dd->cell[axis] + TS_SHIFT_COUNT(shift, axis);
        const int rank = ts_rank_of_domain(dd->grid.count, cell);
        int known = 0;
        while (known < n && neighbours[known] != rank)
            known++;
        if (known == n && rank != dd->comm->rank)
            neighbours[n++] = rank;
    }
    return n;
}

/* Returns how many of this rank's atoms go further. */
static int64_t tell_neighbours(const ts_decomposition *dd, const int32_t *leaving, int32_t *arriving)
{
    int neighbours[NEIGHBOURHOOD];
    int32_t sent[NEIGHBOURHOOD], received[NEIGHBOURHOOD];
    const int n = list_neighbours(dd, neighbours), own = dd->comm->rank;
    for (int i = 0; i < n; i++)
        sent[i] = leaving[neighbours[i]];
    ts_swap_counts(dd->comm, n, neighbours, sent, neighbours, received);
    arriving[own] = leaving[own];
    int64_t further = -leaving[own];
    for (int r = 0; r < dd->comm->size; r++)
        further += leaving[r];
    for (int i = 0; i < n; i++) {
        arriving[neighbours[i]] = received[i];
        further -= sent[i];
    }
    return further;
}

static int64_t key_of_rank(const void *context, int rank, int ranks)
{
    (void)context, (void)ranks;
    return rank;
}

static ts_status tell_any_rank(const ts_comm *comm, const int32_t *leaving, int32_t *arriving, ts_error *err)
{
    announcement *list = malloc((size_t)comm->size * sizeof *list);
    ts_parcel parcel = {(char *)list, sizeof *list, 0};
    for (int r = 0; list && r < comm->size; r++)
        if (leaving[r])
            list[parcel.count++] = (announcement){r, comm->rank, leaving[r]};
    ts_deliver(comm, &(ts_key_ranges){key_of_rank, NULL, comm->size}, &parcel, err);
    list = (announcement *)parcel.records;
    for (size_t i = 0; i < parcel.count; i++)
        arriving[list[i].from] = list[i].atoms;
    free(list);
    return err->status;
}

static size_t migrants_of(const ts_decomposition *dd, int side)
{
    return dd->migrants.side[side].bytes / TS_MIGRANT_BYTES(dd->domain.n_columns);
}

/* The messages are in the order of the ranks, and so are the atoms that arrive. */
static void make_room(ts_decomposition *dd, const int32_t *leaving, const int32_t *arriving, ts_error *err)
{
    const size_t n_home = (size_t)dd->layout.n_home;
    if (ts_has_failed(dd, err))
        return;
    ts_exchange_reset(&dd->migrants, dd->comm->size);
    for (int r = 0; r < dd->comm->size; r++) {
        ts_exchange_add(&dd->migrants, 0, r, (size_t)leaving[r] * TS_MIGRANT_BYTES(dd->domain.n_columns));
        ts_exchange_add(&dd->migrants, 1, r, (size_t)arriving[r] * TS_MIGRANT_BYTES(dd->domain.n_columns));
    }
    ts_check_count((double)(n_home + migrants_of(dd, 1) - migrants_of(dd, 0)), 1 << TS_SLOT_BITS, "atoms", err);
    if (ts_has_failed(dd, err))
        return;
    reserve_saved(dd, n_home + migrants_of(dd, 1), n_home);
    ts_exchange_reserve(&dd->migrants);
    ts_has_failed(dd, err);
}

static ts_status plan_migration(ts_decomposition *dd, ts_error *err)
{
    int32_t leaving[dd->comm->size], arriving[dd->comm->size];
    memset(leaving, 0, sizeof leaving);
    memset(arriving, 0, sizeof arriving);
    if (!ts_has_failed(dd, err))
        count_leaving(dd, leaving);
    double going_further = (double)tell_neighbours(dd, leaving, arriving);
    make_room(dd, leaving, arriving, err);
    TS_TRY(ts_agree_on_totals(dd->comm, &going_further, 1, NULL, 0, err));
    if (going_further > 0) {
        TS_TRY(tell_any_rank(dd->comm, leaving, arriving, err));
        make_room(dd, leaving, arriving, err);
        TS_TRY(ts_decomposition_agree(dd, err));
    }
    ts_exchange_link(&dd->migrants, err);
    return ts_linking_can_fail(&dd->fabric) ? ts_decomposition_agree(dd, err) : TS_OK;
}

ts_status ts_migrate(ts_decomposition *dd, ts_error *err)
{
    ts_layout *l = &dd->layout;
    reserve_saved(dd, (size_t)l->n_home, 0);
    ts_reserve_keys(dd, l->n_home);
    if (!ts_has_failed(dd, err))
        ts_run_rebuild_kernel(dd, TS_KERNEL_wrap_into_box, l->n_home);
    dd->n_saved = l->n_home;
    if (!ts_is_distributed(dd))
        return err->status;

    TS_TRY(plan_migration(dd, err));
    const int32_t leaving = (int32_t)migrants_of(dd, 0), arriving = (int32_t)migrants_of(dd, 1);
    l->migrants = dd->migrants.side[0].buffer.memory;
    ts_run_rebuild_kernel(dd, TS_KERNEL_pack_migrants, leaving);
    ts_exchange_send(&dd->migrants, 0);
    l->migrants = dd->migrants.side[1].buffer.memory;
    ts_run_rebuild_kernel(dd, TS_KERNEL_unpack_migrants, arriving);
    dd->n_saved += arriving;
    l->n_home = dd->n_saved - leaving;
    return TS_OK;
}

/* A GPU that has only run out of memory has still signalled its peers, so the ranks can agree on that. */
void ts_confirm_sent(ts_decomposition *dd)
{
    ts_processor *p = dd->processor;
    ts_error failure = {0};
    p->backend->wait(p->device, TS_MAIN_STREAM);
    if (p->backend->check(p->device, &failure) == TS_OK || !failure.is_of_resources)
        ts_fabric_drain(&dd->fabric);
}
