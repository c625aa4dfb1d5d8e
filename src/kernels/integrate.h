/* One step of a group: sum the forces, kick, drift, constrain, and write what the next step's forces need. */
#ifndef TS_KERNELS_INTEGRATE_H
#define TS_KERNELS_INTEGRATE_H

#include "src/kernels/group_state.h"
#include "src/kernels/langevin_noise.h"

/* What the constraints add to the group's move. False if they cannot be met. */
PHYSICS bool constrain_move(int shape, const group_state *g, const vec3 *move, vec3 *correction)
{
    vec3 moved[TS_MAX_GROUP_ATOMS];
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++)
        moved[i] = plus(g->r[i], move[i]);
    return constrain_positions(shape, g->kind, g->may_be_frozen, g->r, moved, correction);
}

/* Moves the group by `move` as far as the constraints allow, and changes its velocities by `kick` and by what they
 * took away. `settled` is that correction where the caller has it, or null. A group that cannot be moved stays, and is
 * reported, so that all later indices stay in range. */
PHYSICS void drift(int shape, const ts_domain *d, group_state *g, const vec3 *move, const vec3 *kick,
                   const vec3 *settled, ts_real inverse_dt)
{
    if (g->is_networked) {
        take_planned_move(d, g->first);
        return;
    }
    vec3 moved[TS_MAX_GROUP_ATOMS], found[TS_MAX_GROUP_ATOMS];
    const vec3 *correction = settled ? settled : found;
    bool sound = settled || constrain_move(shape, g, move, found);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        moved[i] = plus(move[i], correction[i]);
        sound = sound && is_within_limit(d, moved[i]);
    }
    if (!sound) {
        d->live->failed_atom = d->identity[g->first].id + 1;
        return;
    }
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        displace(g->motion[i].position, moved[i]);
        add_velocity(&g->motion[i], plus_times(kick[i], inverse_dt, correction[i]));
        d->motion[g->first + i] = g->motion[i];
        publish_position(d, &g->reciprocal, g->first + i, g->slot[i], g->motion[i].position, g->kind->charge[i]);
        clear_slot_force(d, g->slot[i], g->uses_force64[i]);
    }
}

PHYSICS void plan_leapfrog_step(int shape, ts_real dt, const group_state *g, vec3 *move, vec3 *kick)
{
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        kick[i] = times(dt, g->a[i]);
        move[i] = times(dt, plus(g->v[i], kick[i]));
    }
}

PHYSICS void leapfrog_group(int shape, const ts_domain *d, const ts_launch *launch, group_handle group, double *sum)
{
    (void)launch, (void)sum;
    const ts_real dt = (ts_real)d->dynamics.timestep_ps;
    group_state g;
    vec3 kick[TS_MAX_GROUP_ATOMS], move[TS_MAX_GROUP_ATOMS];
    load_group(shape, d, group, &g);
    plan_leapfrog_step(shape, dt, &g, move, kick);
    drift(shape, d, &g, move, kick, NULL, 1 / dt);
}
INTEGRATOR_KERNELS(leapfrog)

/* Without friction or noise for an atom that is in no bath. */
PHYSICS ts_heat_bath langevin_bath_for(const ts_domain *d, const uint32_t *group_mask)
{
    ts_heat_bath bath = *d->dynamics.langevin[0];
    for (int32_t next = 1; bath.group && !(bath.group & *group_mask); next++) {
        const ts_heat_bath none = {{0, 0, 0}, 0, 0, 0};
        bath = next < d->dynamics.n_langevin ? *d->dynamics.langevin[next] : none;
    }
    return bath;
}

PHYSICS ts_heat_bath langevin_bath_of(const ts_domain *d, int32_t atom)
{
    return langevin_bath_for(d, &d->identity[atom].group_mask);
}

PHYSICS vec3 thermal_noise(const ts_domain *d, const ts_launch *launch, const ts_heat_bath *bath, int64_t id,
                           ts_real inverse_mass)
{
    const int64_t step = d->live->step + launch->step_offset;
    return langevin_noise(d->dynamics.seed, step, id, noise_variance_of(bath, step) * inverse_mass);
}

/* BAOAB: friction and noise act half way through the drift. Returns the heat that they give. */
PHYSICS double plan_langevin_step(int shape, ts_real dt, ts_real friction, const group_state *g, const vec3 *noise,
                                  vec3 *move, vec3 *kick)
{
    constraint_frame frame = {{{0, 0, 0}}, {{0}}};
    vec3 v[TS_MAX_GROUP_ATOMS], thermal_kick[TS_MAX_GROUP_ATOMS];
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++)
        kick[i] = times(dt, g->a[i]);
    build_frame(shape, g->kind, g->r, &frame);
    project_velocities(shape, g->kind, &frame, g->v, kick);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        v[i] = plus(g->v[i], kick[i]);
        thermal_kick[i] = plus_times(noise[i], -friction, v[i]);
    }
    project_velocities(shape, g->kind, &frame, v, thermal_kick);
    ts_real gained = 0;
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        const vec3 mean = plus_times(v[i], (ts_real)0.5, thermal_kick[i]);
        gained += g->kind->mass[i] * dot(mean, thermal_kick[i]);
        move[i] = times(dt, mean);
        kick[i] = plus(kick[i], thermal_kick[i]);
    }
    return QUANTISED(TS_HEAT_QUANTUM, gained);
}

PHYSICS void leapfrog_langevin_group(int shape, const ts_domain *d, const ts_launch *launch, group_handle group,
                                     double *heat)
{
    const ts_real dt = (ts_real)d->dynamics.timestep_ps;
    const ts_heat_bath bath = langevin_bath_of(d, group.first_atom);
    group_state g;
    vec3 noise[TS_MAX_GROUP_ATOMS], kick[TS_MAX_GROUP_ATOMS], move[TS_MAX_GROUP_ATOMS];
    load_group(shape, d, group, &g);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++)
        noise[i] = thermal_noise(d, launch, &bath, d->id_of[g.first + i], g.kind->inverse_mass[i]);
    const double gained = plan_langevin_step(shape, dt, bath.friction, &g, noise, move, kick);
    *heat += g.is_networked ? 0 : gained;
    drift(shape, d, &g, move, kick, NULL, 1 / dt);
}
INTEGRATOR_KERNELS(leapfrog_langevin)

/* One item, after a run of steps. */
PHYSICS void count_steps(const ts_domain *d, const ts_launch *launch, int32_t item, double *sum)
{
    (void)item, (void)sum;
    d->live->step += launch->step_offset;
}

/* Brings the coordinates as read onto the constraints. */
PHYSICS void satisfy_constraints_group(int shape, const ts_domain *d, const ts_launch *launch, group_handle group,
                                       double *sum)
{
    (void)launch, (void)sum;
    const vec3 none[TS_MAX_GROUP_ATOMS] = {{0, 0, 0}};
    group_state g;
    load_group(shape, d, group, &g);
    drift(shape, d, &g, none, none, NULL, 0);
}
GROUP_KERNEL(satisfy_constraints, true)

PHYSICS void draw_velocities_group(int shape, const ts_domain *d, const ts_launch *launch, group_handle group,
                                   double *sum)
{
    (void)launch, (void)sum;
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        const int32_t atom = group.first_atom + i;
        const vec3 noise = gaussian_vector(random_bits(d->dynamics.seed, FOR_VELOCITIES, 0, d->identity[atom].id));
        const vec3 v = times(REAL(sqrt)((ts_real)d->live->drawn_kt_kj_mol * group.kind->inverse_mass[i]), noise);
        d->motion[atom].velocity[0] = v.x;
        d->motion[atom].velocity[1] = v.y;
        d->motion[atom].velocity[2] = v.z;
    }
}
GROUP_KERNEL(draw_velocities, false)

/* Turns velocities at the time of the positions into the integrator's own: those of a step that ends here, and began on
 * the constraints. Their part along the constraints counts only in the half steps' kinetic energy, so it is left
 * out where that is not taken, or forces are too large for such a step. */
PHYSICS void kick_back_half_step_group(int shape, const ts_domain *d, const ts_launch *launch, group_handle group,
                                       double *sum)
{
    (void)sum;
    const ts_real dt = (ts_real)d->dynamics.timestep_ps;
    group_state g;
    constraint_frame frame = {{{0, 0, 0}}, {{0}}};
    vec3 change[TS_MAX_GROUP_ATOMS] = {{0, 0, 0}}, correction[TS_MAX_GROUP_ATOMS] = {{0, 0, 0}};
    vec3 back[TS_MAX_GROUP_ATOMS];
    load_group(shape, d, group, &g);
    if (g.is_networked) {
        add_velocity(&d->motion[g.first], vector_at(d->networks.results[g.first].kick));
        return;
    }
    build_frame(shape, g.kind, g.r, &frame);
    project_velocities(shape, g.kind, &frame, g.v, change);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        change[i] = plus_times(change[i], -dt / 2, g.a[i]);
        back[i] = times(-dt, plus(g.v[i], change[i]));
    }
    bool sound = averages_half_steps(d, launch) && constrain_move(shape, &g, back, correction);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++)
        sound = sound && is_within_limit(d, plus(back[i], correction[i]));
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++)
        add_velocity(&d->motion[g.first + i], sound ? plus_times(change[i], -1 / dt, correction[i]) : change[i]);
}
GROUP_KERNEL(kick_back_half_step, false)

#endif
