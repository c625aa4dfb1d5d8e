/* The pairs within the cutoff between a cluster and a stretch of its list, packed side by side. A metal fills only a
 * fifth of a tile's lanes, and fetching a piece of a curve costs far more than packing its distance and unpacking its
 * result. */
#ifndef TS_CPU_SIMD_PACKED_PAIRS_H
#define TS_CPU_SIMD_PACKED_PAIRS_H

#include "src/cpu/simd/tiles.h"

enum { PACKED_ENTRIES = 128, PACKED_LENGTH = TS_CLUSTER * PACKED_ENTRIES + LANES };

typedef struct {
    image_batch images;
    simd_mask interacts[TS_CLUSTER];
    int32_t first_pair[TS_CLUSTER];
} packed_tile;

/* In the arrays of two, index 0 is for the cluster's atom of a pair and index 1 for the listed atom. */
typedef struct {
    _Alignas(TS_CACHE_LINE) ts_real r2[PACKED_LENGTH];
    ts_real embedding_slope[2][PACKED_LENGTH]; /* in a pure metal the second is their sum */
    ts_signed_word types[PACKED_LENGTH];       /* in a mixture, the place in a column of type pairs */
    ts_real result[2][PACKED_LENGTH];
    packed_tile tiles[PACKED_ENTRIES / LANES];
    int32_t count;
} packed_pairs;

PHYSICS ts_pair_value sole_value(const ts_force_job *job, int column)
{
    return job->type_pairs.column[column][TS_SOLE_TYPE * job->type_pairs.stride + TS_SOLE_TYPE];
}

/* Each lane's values for its pair with a cluster atom of one type. */
typedef struct {
    simd_real cutoff2, shortest2;
    simd_int types;
} lane_curves;

PHYSICS lane_curves load_curves(const ts_force_job *job, int32_t type, const image_batch *images)
{
    return (lane_curves){pair_values(job, TS_CURVES_CUTOFF2, type, images),
                         pair_values(job, TS_SHORTEST2, type, images),
                         (images->tags >> TS_TAG_TYPE_AT) + (ts_signed_word)(type * job->type_pairs.stride)};
}

PHYSICS simd_real slopes_of_batch(const ts_domain *domain, const ts_word *offset)
{
    simd_real slopes = {0};
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        slopes[lane] = domain->embedding_slope[offset[lane] / TS_SLOT_BYTES];
    return slopes;
}

/* Appends a tile's pairs to the n already packed, and returns the new count. */
PHYSICS int32_t pack_tile(ts_pair_pass pass, bool is_mixture, const ts_force_job *job, const cluster_atoms *cluster,
                          const ts_real *row_slopes, simd_real batch_slopes, packed_tile *tile, int32_t n,
                          packed_pairs *pairs)
{
    const image_batch images = tile->images;
    int32_t type = cluster->types[cluster->rows.atom[0]];
    lane_curves curves = {.cutoff2 = broadcast(sole_value(job, TS_CURVES_CUTOFF2).real)};
    simd_real shortfall = {0};
    if (is_mixture)
        curves = load_curves(job, type, &images);
    for (int row = 0; row < cluster->rows.n_atoms; row++) {
        if (is_mixture && cluster->types[cluster->rows.atom[row]] != type) {
            type = cluster->types[cluster->rows.atom[row]];
            curves = load_curves(job, type, &images);
        }
        simd_real r[3];
        separations(cluster, row, &images, r);
        const simd_real r2 = squared_length(r);
        const simd_mask interacts = lanes_in_reach(cluster, row, &images, true, r2, curves.cutoff2);
        const unsigned chosen = mask_bits(interacts);
        append(pairs->r2 + n, chosen, (simd_int)r2);
        if (pass == TS_EAM_PAIRS) {
            const simd_real row_slope = broadcast(row_slopes[cluster->rows.atom[row]]);
            if (is_mixture)
                store_reals(pairs->embedding_slope[0] + n, row_slope);
            append(pairs->embedding_slope[1] + n, chosen,
                   (simd_int)(is_mixture ? batch_slopes : row_slope + batch_slopes));
        }
        if (is_mixture)
            append(pairs->types + n, chosen, curves.types);
        if (pass == TS_TABLE_PAIRS)
            shortfall = least(shortfall, where(interacts, r2 - curves.shortest2));
        tile->interacts[row] = interacts;
        tile->first_pair[row] = n;
        n += count_lanes(chosen);
    }
    if (pass == TS_TABLE_PAIRS && mask_bits(is_less(shortfall, broadcast(0))))
        job->domain->live->outside_tables = 1;
    return n;
}

/* Packs the pairs of up to PACKED_ENTRIES entries. The last vector is padded with pairs at zero distance. */
PHYSICS void pack_pairs(ts_pair_pass pass, bool is_mixture, const ts_force_job *job, const ts_cluster_list *list,
                        const cluster_atoms *cluster, ts_entries entries, int32_t n_entries, packed_pairs *pairs)
{
    const ts_real *row_slopes = pass == TS_EAM_PAIRS ? job->domain->embedding_slope + list->first_slot : NULL;
    const simd_real zeros = {0};
    int32_t n = 0;
    for (int32_t e = 0; e < n_entries; e += LANES) {
        packed_tile *tile = &pairs->tiles[e / LANES];
        load_images(job, cluster, entries, e, &tile->images);
        drop_padding(&tile->images, n_entries - e);
        const simd_real batch_slopes = pass == TS_EAM_PAIRS ? slopes_of_batch(job->domain, entries.offset + e) : zeros;
        n = pack_tile(pass, is_mixture, job, cluster, row_slopes, batch_slopes, tile, n, pairs);
    }
    pairs->count = n;
    store_reals(pairs->r2 + n, zeros);
    store_reals(pairs->types + n, zeros);
    store_reals(pairs->embedding_slope[0] + n, zeros);
    store_reals(pairs->embedding_slope[1] + n, zeros);
}

/* A row's results in its own lanes, and 0 in the others. */
PHYSICS simd_real row_results(const packed_pairs *pairs, int which, const packed_tile *tile, int row)
{
    return deal_out(pairs->result[which] + tile->first_pair[row], tile->interacts[row]);
}

#endif
