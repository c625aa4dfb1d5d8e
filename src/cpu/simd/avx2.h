/* The AVX2 and FMA form of the kernels. */
#ifndef TS_CPU_SIMD_AVX2_H
#define TS_CPU_SIMD_AVX2_H

#include "src/cpu/simd/form.h"

#define FORM ts_avx2_form
#define ITEM_FORM ts_avx2_items
#define FORM_NAME "avx2"
#define LANES 8
#define MOST_PERMUTED_TYPES 32
#define ROW_LANES 8
#include "src/cpu/simd/lane_masks.h"

#include <immintrin.h>

PHYSICS unsigned mask_bits(simd_mask m)
{
    return (unsigned)_mm256_movemask_ps((__m256)m);
}

PHYSICS simd_real where(simd_mask m, simd_real v)
{
    return _mm256_and_ps((__m256)m, v);
}

PHYSICS simd_real least(simd_real a, simd_real b)
{
    return _mm256_min_ps(a, b);
}

PHYSICS simd_real inverse_roots(simd_real v)
{
    return refine_inverse_roots(v, _mm256_rsqrt_ps(v));
}

PHYSICS simd_real reciprocals(simd_real v)
{
    return refine_reciprocals(v, _mm256_rcp_ps(v));
}

PHYSICS simd_real look_up(const void *words, int32_t n, simd_int index)
{
    const uint32_t *row = words;
    simd_real found = _mm256_permutevar8x32_ps(load_reals(row), (__m256i)index);
#pragma GCC unroll 1 /* unrolled, its masks would be prepared for short rows too */
    for (int32_t first = LANES; first < n; first += LANES) {
        const simd_real later = _mm256_permutevar8x32_ps(load_reals(row + first), (__m256i)index);
        found = _mm256_blendv_ps(later, found, (__m256)(index - first));
    }
    return found;
}

/* Permutations, with a byte for each lane, for all 256 choices of lanes. */
#define RANK(bits, lane) __builtin_popcount((bits) & ((1 << (lane)) - 1))
#define PACKING(bits, lane) ((uint64_t)((bits) >> (lane)&1) * (lane) << 8 * RANK(bits, lane))
#define DEALING(bits, lane) ((uint64_t)RANK(bits, lane) << 8 * (lane))
#define ORDER(F, b) (F(b, 0) | F(b, 1) | F(b, 2) | F(b, 3) | F(b, 4) | F(b, 5) | F(b, 6) | F(b, 7))
#define ORDERS_4(F, b) ORDER(F, b), ORDER(F, (b) + 1), ORDER(F, (b) + 2), ORDER(F, (b) + 3)
#define ORDERS_16(F, b) ORDERS_4(F, b), ORDERS_4(F, (b) + 4), ORDERS_4(F, (b) + 8), ORDERS_4(F, (b) + 12)
#define ORDERS_64(F, b) ORDERS_16(F, b), ORDERS_16(F, (b) + 16), ORDERS_16(F, (b) + 32), ORDERS_16(F, (b) + 48)
#define ORDERS(F) ORDERS_64(F, 0), ORDERS_64(F, 64), ORDERS_64(F, 128), ORDERS_64(F, 192)

PHYSICS simd_real permute(simd_real v, const uint64_t *order)
{
    return _mm256_permutevar8x32_ps(v, _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)order)));
}

PHYSICS void append(void *to, unsigned bits, simd_int words)
{
    static const uint64_t orders[] = {ORDERS(PACKING)};
    store_reals(to, permute((simd_real)words, &orders[bits]));
}

PHYSICS simd_real deal_out(const ts_real *from, simd_mask m)
{
    static const uint64_t orders[] = {ORDERS(DEALING)};
    return where(m, permute(load_reals(from), &orders[mask_bits(m)]));
}

PHYSICS simd_real join_quads(const quad q[QUADS])
{
    return _mm256_set_m128(q[1], q[0]);
}

PHYSICS quad quad_of(simd_real v, int k)
{
    return k == 0 ? _mm256_castps256_ps128(v) : _mm256_extractf128_ps(v, 1);
}

PHYSICS void interleave(simd_real a, simd_real b, simd_real *low, simd_real *high)
{
    *low = _mm256_unpacklo_ps(a, b);
    *high = _mm256_unpackhi_ps(a, b);
}

#endif
