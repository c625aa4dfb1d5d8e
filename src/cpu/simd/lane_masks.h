/* Masks for the forms without mask registers: a whole lane of ones or of zeros. */
#ifndef TS_CPU_SIMD_LANE_MASKS_H
#define TS_CPU_SIMD_LANE_MASKS_H

#include "src/cpu/simd/vectors.h"

typedef simd_int simd_mask;

PHYSICS simd_mask is_less(simd_real a, simd_real b)
{
    return a < b;
}

PHYSICS simd_mask has_any(simd_int words, int32_t bits)
{
    return (words & bits) > 0;
}

PHYSICS simd_mask both(simd_mask m, simd_mask n)
{
    return m & n;
}

#endif
