/* What the influence function is made from. Only its first three fields depend on the box. */
#ifndef TS_EWALD_INFLUENCE_H
#define TS_EWALD_INFLUENCE_H

#include "src/physics/portable.h"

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

#endif
