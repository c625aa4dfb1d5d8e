/* A rigid group in registers, for the kernels whose items are groups. A free atom is a group of one.
 *
 * Kernels work out small changes in single precision and add them to the 64-bit state. */
#ifndef TS_KERNELS_GROUP_STATE_H
#define TS_KERNELS_GROUP_STATE_H

#include "src/kernels/sites.h"
#include "src/physics/constraints.h"

/* A frozen atom's inverse mass is 0. `may_be_frozen` is a constant in each kernel. */
typedef struct {
    int32_t first_atom;
    const ts_update_group_kind *kind;
    bool may_be_frozen;
} group_handle;

typedef struct {
    ts_motion motion[TS_MAX_GROUP_ATOMS];
    ts_box reciprocal; /* loaded with the rest, since small systems wait for each load in turn */
    const ts_update_group_kind *kind;
    int32_t first, slot[TS_MAX_GROUP_ATOMS];
    vec3 r[TS_MAX_GROUP_ATOMS]; /* from the first atom */
    vec3 v[TS_MAX_GROUP_ATOMS];
    vec3 a[TS_MAX_GROUP_ATOMS]; /* without the constraint forces */
    bool uses_force64[TS_MAX_GROUP_ATOMS], may_be_frozen;
} group_state;

#define FOR_ITS_SHAPE(function, shape, ...)            \
    do {                                               \
        if ((shape) == TS_SHAPE_WATER)                 \
            function(TS_SHAPE_WATER, __VA_ARGS__);     \
        else if ((shape) == 1)                         \
            function(1, __VA_ARGS__);                  \
        else if ((shape) == 2)                         \
            function(2, __VA_ARGS__);                  \
        else if ((shape) == 3)                         \
            function(3, __VA_ARGS__);                  \
        else if ((shape) == 4)                         \
            function(4, __VA_ARGS__);                  \
        else                                           \
            function(TS_MAX_GROUP_ATOMS, __VA_ARGS__); \
    } while (0)

/* A group that is no bundle is its own only member. */
PHYSICS ts_update_group member_of(const ts_domain *d, ts_update_group group, int32_t m)
{
    if (group.shape != TS_SHAPE_BUNDLE)
        return group;
    ts_update_group member = d->templates.members[d->templates.groups[group.kind].first_member + m];
    member.first_atom += group.first_atom;
    return member;
}

PHYSICS ts_update_group_kind kind_as_frozen(const ts_domain *d, ts_update_group group)
{
    ts_update_group_kind kind = d->templates.groups[group.kind];
    UNROLL
    for (int i = 0; i < TS_MAX_GROUP_ATOMS; i++)
        if (d->frozen_group && i < shape_atoms(group.shape) &&
            d->identity[group.first_atom + i].group_mask & d->frozen_group)
            kind.inverse_mass[i] = 0;
    return kind;
}

/* Defines the kernel `name` from name_group(shape, domain, launch, handle, sum), with a copy for each shape.
 * Virtual sites
 * pass on their forces first, and follow their parents afterwards if the kernel `moves` atoms. */
#define GROUP_KERNEL(name, moves)                                                                                      \
    PHYSICS void name(const ts_domain *d, const ts_launch *launch, int32_t item, double *sum)                          \
    {                                                                                                                  \
        if (item >= d->live->n_groups)                                                                                 \
            return;                                                                                                    \
        const ts_update_group group = d->groups[item];                                                                 \
        const ts_update_group_kind *bundle = group.shape == TS_SHAPE_BUNDLE ? &d->templates.groups[group.kind] : NULL; \
        if (bundle)                                                                                                    \
            pass_on_site_forces(d, bundle, group.first_atom, NULL);                                                    \
        for (int32_t m = 0; m < (bundle ? bundle->n_members : 1); m++) {                                               \
            const ts_update_group member = member_of(d, group, m);                                                     \
            const ts_update_group_kind kind = kind_as_frozen(d, member);                                               \
            const group_handle handle = {member.first_atom, &kind, true};                                              \
            FOR_ITS_SHAPE(name##_group, member.shape, d, launch, handle, sum);                                         \
        }                                                                                                              \
        if (bundle && (moves))                                                                                         \
            place_sites(d, bundle, group.first_atom);                                                                  \
    }

/* Defines a leaner kernel as well: rigid_name, for systems without sites or frozen atoms. */
#define FREQUENT_KERNELS(name, moves)                                                                 \
    GROUP_KERNEL(name, moves)                                                                         \
    PHYSICS void rigid_##name(const ts_domain *d, const ts_launch *launch, int32_t item, double *sum) \
    {                                                                                                 \
        if (item >= d->live->n_groups)                                                                \
            return;                                                                                   \
        const ts_update_group group = d->groups[item];                                                \
        FOR_ITS_SHAPE(name##_group, group.shape, d, launch, handle_of(d, group), sum);                \
    }

/* And free_name, for those without constraints either. */
#define FREE_KERNEL(name)                                                                            \
    PHYSICS void free_##name(const ts_domain *d, const ts_launch *launch, int32_t item, double *sum) \
    {                                                                                                \
        if (item < d->live->n_groups)                                                                \
            name##_group(1, d, launch, handle_of(d, d->groups[item]), sum);                          \
    }

#define INTEGRATOR_KERNELS(name) FREQUENT_KERNELS(name, true) FREE_KERNEL(name)

PHYSICS group_handle handle_of(const ts_domain *d, ts_update_group group)
{
    const group_handle handle = {group.first_atom, &d->templates.groups[group.kind], false};
    return handle;
}

PHYSICS vec3 velocity_of(const ts_motion *motion)
{
    return vec((ts_real)motion->velocity[0], (ts_real)motion->velocity[1], (ts_real)motion->velocity[2]);
}

PHYSICS void load_group(int shape, const ts_domain *d, group_handle group, group_state *g)
{
    g->reciprocal = d->geometry->reciprocal;
    g->first = group.first_atom;
    g->kind = group.kind;
    g->may_be_frozen = group.may_be_frozen;
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        g->slot[i] = d->slot_of[g->first + i];
        g->motion[i] = d->motion[g->first + i];
    }
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        g->r[i] = displacement(g->motion[i].position, g->motion[0].position);
        g->v[i] = velocity_of(&g->motion[i]);
        g->uses_force64[i] = has_force64(d, g->slot[i]);
        g->a[i] = times(g->kind->inverse_mass[i], total_force(d, g->first + i, g->slot[i]));
    }
}

/* From the centre of a frozen atom's body, along the axes of a barostat. */
PHYSICS double frozen_offset_nm(const ts_domain *d, int32_t atom, int axis)
{
    return d->frozen_offset_column < 0 ? 0 : columns_of(d, atom)[d->frozen_offset_column + axis];
}

PHYSICS void add_velocity(ts_motion *motion, vec3 change)
{
    motion->velocity[0] += change.x;
    motion->velocity[1] += change.y;
    motion->velocity[2] += change.z;
}

/* A group at the time of its positions, as velocity Verlet has it. */
typedef struct {
    group_state state;
    constraint_frame frame;
    vec3 v[TS_MAX_GROUP_ATOMS];
} synchronous_group;

PHYSICS void load_synchronous_group(int shape, const ts_domain *d, group_handle group, synchronous_group *s)
{
    const group_state *g = &s->state;
    load_group(shape, d, group, &s->state);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++)
        s->v[i] = times((ts_real)d->dynamics.timestep_ps / 2, g->a[i]);
    build_frame(shape, g->kind, g->r, &s->frame);
    project_velocities(shape, g->kind, &s->frame, g->v, s->v);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++)
        s->v[i] = plus(g->v[i], s->v[i]);
}

#endif
