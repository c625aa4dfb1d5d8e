/* Global coupling: the centre of mass's motion is taken out, and what is left is rescaled. */
#ifndef TS_KERNELS_BATHS_H
#define TS_KERNELS_BATHS_H

#include "src/kernels/group_state.h"
#include "src/physics/bussi.h"

PHYSICS void sum_momenta_group(int shape, const ts_domain *d, const ts_stage *stage, ts_group group, double *sum)
{
    (void)stage;
    synchronous_group g;
    load_synchronous_group(shape, d, group, &g);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        const vec3 momentum = times(g.state.kind->mass[i], g.v[i]);
        sum[0] += momentum.x;
        sum[1] += momentum.y;
        sum[2] += momentum.z;
        sum[3] += dot(momentum, g.v[i]);
    }
}
GROUP_KERNEL(sum_momenta)

/* One item. Takes the whole system's sums, and clears them for the next time. */
PHYSICS void draw_bath_factors(const ts_domain *d, const ts_stage *stage, int32_t item, double *sum)
{
    (void)item, (void)sum;
    const ts_dynamics *dynamics = &d->dynamics;
    ts_live *live = d->live;
    const double kinetic = live->sum[TS_SUM_TWICE_KINETIC] / 2;
    double thermal = kinetic;
    for (int k = 0; k < 3; k++) {
        live->bath_drift[k] = live->sum[TS_SUM_MOMENTUM + k] / dynamics->total_mass_amu;
        thermal -= live->bath_drift[k] * live->sum[TS_SUM_MOMENTUM + k] / 2;
        live->sum[TS_SUM_MOMENTUM + k] = 0;
    }
    live->sum[TS_SUM_TWICE_KINETIC] = 0;
    if (stage->exact_temperature)
        live->bath_scale = thermal > 0 ? sqrt(dynamics->degrees_of_freedom * dynamics->kt_kj_mol / (2 * thermal)) : 1;
    else
        live->bath_scale = bussi_scale(dynamics->seed, live->step + stage->step_offset, thermal, dynamics->kt_kj_mol,
                                       dynamics->degrees_of_freedom, dynamics->bussi_memory);
    live->bath_heat += live->bath_scale * live->bath_scale * thermal - kinetic;
}

PHYSICS void apply_bath_factors_group(int shape, const ts_domain *d, const ts_stage *stage, ts_group group, double *sum)
{
    (void)stage, (void)sum;
    const ts_live *live = d->live;
    const ts_real growth = (ts_real)(live->bath_scale - 1);
    const vec3 brake = times(-(ts_real)live->bath_scale, vec((ts_real)live->bath_drift[0], (ts_real)live->bath_drift[1],
                                                             (ts_real)live->bath_drift[2]));
    synchronous_group g;
    load_synchronous_group(shape, d, group, &g);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        add_velocity(&g.state.motion[i], plus_times(brake, growth, g.v[i]));
        d->motion[group.first_atom + i] = g.state.motion[i];
    }
}
GROUP_KERNEL(apply_bath_factors)

#endif
