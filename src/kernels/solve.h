/* The convolution in reciprocal space. An item is one mode of the rank's block, in either storage order. */
#ifndef TS_KERNELS_SOLVE_H
#define TS_KERNELS_SOLVE_H

#include "src/device/kernel_list.h"
#include "src/physics/vectors.h"

PHYSICS void solve_modes(const ts_domain *d, const ts_launch *launch, int32_t mode, double *sum)
{
    (void)launch, (void)sum;
    const ts_real weight = d->mesh.weight[mode];
    ts_real *value = d->mesh.modes + 2 * (int64_t)mode;
    value[0] *= weight;
    value[1] *= weight;
}

enum { MODE_SUMS = 1 + TS_TENSOR };

/* Adds the energy, and then the virial, of a mode with this |Q|^2, and on request of its mirror image, which the half
 * spectrum leaves out. */
PHYSICS void tally_mode(const ts_domain *d, int32_t mode, ts_real power, bool with_mirror, double *sum)
{
    const ts_mesh *mesh = &d->mesh;
    vec3 m = vec(0, 0, 0);
    int32_t rest = mode;
    UNROLL
    for (int place = 0; place < 3; place++) {
        const int axis = mesh->spectrum.axis[place], length = mesh->grid[axis];
        const int index = mesh->spectrum.first[place] + rest % mesh->spectrum.count[place];
        const double *row = d->geometry->reciprocal.vector[axis];
        rest /= mesh->spectrum.count[place];
        m = plus_times(m, (ts_real)(2 * index > length ? index - length : index),
                       vec((ts_real)row[0], (ts_real)row[1], (ts_real)row[2]));
        if (with_mirror && axis == 0 && index > 0 && 2 * index < length)
            power *= 2;
    }

    const double energy = power * mesh->weight[mode] / 2;
    double *virial = sum + 1;
    sum[0] += energy;
    virial[TS_XX] += energy;
    virial[TS_YY] += energy;
    virial[TS_ZZ] += energy;
    ADD_OUTER_PRODUCT(virial, m, times(power * mesh->slope[mode], m));
}

PHYSICS void solve_and_tally_modes(const ts_domain *d, const ts_launch *launch, int32_t mode, double *sum)
{
    const ts_real *value = d->mesh.modes + 2 * (int64_t)mode;
    tally_mode(d, mode, value[0] * value[0] + value[1] * value[1], true, sum);
    solve_modes(d, launch, mode, sum);
}

#endif
