/* Each sort also samples the density around the atoms, and whether they have left an open box. The grids follow that,
 * so the cost of a droplet does not depend on the space around it. */
#include "decomp/bins.h"

#include "decomp/pme.h"
#include "decomp/zone_grids.h"

#include <stddef.h>
#include <string.h>

/* Clusters suit densities within this factor of their own. No bulk liquid or crystal seems so much denser than it is.
 */
static const double DENSITY_TOLERANCE = 1.6;
/* Denser than any matter, so that atoms on one spot do not shrink the bins without end. */
static const double MOST_ATOMS_PER_NM3 = 500;
/* The grids reach further beyond an open box when this fraction of the atoms is in their guards. */
static const double MOST_IN_GUARDS = 0.06;
static const double LEAST_OUTSIDE_NM = 4, MOST_OUTSIDE_NM = 4096;

static void reserve(ts_decomposition *dd, int32_t n_local)
{
    ts_layout *l = &dd->layout;
    ts_reserve_keys(dd, n_local);
    ts_reserve_offsets(dd, l->n_stacks);
    TS_RESERVE(dd->processor, l->bin_start, l->n_bins + 1);
    TS_RESERVE(dd->processor, l->stack_start, l->n_stacks + 1);
    TS_RESERVE(dd->processor, l->bin_summary, 1);
    if (l->is_sparse) {
        TS_RESERVE(dd->processor, l->low_order, n_local);
        TS_RESERVE(dd->processor, l->sorted_bins, n_local);
    }
}

/* A sparse grid's keys outgrow 32 bits, so they take two stable sorts. */
static void sort_atoms(ts_decomposition *dd, int32_t n_local, int64_t bins)
{
    const int64_t limit = bins << TS_SUB_BIN_BITS;
    ts_run_rebuild_kernel(dd, TS_KERNEL_key_by_bin, n_local);
    ts_sort_keys(dd, n_local, dd->layout.is_sparse ? 1 << TS_LOW_KEY_BITS : limit);
    if (!dd->layout.is_sparse)
        return;
    ts_run_rebuild_kernel(dd, TS_KERNEL_key_by_high_bits, n_local);
    ts_sort_keys(dd, n_local, ((limit - 1) >> TS_LOW_KEY_BITS) + 1);
    ts_run_rebuild_kernel(dd, TS_KERNEL_list_sorted_bins, n_local);
}

static void count_slots(ts_decomposition *dd, ts_bin_summary *summary)
{
    ts_layout *l = &dd->layout;
    ts_processor *p = dd->processor;
    ts_run_rebuild_kernel(dd, TS_KERNEL_count_stack_slots, l->n_stacks);
    p->backend->scan(p->device, l->offsets, l->n_stacks);
    ts_run_rebuild_kernel(dd, TS_KERNEL_find_bin_starts, TS_ZONES + 1 + l->n_density_samples + l->n_bins + 1);
    ts_download(p, summary, l->bin_summary,
                offsetof(ts_bin_summary, density) + (size_t)l->n_density_samples * sizeof *summary->density);
    memcpy(l->zone_start, summary->zone_start, sizeof l->zone_start);
}

/* Fits the next grids to the samples. True if the present ones are too coarse or too small to be worth searching. */
static bool refit_grids(ts_decomposition *dd, const ts_bin_summary *summary)
{
    const int samples = dd->layout.n_density_samples;
    double density = 0, in_guards = 0;
    for (int i = 0; i < samples; i++) {
        density += fmax(summary->density[i], 0) / samples;
        in_guards += summary->density[i] < 0;
    }
    if (in_guards > MOST_IN_GUARDS * samples && dd->outside_nm < MOST_OUTSIDE_NM) {
        dd->outside_nm = fmax(4 * dd->outside_nm, LEAST_OUTSIDE_NM);
        return true;
    }
    const double before = dd->crowding;
    const double seen = before * fmin(density, MOST_ATOMS_PER_NM3) / ts_local_density(dd);
    if (seen > DENSITY_TOLERANCE * before)
        dd->crowding = seen;
    else if (samples > 0 && DENSITY_TOLERANCE * seen < before)
        dd->crowding = fmax(before / DENSITY_TOLERANCE, 1);
    if (dd->crowding != before)
        ts_fit_sorting_tiles(dd);
    return dd->crowding > before;
}

void ts_sort_into_bins(ts_decomposition *dd, double reach_nm, ts_error *err)
{
    ts_layout *l = &dd->layout;
    const int32_t n_local = l->n_home + l->n_halo;
    ts_bin_summary summary;
    l->n_density_samples = l->search_radius_nm > 0 ? (int32_t)fmin(ceil(n_local / 4.0), TS_DENSITY_SAMPLES) : 0;
    do {
        const int64_t bins = ts_plan_zone_grids(dd, reach_nm, err);
        reserve(dd, n_local);
        if (ts_has_failed(dd, err))
            return;
        sort_atoms(dd, n_local, bins);
        count_slots(dd, &summary);
    } while (refit_grids(dd, &summary));
    if (l->search_radius_nm > 0)
        l->search_radius_nm += ts_extra_rounding_nm(l);
}
