/* The vector types of a form, whose file defines LANES, ROW_LANES and MOST_PERMUTED_TYPES first. It then supplies:
 *
 *   simd_mask                   a truth value for each lane
 *   is_less(a, b)               lanes with a < b
 *   has_any(words, bits)        lanes whose word shares a bit with `bits`
 *   both(m, n), mask_bits(m)    their intersection; a mask as an integer, lane 0 lowest
 *   where(m, v)                 v in the lanes of m and 0 elsewhere, even where v is not finite
 *   least(a, b), inverse_roots(v), reciprocals(v)
 *   look_up(row, n, index)      row[index] for each lane; the row is n words of any type, padded to TS_ROW_MULTIPLE
 *   append(to, bits, words)     stores the chosen lanes side by side, and may write a whole vector
 *   deal_out(from, m)           the reverse: reals that lie side by side, in the lanes of m, and 0 elsewhere
 *   join_quads(q), quad_of(v, k)   a vector from its quads, and back
 *   interleave(a, b, low, high) within each quad, (a0, b0, a1, b1) and (a2, b2, a3, b3) */
#ifndef TS_CPU_SIMD_VECTORS_H
#define TS_CPU_SIMD_VECTORS_H

#include "src/cpu/pair_list.h"

#include <string.h>

enum { QUADS = LANES / 4 };

#define VECTOR_OF(lanes) __attribute__((vector_size(sizeof(ts_word) * (lanes))))
typedef ts_real simd_real VECTOR_OF(LANES);
typedef ts_signed_word simd_int VECTOR_OF(LANES);
typedef ts_word simd_word VECTOR_OF(LANES);
typedef ts_real quad VECTOR_OF(4);
typedef ts_real simd_row VECTOR_OF(ROW_LANES); /* part of a stencil's row */

#define DEFINE_LOAD(name, type)         \
    PHYSICS type name(const void *from) \
    {                                   \
        type v;                         \
        memcpy(&v, from, sizeof v);     \
        return v;                       \
    }
DEFINE_LOAD(load_reals, simd_real)
DEFINE_LOAD(load_ints, simd_int)
DEFINE_LOAD(load_quad, quad)
DEFINE_LOAD(load_row, simd_row)

PHYSICS void store_reals(void *to, simd_real v)
{
    memcpy(to, &v, sizeof v);
}

/* For words that scalar code reads next. Left to itself, a compiler extracts each from the register, which is slower.
 */
PHYSICS void store_offsets(ts_word (*to)[LANES], simd_int v)
{
    memcpy(to, &v, sizeof v);
    __asm__("" : "+m"(*to));
}

PHYSICS simd_real broadcast(ts_real value)
{
    return value - (simd_real){0};
}

/* One Newton step from an estimate of 1 / sqrt(v). */
PHYSICS simd_real refine_inverse_roots(simd_real v, simd_real estimate)
{
    return (-0.5F * estimate) * (v * estimate * estimate - 3);
}

PHYSICS simd_real refine_reciprocals(simd_real v, simd_real estimate)
{
    return estimate * (2 - v * estimate);
}

/* Converts differences of xyzq coordinates to nm. */
PHYSICS simd_real xyz_distances(simd_word differences)
{
    return __builtin_convertvector((simd_int)differences, simd_real) * (1 / TS_XYZ_PER_NM);
}

PHYSICS simd_int lane_numbers(void)
{
    static const ts_word numbers[TS_MAX_LANES] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_ints(numbers);
}

/* Baseline x86-64 has no popcount instruction, so the portable form uses a table. */
PHYSICS int32_t count_lanes(unsigned bits)
{
    return LANES == 4 ? (int32_t)(0x4332322132212110U >> 4 * bits & 15) : __builtin_popcount(bits);
}

/* The first n lanes, as bits; n may be out of range. */
PHYSICS unsigned first_lanes(int32_t n)
{
    return (1U << clamped(n, 0, LANES)) - 1;
}

#endif
