/* Global coupling: the centre of mass's motion is taken out, what is left is rescaled, and groups follow the box. */
#ifndef TS_KERNELS_BATHS_H
#define TS_KERNELS_BATHS_H

#include "src/kernels/group_state.h"
#include "src/physics/bussi.h"
#include "src/physics/nose_hoover.h"

PHYSICS double bath_kt(const ts_dynamics *dynamics, int64_t step)
{
    return dynamics->kt_kj_mol +
           dynamics->kt_rise * ((double)step < dynamics->ramp_steps ? (double)step : dynamics->ramp_steps);
}

/* Once all of the system has added to these sums. */
PHYSICS void take_in_carries(ts_live *live, int first, int end)
{
    for (int carry = TS_SUMS + first; carry < TS_SUM_WORDS * TS_SUMS && carry < TS_SUMS + end; carry++) {
        live->sum[carry - TS_SUMS] += live->sum[carry];
        live->sum[carry] = 0;
    }
}

PHYSICS void sum_momenta_group(int shape, const ts_domain *d, const ts_launch *launch, group_handle group, double *sum)
{
    (void)launch;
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
FREQUENT_KERNELS(sum_momenta, false)

/* One item. Takes the whole system's sums, and clears them for the next time. */
PHYSICS void draw_bath_factors(const ts_domain *d, const ts_launch *launch, int32_t item, double *sum)
{
    (void)item, (void)sum;
    const ts_dynamics *dynamics = &d->dynamics;
    ts_live *live = d->live;
    take_in_carries(live, TS_SUM_MOMENTUM, TS_SUM_HEAT);
    const double kinetic = live->sum[TS_SUM_TWICE_KINETIC] / 2;
    const bool removes_drift = dynamics->removes_drift || launch->exact_temperature;
    double thermal = kinetic, drift[3];
    for (int k = 0; k < 3; k++) {
        drift[k] = dynamics->conserves_momentum ? live->sum[TS_SUM_MOMENTUM + k] / dynamics->total_mass_amu : 0;
        thermal -= drift[k] * live->sum[TS_SUM_MOMENTUM + k] / 2;
        live->sum[TS_SUM_MOMENTUM + k] = 0;
    }
    live->sum[TS_SUM_TWICE_KINETIC] = 0;
    const int64_t step = live->step + launch->step_offset;
    const double kt = bath_kt(dynamics, step), freedoms = dynamics->degrees_of_freedom;
    if (launch->exact_temperature)
        live->bath_scale = thermal > 0 ? sqrt(freedoms * kt / (2 * thermal)) : 1;
    else if (dynamics->thermostat == TS_THERMOSTAT_NOSE_HOOVER)
        live->bath_scale = chain_scale(live->chain_velocity, thermal, kt, freedoms, dynamics->coupling_in_tau);
    else
        live->bath_scale = bussi_scale(dynamics->seed, step, thermal, kt, freedoms, exp(-dynamics->coupling_in_tau));
    for (int k = 0; k < 3; k++)
        live->bath_brake[k] = ((removes_drift ? 0 : 1) - live->bath_scale) * drift[k];
    live->bath_heat +=
        QUANTISED(TS_HEAT_QUANTUM, live->bath_scale * live->bath_scale * thermal - (removes_drift ? kinetic : thermal));
    /* A checkpoint holds the chain in other units, and must give it back exactly. */
    for (int link = 0; TS_IS_REPRODUCIBLE && link < TS_CHAIN_LINKS; link++)
        live->chain_velocity[link] = QUANTISED(TS_CHAIN_QUANTUM, live->chain_velocity[link]);
}

PHYSICS void apply_bath_factors_group(int shape, const ts_domain *d, const ts_launch *launch, group_handle group,
                                      double *sum)
{
    (void)launch, (void)sum;
    const ts_live *live = d->live;
    const ts_real growth = (ts_real)(live->bath_scale - 1);
    const vec3 brake = vec((ts_real)live->bath_brake[0], (ts_real)live->bath_brake[1], (ts_real)live->bath_brake[2]);
    synchronous_group g;
    load_synchronous_group(shape, d, group, &g);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        add_velocity(&g.state.motion[i], plus_times(brake, growth, g.v[i]));
        d->motion[group.first_atom + i] = g.state.motion[i];
    }
}
FREQUENT_KERNELS(apply_bath_factors, false)

/* Only the centre of mass follows the box, which keeps the constraints. In a group with frozen atoms it is that
 * of their body, and has no velocity. A rebuild must come next. */
PHYSICS void follow_box_group(int shape, const ts_domain *d, const ts_launch *launch, group_handle group, double *sum)
{
    (void)sum;
    ts_motion *motion = d->motion + group.first_atom;
    bool is_pinned = false;
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++)
        is_pinned = is_pinned || group.kind->inverse_mass[i] == 0;
    for (int k = 0; k < 3; k++) {
        double mass = 0, moment = 0, momentum = 0;
        UNROLL
        for (int i = 0; i < shape_atoms(shape); i++) {
            const double own = is_pinned && group.kind->inverse_mass[i] > 0 ? 0 : group.kind->mass[i];
            mass += own;
            const double offset = is_pinned ? frozen_offset_nm(d, group.first_atom + i, k) : 0;
            moment += own * ((double)motion[i].position[k] - offset * TS_POSITIONS_PER_NM);
            momentum += own * motion[i].velocity[k];
        }
        UNROLL
        for (int i = 0; i < shape_atoms(shape); i++) {
            motion[i].position[k] += llrint(launch->growth[k] * moment / mass);
            motion[i].velocity[k] += launch->speeding[k] * momentum / mass;
        }
    }
}
GROUP_KERNEL(follow_box, true)

#endif
