/* The AVX-512 form of the kernels. */
#ifndef TS_CPU_SIMD_AVX512_H
#define TS_CPU_SIMD_AVX512_H

#include "src/cpu/simd/form.h"

#define FORM ts_avx512_form
#define ITEM_FORM ts_avx512_items
#define FORM_NAME "avx512"
#define LANES 16
#define MOST_PERMUTED_TYPES 128
#define ROW_LANES 8
#include "src/cpu/simd/vectors.h"

#include <immintrin.h>

typedef __mmask16 simd_mask;

PHYSICS simd_mask is_less(simd_real a, simd_real b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

PHYSICS simd_mask has_any(simd_int words, int32_t bits)
{
    return _mm512_test_epi32_mask((__m512i)words, _mm512_set1_epi32(bits));
}

PHYSICS simd_mask both(simd_mask m, simd_mask n)
{
    return _kand_mask16(m, n);
}

PHYSICS unsigned mask_bits(simd_mask m)
{
    return m;
}

PHYSICS simd_real where(simd_mask m, simd_real v)
{
    return _mm512_maskz_mov_ps(m, v);
}

PHYSICS simd_real least(simd_real a, simd_real b)
{
    return _mm512_min_ps(a, b);
}

PHYSICS simd_real inverse_roots(simd_real v)
{
    return refine_inverse_roots(v, _mm512_rsqrt14_ps(v));
}

PHYSICS simd_real reciprocals(simd_real v)
{
    return refine_reciprocals(v, _mm512_rcp14_ps(v));
}

PHYSICS simd_real look_up(const void *words, int32_t n, simd_int index)
{
    const uint32_t *row = words;
    simd_real found = _mm512_permutex2var_ps(load_reals(row), (__m512i)index, load_reals(row + LANES));
#pragma GCC unroll 1 /* unrolled, its masks would be prepared for short rows too */
    for (int32_t first = 2 * LANES; first < n; first += 2 * LANES) {
        const simd_real later =
            _mm512_permutex2var_ps(load_reals(row + first), (__m512i)index, load_reals(row + first + LANES));
        found = _mm512_mask_mov_ps(found, _mm512_cmpge_epi32_mask((__m512i)index, _mm512_set1_epi32(first)), later);
    }
    return found;
}

PHYSICS void append(void *to, unsigned bits, simd_int words)
{
    /* Compressing straight to memory is far slower on some processors. */
    _mm512_storeu_si512(to, _mm512_mask_compress_epi32((__m512i)words, (__mmask16)bits, (__m512i)words));
}

PHYSICS simd_real deal_out(const ts_real *from, simd_mask m)
{
    return _mm512_maskz_expand_ps(m, load_reals(from));
}

PHYSICS simd_real join_quads(const quad q[QUADS])
{
    const __m512 half = _mm512_insertf32x4(_mm512_castps128_ps512(q[0]), q[1], 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(half, q[2], 2), q[3], 3);
}

PHYSICS quad quad_of(simd_real v, int k)
{
    return k == 0   ? _mm512_castps512_ps128(v)
           : k == 1 ? _mm512_extractf32x4_ps(v, 1)
           : k == 2 ? _mm512_extractf32x4_ps(v, 2)
                    : _mm512_extractf32x4_ps(v, 3);
}

PHYSICS void interleave(simd_real a, simd_real b, simd_real *low, simd_real *high)
{
    *low = _mm512_unpacklo_ps(a, b);
    *high = _mm512_unpackhi_ps(a, b);
}

#endif
