/* The form of the kernels for any processor and precision: vectors of four, which the compiler maps onto the available
 * instructions. */
#ifndef TS_CPU_SIMD_PORTABLE_H
#define TS_CPU_SIMD_PORTABLE_H

#include "src/cpu/simd/form.h"

#define FORM ts_portable_form
#define ITEM_FORM ts_portable_items
#define FORM_NAME "portable"
#define LANES 4
#define MOST_PERMUTED_TYPES 64
#define ROW_LANES 4
#include "src/cpu/simd/lane_masks.h"

PHYSICS unsigned mask_bits(simd_mask m)
{
    const simd_int bit = m & (simd_int){1, 2, 4, 8};
    return (unsigned)(bit[0] | bit[1] | bit[2] | bit[3]);
}

PHYSICS simd_real where(simd_mask m, simd_real v)
{
    return (simd_real)(m & (simd_int)v);
}

PHYSICS simd_real least(simd_real a, simd_real b)
{
    const simd_mask take_a = a < b;
    return (simd_real)((take_a & (simd_int)a) | (~take_a & (simd_int)b));
}

PHYSICS simd_real inverse_roots(simd_real v)
{
    return 1 / (simd_real){REAL(sqrt)(v[0]), REAL(sqrt)(v[1]), REAL(sqrt)(v[2]), REAL(sqrt)(v[3])};
}

PHYSICS simd_real reciprocals(simd_real v)
{
    return 1 / v;
}

PHYSICS simd_real look_up(const void *words, int32_t n, simd_int index)
{
    const ts_word *row = words;
    (void)n;
    return (simd_real)(simd_word){row[index[0]], row[index[1]], row[index[2]], row[index[3]]};
}

PHYSICS void append(void *to, unsigned bits, simd_int words)
{
    static const uint8_t orders[16][LANES] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                              {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                              {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    const uint8_t *order = orders[bits];
    store_reals(to, (simd_real)(simd_int){words[order[0]], words[order[1]], words[order[2]], words[order[3]]});
}

PHYSICS simd_real deal_out(const ts_real *from, simd_mask m)
{
    return where(m, (simd_real){from[0], from[-m[0]], from[-m[0] - m[1]], from[-m[0] - m[1] - m[2]]});
}

PHYSICS simd_real join_quads(const quad q[QUADS])
{
    return q[0];
}

PHYSICS quad quad_of(simd_real v, int k)
{
    (void)k;
    return v;
}

PHYSICS void interleave(simd_real a, simd_real b, simd_real *low, simd_real *high)
{
    *low = (simd_real){a[0], b[0], a[1], b[1]};
    *high = (simd_real){a[2], b[2], a[3], b[3]};
}

#endif
