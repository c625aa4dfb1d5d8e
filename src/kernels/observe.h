/* Measurements. None of them changes the state. */
#ifndef TS_KERNELS_OBSERVE_H
#define TS_KERNELS_OBSERVE_H

#include "src/kernels/atomics.h"
#include "src/kernels/group_centre.h"
#include "src/kernels/images.h"
#include "src/kernels/rigid_virial.h"
#include "src/model/frame.h"

PHYSICS int64_t export_place(const ts_domain *d, const ts_launch *launch, int32_t atom)
{
    return launch->by_id ? d->identity[atom].id : atom;
}

PHYSICS void export_vector(const ts_domain *d, const ts_launch *launch, int32_t atom, vec3 v)
{
    double *out = (double *)launch->buffer + 3 * export_place(d, launch, atom);
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

/* `sum` starts at TS_SUM_KINETIC. */
PHYSICS void add_kinetic_tensor(int shape, const synchronous_group *g, bool has_half_steps, double *sum)
{
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++)
        ADD_OUTER_PRODUCT(sum, g->v[i], times(g->state.kind->mass[i], g->v[i]));
    if (!has_half_steps)
        return;
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        const vec3 kick = half_kick(g, i), impulse = times(g->state.kind->mass[i], kick);
        ADD_OUTER_PRODUCT(sum, kick, impulse);
        sum[TS_SUM_HALF_KICKS - TS_SUM_KINETIC] += dot(kick, impulse);
    }
}

/* The virial of the forces on a group's atoms about its centre, along each axis. */
PHYSICS vec3 virial_about_centre(int shape, const ts_domain *d, group_handle group, const group_state *g)
{
    const group_centre centre = centre_of(shape, d, group, g->motion);
    const double *c = centre.from_first_nm;
    vec3 virial = vec(0, 0, 0);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        const vec3 arm = minus(g->r[i], vec((ts_real)c[0], (ts_real)c[1], (ts_real)c[2]));
        const vec3 force = load_in_group(d, g, i);
        virial = plus(virial, vec(arm.x * force.x, arm.y * force.y, arm.z * force.z));
    }
    return virial;
}

/* Sums the constraint virial and m v v, and with `launch->variant` the inner virial. */
PHYSICS void observe_motion_group(int shape, const ts_domain *d, const ts_launch *launch, group_handle group,
                                  double *sum)
{
    synchronous_group g;
    load_synchronous_group(shape, d, group, &g);
    const bool has_half_steps = averages_half_steps(d, launch);
    add_kinetic_tensor(shape, &g, has_half_steps, sum + TS_TENSOR);
    if (shape == 1 && !(group.may_be_frozen && d->frozen_group))
        return;
    double rigid[TS_TENSOR] = {0}, *inner = sum + (TS_SUM_INNER_VIRIAL - TS_SUM_VIRIAL);
    add_rigid_virial(shape, d, &g.state, &g.frame, g.v, rigid);
    if (has_half_steps)
        add_virial_of_half_kicks(shape, &g, rigid);
    UNROLL
    for (int k = 0; k < TS_TENSOR; k++)
        sum[k] += rigid[k];
    if (!launch->variant)
        return;
    const vec3 of_forces = virial_about_centre(shape, d, group, &g.state);
    inner[0] += rigid[TS_XX] + of_forces.x;
    inner[1] += rigid[TS_YY] + of_forces.y;
    inner[2] += rigid[TS_ZZ] + of_forces.z;
}
FREQUENT_KERNELS(observe_motion, false)

/* Free atoms have only m v v. */
PHYSICS void free_observe_motion(const ts_domain *d, const ts_launch *launch, int32_t item, double *sum)
{
    if (item >= d->live->n_groups)
        return;
    synchronous_group g;
    load_synchronous_group(1, d, handle_of_free(d, d->groups[item]), &g);
    add_kinetic_tensor(1, &g, averages_half_steps(d, launch), sum);
}

/* Those of sites are left as they are. */
PHYSICS void export_velocities_group(int shape, const ts_domain *d, const ts_launch *launch, group_handle group,
                                     double *sum)
{
    (void)sum;
    synchronous_group g;
    load_synchronous_group(shape, d, group, &g);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++)
        export_vector(d, launch, group.first_atom + i, g.v[i]);
}
GROUP_KERNEL(export_velocities, false)

PHYSICS void export_forces(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    (void)sum;
    if (atom >= d->live->n_home)
        return;
    const bool has_shares = d->networks.has_sites && d->membership[atom].is_networked;
    export_vector(d, launch, atom,
                  has_shares ? vector_at(d->networks.results[atom].force) : total_force(d, atom, d->slot_of[atom]));
}

/* `width` columns, from number `component` on. */
PHYSICS void export_columns(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    (void)sum;
    double *out = (double *)launch->buffer;
    for (int c = 0; atom < d->live->n_home && c < launch->width; c++)
        out[export_place(d, launch, atom) * launch->width + c] = columns_of(d, atom)[launch->component + c];
}

PHYSICS void export_frame(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    (void)sum;
    if (atom >= d->live->n_home)
        return;
    ts_frame_atom *out = (ts_frame_atom *)launch->buffer + export_place(d, launch, atom);
    const int64_t *position = d->motion[atom].position;
    const int32_t *image = d->identity[atom].image;
#ifdef TS_REPRODUCIBLE
    ts_migrant wrapped = {.motion = d->motion[atom], .identity = d->identity[atom]};
    wrap_with(d->geometry, d->periodic, d->motion[group_leader(d, d->identity, atom)].position, wrapped.motion.position,
              wrapped.identity.image);
    position = wrapped.motion.position;
    image = wrapped.identity.image;
#endif
    UNROLL
    for (int k = 0; k < 3; k++) {
        out->position_nm[k] = (float)position_distance(position[k], 0);
        out->image[k] = image[k];
    }
}

/* A reproducible instance plans by the largest displacement instead. */
PHYSICS void add_displacement_moments(const ts_domain *d, int32_t slot, ts_xyzq then, double *moment)
{
    if (TS_IS_REPRODUCIBLE)
        return;
    const ts_xyzq now = d->xyzq[slot];
    const ts_real d2 = squared_displacement(now, then), charge = REAL(fabs)(now.charge);
    const ts_real weight = d->templates.displacement_weight[d->lj_type[slot]];
    moment[TS_CHARGE_D2] += charge * d2;
    moment[TS_CHARGE_D4] += charge * d2 * d2;
    moment[TS_TYPE_D2] += weight * d2;
    moment[TS_TYPE_D4] += weight * d2 * d2;
}

PHYSICS void find_largest_displacement(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    (void)launch, (void)sum;
    if (atom >= d->live->n_home)
        return;
    const ts_xyzq now = d->xyzq[d->slot_of[atom]];
    raise_shared(&d->live->largest_displacement2, squared_displacement(now, d->searched_at[atom]));
    if (!TS_IS_REPRODUCIBLE)
        return;
    const ts_real since_pruning = squared_displacement(now, d->pruned_at[atom]);
    raise_shared(&d->live->largest_prune_displacement2, since_pruning);
    raise_shared(&d->live->recent_displacement2, since_pruning);
}

/* Before each pruning. Sums the moments of the displacements since the last one, and counts the atoms past a limit.
 * Where no brick of a mesh needs them near their places, two atoms may share what the searched list has beyond the
 * pruned. */
PHYSICS void measure_prune_displacement(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    (void)launch;
    if (atom >= d->live->n_home)
        return;
    const int32_t slot = d->slot_of[atom];
    const ts_real limit = d->dynamics.displacement_limit_nm;
    const ts_real spare = (d->live->search_radius_nm - d->live->prune_radius_nm) / 2;
    const ts_real furthest = (d->mesh.order && d->mesh.has_margins) || spare < 0 ? limit : limit + spare;
    add_displacement_moments(d, slot, d->pruned_at[atom], sum);
    sum[TS_DISPLACEMENT_MOMENTS] += squared_displacement(d->xyzq[slot], d->searched_at[atom]) > furthest * furthest ||
                                    squared_displacement(d->xyzq[slot], d->pruned_at[atom]) > limit * limit;
    d->pruned_at[atom] = d->xyzq[slot];
}

/* At the end of an interval. The same, after the moments of the displacements since the search. */
PHYSICS void measure_displacement(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    if (atom >= d->live->n_home)
        return;
    add_displacement_moments(d, d->slot_of[atom], d->searched_at[atom], sum);
    measure_prune_displacement(d, launch, atom, sum + TS_DISPLACEMENT_MOMENTS);
}

#endif
