/* What the influence function is made from. Only the metric and the prefactor depend on the box. */
#ifndef TS_EWALD_INFLUENCE_H
#define TS_EWALD_INFLUENCE_H

#include "src/base/constants.h"
#include "src/physics/reciprocal.h"

enum { TS_SAMPLES_PER_KAPPA = BY_PRECISION(16, 256) }; /* cubic interpolation of s is then exact to 1e-8, or 1e-13 */

/* A wave along one axis, in cycles a mesh point, with the moments over its aliases. */
typedef struct {
    double frequency, mean, variance;
    double gain; /* U^2 / (sum of U^2)^2 */
} ts_axis_mode;

typedef struct {
    double value, slope; /* s, and its derivative by kappa */
} ts_split_sample;

typedef struct {
    double metric[3][3]; /* as ts_mesh_metric */
    double prefactor, kappa_per_m;
    int32_t n_samples, n_modes;
    const ts_split_sample *samples;
    const ts_axis_mode *modes; /* the block's along each axis, in its storage order */
} ts_influence;

PHYSICS void fit_influence_to_box(ts_influence *influence, const int32_t grid[3], const ts_box *box)
{
    const ts_box reciprocal = reciprocal_of(box);
    UNROLL
    for (int d = 0; d < 3; d++) {
        UNROLL
        for (int e = 0; e < 3; e++) {
            const double *a = reciprocal.vector[d], *b = reciprocal.vector[e];
            influence->metric[d][e] = (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) * grid[d] * grid[e];
        }
    }
    influence->prefactor = 1 / (TS_PI * volume_of(box));
}

#endif
