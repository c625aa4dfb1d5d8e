#include "decomp/migration.h"

static void reserve_saved(ts_decomposition *dd, size_t n, size_t kept)
{
    ts_layout *l = &dd->layout;
    ts_reserve_keeping(dd->processor, &l->saved_motion, n * sizeof(ts_motion), kept * sizeof(ts_motion));
    ts_reserve_keeping(dd->processor, &l->saved_identity, n * sizeof(ts_identity), kept * sizeof(ts_identity));
    const size_t row_bytes = (size_t)dd->domain.n_columns * sizeof(double);
    if (row_bytes)
        ts_reserve_keeping(dd->processor, &l->saved_columns, n * row_bytes, kept * row_bytes);
}

/* Sorts the atoms by their new owners, and lists the messages. */
static void plan_migration(ts_decomposition *dd)
{
    const int ranks = dd->comm->size;
    const int32_t n_home = dd->layout.n_home;
    int32_t borders[ranks + 1];
    int leaving[ranks], arriving[ranks];
    ts_run_rebuild_kernel(dd, TS_KERNEL_key_by_owner, n_home);
    ts_sort_keys(dd, n_home, ranks + 1);
    ts_run_rebuild_kernel(dd, TS_KERNEL_find_owner_borders, ranks + 1);
    ts_download(dd->processor, borders, dd->layout.borders, sizeof borders);
    for (int r = 0; r < ranks; r++)
        leaving[r] = borders[r + 1] - borders[r];
    ts_comm_swap_counts(dd->comm, leaving, arriving);

    ts_exchange_reset(&dd->migrants, ranks);
    for (int r = 0; r < ranks; r++) {
        ts_exchange_add(&dd->migrants, 0, r, (size_t)leaving[r] * TS_MIGRANT_BYTES(dd->domain.n_columns));
        ts_exchange_add(&dd->migrants, 1, r, (size_t)arriving[r] * TS_MIGRANT_BYTES(dd->domain.n_columns));
    }
}

ts_status ts_migrate(ts_decomposition *dd, ts_error *err)
{
    ts_layout *l = &dd->layout;
    reserve_saved(dd, (size_t)l->n_home, 0);
    ts_reserve_keys(dd, l->n_home);
    TS_TRY(ts_decomposition_agree(dd, err));
    ts_run_rebuild_kernel(dd, TS_KERNEL_wrap_into_box, l->n_home);
    dd->n_saved = l->n_home;
    if (!ts_is_distributed(dd))
        return TS_OK;

    plan_migration(dd);
    const size_t leaving = dd->migrants.side[0].bytes / TS_MIGRANT_BYTES(dd->domain.n_columns);
    const size_t arriving = dd->migrants.side[1].bytes / TS_MIGRANT_BYTES(dd->domain.n_columns);
    ts_check_count((double)((size_t)l->n_home + arriving - leaving), 1 << TS_SLOT_BITS, "atoms", err);
    reserve_saved(dd, (size_t)l->n_home + arriving, (size_t)l->n_home);
    TS_TRY(ts_exchange_connect(&dd->migrants, err));

    l->migrants = dd->migrants.side[0].buffer.memory;
    ts_run_rebuild_kernel(dd, TS_KERNEL_pack_migrants, (int32_t)leaving);
    ts_exchange_send(&dd->migrants, 0);
    ts_fabric_drain(&dd->fabric);
    l->migrants = dd->migrants.side[1].buffer.memory;
    ts_run_rebuild_kernel(dd, TS_KERNEL_unpack_migrants, (int32_t)arriving);
    dd->n_saved += (int32_t)arriving;
    l->n_home = dd->n_saved - (int32_t)leaving;
    return TS_OK;
}
