/* The distance tests of the search and of pruning. */
#ifndef TS_CPU_SIMD_LIST_KERNELS_H
#define TS_CPU_SIMD_LIST_KERNELS_H

#include "src/cpu/simd/sites.h"

PHYSICS unsigned lanes_near_cluster(float cluster[TS_CLUSTER][3], const simd_real x[3], float radius2)
{
    simd_real nearest2 = broadcast(radius2);
    UNROLL
    for (int atom = 0; atom < TS_CLUSTER; atom++) {
        const simd_real d[3] = {x[0] - cluster[atom][0], x[1] - cluster[atom][1], x[2] - cluster[atom][2]};
        nearest2 = least(squared_length(d), nearest2);
    }
    return mask_bits(is_less(nearest2, broadcast(radius2)));
}

static void sweep_slots(const ts_search_slots *restrict slots, int32_t first, int32_t end, ts_sweep *restrict sweep)
{
    for (int32_t slot = first; slot < end; slot += LANES) {
        const simd_real x[3] = {load_reals(slots->x[0] + slot), load_reals(slots->x[1] + slot),
                                load_reals(slots->x[2] + slot)};
        const unsigned masked = mask_bits(has_any(load_ints(sweep->masked_shifts + slot), 1 << sweep->shift));
        const unsigned has_lj = mask_bits(has_any(load_ints(slots->lj_type + slot), INT32_MAX));
        const unsigned near = lanes_near_cluster(sweep->x, x, sweep->radius2) & first_lanes(end - slot) & ~masked;
        const simd_int images = (simd_int)((simd_word)lane_numbers() + make_image(slot, sweep->shift));
        append(sweep->leading + sweep->n_leading, near & has_lj, images);
        append(sweep->plain + sweep->n_plain, near & ~has_lj, images);
        sweep->n_leading += __builtin_popcount(near & has_lj);
        sweep->n_plain += __builtin_popcount(near & ~has_lj);
    }
}

static void prune_list(const ts_domain *restrict domain, const ts_list_chunk *chunk, ts_cluster_list *restrict list)
{
    const ts_image *searched = (const ts_image *)chunk->searched.data + list->first_entry;
    ts_image *restrict pruned = (ts_image *)chunk->pruned.data + list->first_entry;
    const float radius2 = domain->live->prune_radius_nm * domain->live->prune_radius_nm;
    const ts_site origin = domain->site[list->first_slot];
    float cluster[TS_CLUSTER][3];
    for (int atom = 0; atom < TS_CLUSTER; atom++)
        load_cluster_atom(domain, list->first_slot, atom, cluster[atom]);

    ts_run_ends kept = {0, 0};
    for (int32_t e = 0; e < list->searched.end; e += LANES) {
        simd_real x[4];
        load_images(domain->site, domain->shift, &origin, searched + e, x);
        const unsigned near = lanes_near_cluster(cluster, x, radius2) & first_lanes(list->searched.end - e);
        const unsigned keep = near | first_lanes(list->n_masked - e);
        append(pruned + kept.end, keep, load_ints(searched + e));
        kept.lj_end += __builtin_popcount(keep & first_lanes(list->searched.lj_end - e));
        kept.end += __builtin_popcount(keep);
    }
    pad_words(pruned, kept.end, make_image(list->first_slot, TS_NO_SHIFT));
    list->pruned = kept;
}

#endif
