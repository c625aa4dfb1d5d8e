/* Cardinal B-splines, which spread a charge over `order` mesh points along each axis. */
#ifndef TS_PHYSICS_SPLINES_H
#define TS_PHYSICS_SPLINES_H

#include "src/physics/portable.h"

/* A SIMD includer defines SPLINE_REAL as its vector type first. */
#ifndef SPLINE_REAL
#define SPLINE_REAL ts_real
#endif

/* Turns the weights of order n - 1 into those of order n. */
PHYSICS void raise_spline(int n, SPLINE_REAL t, SPLINE_REAL *weight)
{
    const ts_real scale = (ts_real)1 / (ts_real)(n - 1);
    weight[n - 1] = scale * t * weight[n - 2];
    UNROLL
    for (int j = n - 2; j > 0; j--)
        weight[j] = scale * MUL_ADD(t + (ts_real)(n - 1 - j), weight[j - 1], ((ts_real)(j + 1) - t) * weight[j]);
    weight[0] = scale * (1 - t) * weight[0];
}

/* For a charge at mesh coordinate cell + t, point cell + j gets weight[j] = M(t + order - 1 - j), whose derivative
 * by t is slope[j]. This moves the whole mesh by order / 2 - 1 points, which changes no energy. */
PHYSICS void spline_weights(int order, SPLINE_REAL t, SPLINE_REAL *weight, SPLINE_REAL *slope)
{
    weight[0] = 1 - t;
    weight[1] = t;
    UNROLL
    for (int n = 3; n < order; n++)
        raise_spline(n, t, weight);
    slope[0] = -weight[0];
    UNROLL
    for (int j = 1; j < order - 1; j++)
        slope[j] = weight[j - 1] - weight[j];
    slope[order - 1] = weight[order - 2];
    raise_spline(order, t, weight);
}

#endif
