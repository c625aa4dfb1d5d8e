/* Sites as floats, relative to the first atom of the cluster at hand. */
#ifndef TS_CPU_SIMD_SITES_H
#define TS_CPU_SIMD_SITES_H

#include "src/cpu/simd/transpose.h"
#include "src/kernels/images.h"

/* A filler is put far away, on the side opposite to padding. */
PHYSICS void load_cluster_atom(const ts_domain *domain, int32_t first_slot, int atom, float x[3])
{
    const ts_site *site = &domain->site[first_slot];
    const bool is_filler = domain->lj_type[first_slot + atom] == TS_FILLER;
    for (int d = 0; d < 3; d++)
        x[d] = is_filler ? -TS_FAR_NM : site_distance(site[atom].x[d], site[0].x[d]);
}

/* Loads x, y, z and the charge of a vector's worth of entries. */
PHYSICS void load_images(const ts_site *site, const ts_site *shift, const ts_site *origin, const ts_image *entries,
                         simd_real out[4])
{
    const word_quad coordinates = {UINT32_MAX, UINT32_MAX, UINT32_MAX, 0};
    quad by_lane[LANES];
    if (mask_bits(has_any(load_ints(entries) >> TS_SLOT_BITS ^ TS_NO_SHIFT, INT32_MAX))) {
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            by_lane[lane] = (quad)(load_word_quad(&site[image_slot(entries[lane])]) +
                                   (load_word_quad(&shift[image_shift(entries[lane])]) & coordinates));
        quads_to_components(by_lane, out);
    } else {
        UNROLL
        for (int lane = 0; lane < LANES; lane++)
            by_lane[lane] = load_quad(&site[image_slot(entries[lane])]);
        quads_to_components(by_lane, out);
    }
    UNROLL
    for (int d = 0; d < 3; d++)
        out[d] =
            __builtin_convertvector((simd_int)((simd_word)out[d] - origin->x[d]), simd_real) * (1 / TS_SITES_PER_NM);
}

PHYSICS simd_int load_lj_types(const int32_t *lj_type, const ts_image *entries)
{
    simd_int types = {0};
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        types[lane] = lj_type[image_slot(entries[lane])];
    return types;
}

PHYSICS simd_real squared_length(const simd_real d[3])
{
    return d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
}

PHYSICS simd_int lane_numbers(void)
{
    static const int32_t numbers[TS_MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_ints(numbers);
}

#endif
