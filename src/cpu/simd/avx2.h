/* The AVX2 and FMA form of the kernels. */
#ifndef TS_CPU_SIMD_AVX2_H
#define TS_CPU_SIMD_AVX2_H

#include "src/cpu/simd/form.h"

#define FORM ts_avx2_form
#define ITEM_FORM ts_avx2_items
#define FORM_NAME "avx2"
#define LANES 8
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
    for (int32_t first = LANES; first < n; first += LANES) {
        const simd_real later = _mm256_permutevar8x32_ps(load_reals(row + first), (__m256i)index);
        found = _mm256_blendv_ps(later, found, (__m256)(index - first));
    }
    return found;
}

PHYSICS void append(void *to, unsigned bits, simd_int words)
{
    /* For each choice of a quad's lanes, their numbers, a byte each. */
    static const uint32_t chosen[16] = {0,    0x00,   0x01,   0x0100,   0x02,   0x0200,   0x0201,   0x020100,
                                        0x03, 0x0300, 0x0301, 0x030100, 0x0302, 0x030200, 0x030201, 0x03020100};
    const uint64_t upper = chosen[bits >> 4] + 0x04040404U;
    const uint64_t lanes = chosen[bits & 15] | upper << 8 * __builtin_popcount(bits & 15);
    const __m256i order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((int64_t)lanes));
    _mm256_storeu_si256((__m256i *)to, _mm256_permutevar8x32_epi32((__m256i)words, order));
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
