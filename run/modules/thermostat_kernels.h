/* Global coupling: the motion of the centre of mass is set apart, and what is left is rescaled. */
#ifndef TS_RUN_MODULES_THERMOSTAT_KERNELS_H
#define TS_RUN_MODULES_THERMOSTAT_KERNELS_H

#include "src/device/module_kernel.h"
#include "src/kernels/group_state.h"
#include "src/physics/bussi.h"
#include "src/physics/nose_hoover.h"

typedef enum { NO_THERMOSTAT, BUSSI, LANGEVIN, NOSE_HOOVER } thermostat_method;

/* The momentum, the trace of m v v, and what the half steps add to that. */
enum { TWICE_KINETIC_SUM = 3, HALF_KICKS_SUM, MOTION_SUMS };

/* The launch's `variant` that rescales to the temperature of drawn velocities, without noise. */
enum { EXACT_RESCALING = 1 };

typedef struct {
    ts_heat_bath bath; /* first, since the integrator reads it for Langevin dynamics */
    double degrees_of_freedom, mass_amu;
    double time_ps, interval_in_tau; /* the coupling time, and the interval between couplings over it */
    uint64_t seed;
    thermostat_method method;
    bool takes_rest;        /* its atoms are those with none of the launch's group bits */
    bool sets_centre_apart; /* so that the centre of mass has no part in the temperature, */
    bool removes_drift;     /* and whether a coupling stops it */
    double *chain_velocity_per_ps;
    double scale, brake[3]; /* from one kernel to the next: each velocity is scaled, and gets this added */
    double drawn_kt;
    ts_target_kt target;
} thermostat_parameters;

PHYSICS bool is_taken(uint32_t mask, uint32_t group, bool takes_rest)
{
    return !group || ((mask & group) != 0) != takes_rest;
}

PHYSICS bool is_in_bath(const ts_domain *d, const ts_launch *launch, group_handle group)
{
    const thermostat_parameters *p = (const thermostat_parameters *)launch->parameters;
    return !launch->group || is_taken(d->identity[group.first_atom].group_mask, launch->group, p->takes_rest);
}

PHYSICS void sum_momenta_group(int shape, const ts_domain *d, const ts_launch *launch, group_handle group, double *sum)
{
    if (!is_in_bath(d, launch, group))
        return;
    synchronous_group g;
    load_synchronous_group(shape, d, group, &g);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        const vec3 momentum = times(g.state.kind->mass[i], g.v[i]);
        sum[0] += momentum.x;
        sum[1] += momentum.y;
        sum[2] += momentum.z;
        sum[TWICE_KINETIC_SUM] += dot(momentum, g.v[i]);
        if (averages_half_steps(d, launch))
            sum[HALF_KICKS_SUM] += g.state.kind->mass[i] * dot(half_kick(&g, i), half_kick(&g, i));
    }
}
FREQUENT_KERNELS(sum_momenta, false)
FREE_KERNEL(sum_momenta)
TS_MODULE_KERNEL(sum_momenta, MOTION_SUMS)
TS_MODULE_KERNEL(rigid_sum_momenta, MOTION_SUMS)
TS_MODULE_KERNEL(free_sum_momenta, MOTION_SUMS)

/* In a reproducible instance the chain is a whole number of quanta, so that it survives the change of units. */
PHYSICS double advance_chain(const thermostat_parameters *p, double thermal, double kt)
{
    double velocity[CHAIN_LINKS];
    for (int link = 0; link < CHAIN_LINKS; link++)
        velocity[link] = QUANTISED(TS_CHAIN_QUANTUM, p->chain_velocity_per_ps[link] * p->time_ps);
    const double scale = chain_scale(velocity, thermal, kt, p->degrees_of_freedom, p->interval_in_tau);
    for (int link = 0; link < CHAIN_LINKS; link++)
        p->chain_velocity_per_ps[link] = QUANTISED(TS_CHAIN_QUANTUM, velocity[link]) / p->time_ps;
    return scale;
}

/* One item. It takes the sums over the whole bath, and clears them for the next time. */
PHYSICS void draw_velocity_scale(const ts_domain *d, const ts_launch *launch, int32_t item, double *unused)
{
    (void)item, (void)unused;
    thermostat_parameters *p = (thermostat_parameters *)launch->parameters;
    double *sum = d->live->sum + launch->first_sum;
    take_in_carries(sum, MOTION_SUMS);
    const double kinetic = sum[TWICE_KINETIC_SUM] / 2;
    const bool is_exact = launch->variant == EXACT_RESCALING;
    const bool removes_drift = p->removes_drift || (is_exact && !launch->group);
    double thermal = kinetic, drift[3];
    for (int k = 0; k < 3; k++) {
        drift[k] = p->sets_centre_apart ? sum[k] / p->mass_amu : 0;
        thermal -= drift[k] * sum[k] / 2;
        sum[k] = 0;
    }
    const double held = thermal + sum[HALF_KICKS_SUM] / 2; /* at the target */
    sum[TWICE_KINETIC_SUM] = sum[HALF_KICKS_SUM] = 0;
    const int64_t step = d->live->step + launch->step_offset;
    const double kt = is_exact ? p->drawn_kt : target_kt_at(&p->target, step), freedoms = p->degrees_of_freedom;
    if (is_exact)
        p->scale = thermal > 0 ? sqrt(freedoms * kt / (2 * thermal)) : 1;
    else if (p->method == NOSE_HOOVER)
        p->scale = advance_chain(p, held, kt);
    else
        p->scale = bussi_scale(p->seed, step, held, kt, freedoms, exp(-p->interval_in_tau));
    for (int k = 0; k < 3; k++)
        p->brake[k] = ((removes_drift ? 0 : 1) - p->scale) * drift[k];
    d->live->heat += QUANTISED(TS_HEAT_QUANTUM, p->scale * p->scale * thermal - (removes_drift ? kinetic : thermal));
}
TS_MODULE_KERNEL(draw_velocity_scale, 0)

/* One item. The integrator knows only ramps, so that a schedule costs it nothing. */
PHYSICS void follow_schedule(const ts_domain *d, const ts_launch *launch, int32_t item, double *unused)
{
    (void)item, (void)unused;
    thermostat_parameters *p = (thermostat_parameters *)launch->parameters;
    p->bath.kt.first_kj_mol = target_kt_at(&p->target, d->live->step + launch->step_offset);
}
TS_MODULE_KERNEL(follow_schedule, 0)

PHYSICS void scale_velocities_group(int shape, const ts_domain *d, const ts_launch *launch, group_handle group,
                                    double *sum)
{
    (void)sum;
    if (!is_in_bath(d, launch, group))
        return;
    const thermostat_parameters *p = (const thermostat_parameters *)launch->parameters;
    const ts_real growth = (ts_real)(p->scale - 1);
    const vec3 brake = vec((ts_real)p->brake[0], (ts_real)p->brake[1], (ts_real)p->brake[2]);
    synchronous_group g;
    load_synchronous_group(shape, d, group, &g);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        if (group.may_be_frozen && group.kind->inverse_mass[i] == 0)
            continue;
        add_velocity(&g.state.motion[i], plus_times(brake, growth, g.v[i]));
        d->motion[group.first_atom + i] = g.state.motion[i];
    }
}
FREQUENT_KERNELS(scale_velocities, false)
FREE_KERNEL(scale_velocities)
TS_MODULE_KERNEL(scale_velocities, 0)
TS_MODULE_KERNEL(rigid_scale_velocities, 0)
TS_MODULE_KERNEL(free_scale_velocities, 0)

#endif
