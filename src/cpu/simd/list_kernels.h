/* The distance tests of the search, of pruning, and for per-atom values, which take one pair at a time. */
#ifndef TS_CPU_SIMD_LIST_KERNELS_H
#define TS_CPU_SIMD_LIST_KERNELS_H

#include "src/cpu/simd/tiles.h"

PHYSICS unsigned lanes_near_cluster(ts_real cluster[TS_CLUSTER][4], const simd_real x[3], ts_real radius2)
{
    simd_real nearest2 = broadcast(radius2);
    UNROLL
    for (int atom = 0; atom < TS_CLUSTER; atom++) {
        const simd_real d[3] = {x[0] - cluster[atom][0], x[1] - cluster[atom][1], x[2] - cluster[atom][2]};
        nearest2 = least(squared_length(d), nearest2);
    }
    return mask_bits(is_less(nearest2, broadcast(radius2)));
}

/* Appends the chosen lanes to n entries, and returns their new number. */
PHYSICS int32_t append_entries(ts_entries entries, int32_t n, unsigned chosen, simd_int offsets, simd_int tags)
{
    append(entries.offset + n, chosen, offsets);
    append(entries.tag + n, chosen, tags);
    return n + count_lanes(chosen);
}

static void sweep_slots(const ts_search_slots *restrict slots, int32_t first, int32_t end, ts_sweep *restrict sweep)
{
    for (int32_t slot = first; slot < end; slot += LANES) {
        const simd_real x[3] = {load_reals(slots->x[0] + slot), load_reals(slots->x[1] + slot),
                                load_reals(slots->x[2] + slot)};
        const unsigned masked = mask_bits(has_any(load_ints(sweep->masked_shifts + slot), 1 << sweep->shift));
        const simd_int lj_type = load_ints(slots->lj_type + slot);
        const unsigned has_lj = mask_bits(has_any(lj_type, INT32_MAX));
        const unsigned near = lanes_near_cluster(sweep->x, x, sweep->radius2) & first_lanes(end - slot) & ~masked;
        const simd_int offsets = (simd_int)((simd_word)(lane_numbers() + slot) * TS_SLOT_BYTES);
        const simd_int tags = (simd_int)((simd_word)lj_type << TS_TAG_TYPE_AT | unmasked_tag(sweep->shift, 0));
        sweep->n_leading = append_entries(sweep->leading, sweep->n_leading, near & has_lj, offsets, tags);
        sweep->n_plain = append_entries(sweep->plain, sweep->n_plain, near & ~has_lj, offsets, tags);
    }
}

/* Each cluster's pruned list follows the previous cluster's in memory, so that the pair kernels read one stream. */
static void prune_list(const ts_force_job *restrict job, const ts_list_chunk *chunk, ts_cluster_list *list)
{
    const ts_entry_runs all = list->searched, *before = list == chunk->clusters ? NULL : &list[-1].pruned;
    ts_entry_runs kept = {before ? before->first + (int32_t)round_up((size_t)before->end, TS_MAX_LANES) : 0, 0, 0};
    const ts_entries searched = entries_from(&chunk->searched, all.first);
    const ts_entries pruned = entries_from(&chunk->pruned, kept.first);
    const ts_real radius2 = job->domain->live->prune_radius_nm * job->domain->live->prune_radius_nm;
    const int32_t n_masked = list->n_masked;
    cluster_atoms cluster;
    load_cluster(job->domain, list, &cluster);
    for (int32_t e = 0; e < all.end; e += LANES) {
        image_batch images;
        load_images(job, &cluster, searched, e, &images);
        const unsigned near = lanes_near_cluster(cluster.x, images.x, radius2) & first_lanes(all.end - e);
        const unsigned keep = near | first_lanes(n_masked - e);
        kept.end = append_entries(pruned, kept.end, keep, load_ints(searched.offset + e), images.tags);
        kept.lj_end += count_lanes(keep & first_lanes(all.lj_end - e));
    }
    pad_entries(pruned, kept.end, list->first_slot);
    list->pruned = kept;
}

/* Appends the chosen lanes, as pairs with the atom in `slot`. */
PHYSICS void append_pairs(ts_close_pairs *pairs, unsigned chosen, int32_t slot, simd_int others, const simd_real r[3])
{
    const int32_t n = pairs->count;
    append(pairs->first + n, chosen, (simd_int){0} + slot);
    append(pairs->second + n, chosen, others);
    UNROLL
    for (int d = 0; d < 3; d++)
        append(pairs->r[d] + n, chosen, (simd_int)r[d]);
    pairs->count = n + count_lanes(chosen);
}

static void find_close_pairs(const ts_force_job *restrict job, const ts_cluster_list *list, ts_entries entries,
                             int32_t n, ts_real reach2, ts_close_pairs *restrict pairs)
{
    cluster_atoms cluster;
    load_cluster(job->domain, list, &cluster);
    pairs->count = 0;
    for (int32_t e = 0; e < n; e += LANES) {
        image_batch images;
        const simd_int others = (simd_int)((simd_word)load_ints(entries.offset + e) / TS_SLOT_BYTES);
        load_images(job, &cluster, entries, e, &images);
        drop_padding(&images, n - e);
        for (int row = 0; row < cluster.rows.n_atoms; row++) {
            simd_real r[3];
            separations(&cluster, row, &images, r);
            const simd_mask close = lanes_in_reach(&cluster, row, &images, true, squared_length(r), broadcast(reach2));
            append_pairs(pairs, mask_bits(close), list->first_slot + cluster.rows.atom[row], others, r);
        }
    }
}

#endif
