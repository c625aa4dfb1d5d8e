/* Random numbers keyed by seed, purpose, step and atom ID, so that no rank count or order of work changes them. */
#ifndef TS_PHYSICS_RANDOM_H
#define TS_PHYSICS_RANDOM_H

#include "src/physics/vectors.h"

#include <string.h>

#define R123_USE_SSE 0
#include <Random123/philox.h>

typedef enum { FOR_VELOCITIES, FOR_LANGEVIN, FOR_BUSSI, FOR_BAROSTAT, FOR_OVERLAPS } random_purpose;

PHYSICS philox4x32_ctr_t random_bits(uint64_t seed, random_purpose purpose, int64_t step, int64_t id)
{
    const philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
    const philox4x32_ctr_t counter = {
        {(uint32_t)id, (uint32_t)(id >> 32) | (uint32_t)purpose << 28, (uint32_t)step, (uint32_t)(step >> 32)}};
    return philox4x32(counter, key);
}

/* In (0, 1]. */
PHYSICS ts_real uniform(uint32_t bits)
{
    return (ts_real)bits * (ts_real)0x1p-32 + (ts_real)0x1p-33;
}

#if !defined(__CUDACC__) && !defined(TS_DOUBLE)
/* The C library's functions would stop a compiler from vectorising. These series are as good as single precision. */
PHYSICS float logarithm(float x)
{
    const int32_t root_of_half = 0x3F3504F3, exponent_bits = -(1 << 23);
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    const int32_t octaves = (bits - root_of_half) & exponent_bits;
    bits -= octaves;
    memcpy(&x, &bits, sizeof x);
    const float s = (x - 1) / (x + 1), s2 = s * s;
    return (float)octaves * (0.693147181F * 0x1p-23F) +
           s * (2 + s2 * (2.0F / 3 + s2 * (2.0F / 5 + s2 * (2.0F / 7 + s2 * (2.0F / 9)))));
}

/* A whole turn is 2^32. */
PHYSICS void point_on_circle(uint32_t angle, float *cosine, float *sine)
{
    const uint32_t quadrant = (angle + (1U << 29)) >> 30;
    const float x = (float)(int32_t)(angle - (quadrant << 30)) * (float)(TS_PI * 0x1p-31), x2 = x * x;
    const float c = 1 + x2 * (-1.0F / 2 + x2 * (1.0F / 24 + x2 * (-1.0F / 720 + x2 * (1.0F / 40320))));
    const float s = x + x * x2 * (-1.0F / 6 + x2 * (1.0F / 120 + x2 * (-1.0F / 5040 + x2 * (1.0F / 362880))));
    *cosine = (quadrant & 1 ? -s : c) * (quadrant & 2 ? -1.0F : 1.0F);
    *sine = (quadrant & 1 ? c : s) * (quadrant & 2 ? -1.0F : 1.0F);
}
#endif

/* Box and Muller's transform. */
PHYSICS void gaussian_pair(uint32_t radial, uint32_t angular, ts_real *first, ts_real *second)
{
#ifdef TS_DOUBLE
    const double angle = (int32_t)angular * (TS_PI * 0x1p-31), radius = sqrt(-2 * log(uniform(radial)));
    const double cosine = cos(angle), sine = sin(angle);
#elif defined(__CUDACC__)
    const float angle = (float)(int32_t)angular * (float)(TS_PI * 0x1p-31);
    const float radius = sqrtf(fmaxf(0, -2 * __logf(uniform(radial)))), cosine = __cosf(angle), sine = __sinf(angle);
#else
    const float radius = sqrtf(-2 * logarithm(uniform(radial)));
    float cosine, sine;
    point_on_circle(angular, &cosine, &sine);
#endif
    *first = radius * cosine;
    *second = radius * sine;
}

PHYSICS vec3 gaussian_vector(philox4x32_ctr_t bits)
{
    vec3 v;
    ts_real spare;
    gaussian_pair(bits.v[0], bits.v[1], &v.x, &v.y);
    gaussian_pair(bits.v[2], bits.v[3], &v.z, &spare);
    return v;
}

#endif
