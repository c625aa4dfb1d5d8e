/* Measurements. None of them changes the state. */
#ifndef TS_KERNELS_OBSERVE_H
#define TS_KERNELS_OBSERVE_H

#include "src/kernels/atomics.h"
#include "src/kernels/images.h"
#include "src/kernels/rigid_virial.h"
#include "src/model/frame.h"

PHYSICS int64_t export_place(const ts_domain *d, const ts_stage *stage, int32_t atom)
{
    return stage->by_id ? d->identity[atom].id : atom;
}

PHYSICS void export_vector(const ts_domain *d, const ts_stage *stage, int32_t atom, vec3 v)
{
    double *out = (double *)stage->buffer + 3 * export_place(d, stage, atom);
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

/* Sums the constraint virial and m v v. */
PHYSICS void observe_motion_group(int shape, const ts_domain *d, const ts_stage *stage, group_handle group, double *sum)
{
    (void)stage;
    synchronous_group g;
    load_synchronous_group(shape, d, group, &g);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++)
        ADD_OUTER_PRODUCT(sum + TS_TENSOR, g.v[i], times(g.state.kind->mass[i], g.v[i]));
    add_rigid_virial(shape, d, &g.state, &g.frame, g.v, sum);
}
GROUP_KERNEL(observe_motion, false)

/* Those of sites are left as they are. */
PHYSICS void export_velocities_group(int shape, const ts_domain *d, const ts_stage *stage, group_handle group,
                                     double *sum)
{
    (void)sum;
    synchronous_group g;
    load_synchronous_group(shape, d, group, &g);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++)
        export_vector(d, stage, group.first_atom + i, g.v[i]);
}
GROUP_KERNEL(export_velocities, false)

PHYSICS void export_forces(const ts_domain *d, const ts_stage *stage, int32_t atom, double *sum)
{
    (void)sum;
    if (atom < d->live->n_home)
        export_vector(d, stage, atom, total_force(d, atom, d->slot_of[atom]));
}

PHYSICS void export_frame(const ts_domain *d, const ts_stage *stage, int32_t atom, double *sum)
{
    (void)sum;
    if (atom >= d->live->n_home)
        return;
    ts_frame_atom *out = (ts_frame_atom *)stage->buffer + export_place(d, stage, atom);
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

/* A reproducible instance plans by the longest travel instead. */
PHYSICS void add_travel_moments(const ts_domain *d, int32_t slot, ts_site then, double *moment)
{
    if (TS_IS_REPRODUCIBLE)
        return;
    const ts_site now = d->site[slot];
    const ts_real d2 = squared_travel(now, then), charge = REAL(fabs)(now.charge);
    const ts_real weight = d->templates.travel_weight[d->lj_type[slot]];
    moment[TS_CHARGE_D2] += charge * d2;
    moment[TS_CHARGE_D4] += charge * d2 * d2;
    moment[TS_TYPE_D2] += weight * d2;
    moment[TS_TYPE_D4] += weight * d2 * d2;
}

PHYSICS void find_longest_travel(const ts_domain *d, const ts_stage *stage, int32_t atom, double *sum)
{
    (void)stage, (void)sum;
    if (atom >= d->live->n_home)
        return;
    const ts_site now = d->site[d->slot_of[atom]];
    raise_shared(&d->live->largest_travel2, squared_travel(now, d->searched_at[atom]));
    if (!TS_IS_REPRODUCIBLE)
        return;
    const ts_real since_pruning = squared_travel(now, d->pruned_at[atom]);
    raise_shared(&d->live->largest_prune_travel2, since_pruning);
    raise_shared(&d->live->recent_travel2, since_pruning);
}

/* Before each pruning. Sums the moments of the travel since the last one, and counts the strays. */
PHYSICS void measure_prune_travel(const ts_domain *d, const ts_stage *stage, int32_t atom, double *sum)
{
    (void)stage;
    if (atom >= d->live->n_home)
        return;
    const int32_t slot = d->slot_of[atom];
    const ts_real limit = d->dynamics.travel_limit_nm;
    add_travel_moments(d, slot, d->pruned_at[atom], sum);
    sum[TS_TRAVEL_MOMENTS] += squared_travel(d->site[slot], d->searched_at[atom]) > limit * limit;
    d->pruned_at[atom] = d->site[slot];
}

/* At the end of an interval. The same, after the moments of the travel since the search. */
PHYSICS void measure_travel(const ts_domain *d, const ts_stage *stage, int32_t atom, double *sum)
{
    if (atom >= d->live->n_home)
        return;
    add_travel_moments(d, d->slot_of[atom], d->searched_at[atom], sum);
    measure_prune_travel(d, stage, atom, sum + TS_TRAVEL_MOMENTS);
}

#endif
