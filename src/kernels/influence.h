/* The influence function with the least RMS force error under analytic differentiation:
 *
 *     weight(m) = s U^2 / (pi V (sum of U^2) (sum of U^2 m^2)),
 *
 * with sums over the aliases of m. The aliases' own s is left out of the numerator, as the split makes it small.
 * With Q the unnormalised transform of the spread charges, and sums over the full spectrum,
 *
 *     energy = sum of weight |Q|^2 / 2,    virial = energy * identity + sum of slope |Q|^2 m m,
 *
 * where m = k / (2 pi), so that slope is the derivative of weight by m^2. */
#ifndef TS_KERNELS_INFLUENCE_H
#define TS_KERNELS_INFLUENCE_H

#include "src/device/kernel_list.h"
#include "src/ewald/influence.h"

PHYSICS ts_split_sample split_at(const ts_split_sample *samples, double kappa)
{
    const double place = kappa * TS_SAMPLES_PER_KAPPA;
    const int below = (int)place;
    const ts_split_sample *s = samples + below;
    const double t = place - below, rise = s[1].value - s[0].value;
    const double start = s[0].slope / TS_SAMPLES_PER_KAPPA, end = s[1].slope / TS_SAMPLES_PER_KAPPA;
    const double square = 3 * rise - 2 * start - end, cube = start + end - 2 * rise;
    const ts_split_sample sample = {s[0].value + t * (start + t * (square + t * cube)),
                                    (start + t * (2 * square + 3 * t * cube)) * TS_SAMPLES_PER_KAPPA};
    return sample;
}

/* `launch->buffer` is a ts_influence. The slope is that of s / m^2 alone: the other factor corrects the mesh's
 * distortion, which does not change when the box is scaled. */
PHYSICS void weigh_modes(const ts_domain *d, const ts_launch *launch, int32_t mode, double *sum)
{
    (void)sum;
    const ts_influence *influence = (const ts_influence *)launch->buffer;
    const ts_spectrum *block = &d->mesh.spectrum;
    ts_axis_mode along[3];
    double m2 = 0, alias_m2 = 0, scale = influence->prefactor;
    UNROLL
    for (int32_t level = 0, rest = mode, first = 0; level < 3; level++) {
        along[level] = influence->modes[first + rest % block->count[level]];
        rest /= block->count[level];
        first += block->count[level];
    }
    UNROLL
    for (int i = 0; i < 3; i++) {
        scale *= along[i].gain;
        UNROLL
        for (int j = 0; j < 3; j++) {
            const double product = influence->metric[block->axis[i]][block->axis[j]];
            m2 += product * along[i].frequency * along[j].frequency;
            alias_m2 += product * (along[i].mean * along[j].mean + (i == j ? along[i].variance : 0));
        }
    }
    /* A box may shrink past the samples before the host has given it a new mesh. */
    const double kappa = fmin(influence->kappa_per_m * sqrt(m2), (influence->n_samples - 1.5) / TS_SAMPLES_PER_KAPPA);
    const ts_split_sample s = split_at(influence->samples, kappa);
    d->mesh.weight[mode] = m2 > 0 ? (ts_real)(scale / alias_m2 * s.value) : 0;
    d->mesh.slope[mode] = m2 > 0 ? (ts_real)(scale / alias_m2 * (kappa * s.slope / 2 - s.value) / m2) : 0;
}

#endif
