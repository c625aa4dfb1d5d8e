/* How a B-spline mesh confuses a wave with its aliases.
 *
 * Along one axis, a wave of f cycles a mesh point is spread with the amplitude U(f) = sinc(pi f)^order, and the mesh
 * cannot tell it from the waves f + 1, f - 1 and so on. Sums over the aliases in three dimensions separate by axis. */
#ifndef TS_EWALD_ALIASES_H
#define TS_EWALD_ALIASES_H

#include "src/ewald/ewald.h"
#include "src/ewald/wide.h"

/* Along one axis. Each alias counts with its power, U^2. */
typedef struct {
    ts_wide frequency;
    ts_wide purity;         /* the wave's own fraction of the power */
    ts_wide mean, variance; /* of the frequency */
    ts_wide beat;           /* the sum of the products of adjacent aliases' amplitudes, over the power */
} ts_aliases;

/* The scalar products, in 1/nm^2, of the waves that make one cycle a mesh point along each axis. */
typedef struct {
    ts_wide product[3][3];
} ts_mesh_metric;

/* For |frequency| <= 1/2. */
ts_aliases ts_aliases_of(int order, ts_wide frequency);

ts_mesh_metric ts_mesh_metric_of(const int32_t grid[3], const ts_box *box);

/* m^2 = (k / 2 pi)^2 of the wave with these frequencies. */
static inline ts_wide ts_wave_square(const ts_mesh_metric *metric, ts_wide x, ts_wide y, ts_wide z)
{
    const ts_wide(*g)[3] = metric->product;
    return x * (g[0][0] * x + 2 * (g[0][1] * y + g[0][2] * z)) + y * (g[1][1] * y + 2 * g[1][2] * z) + z * g[2][2] * z;
}

/* The mean of m^2 over a wave and its aliases. */
static inline ts_wide ts_alias_square(const ts_mesh_metric *metric, const ts_aliases *x, const ts_aliases *y,
                                      const ts_aliases *z)
{
    return ts_wave_square(metric, x->mean, y->mean, z->mean) + metric->product[0][0] * x->variance +
           metric->product[1][1] * y->variance + metric->product[2][2] * z->variance;
}

#endif
