/* A rigid group in registers, for the kernels whose items are groups. A free atom is a group of one.
 *
 * Kernels work out small changes in single precision and add them to the 64-bit state. */
#ifndef TS_KERNELS_GROUP_STATE_H
#define TS_KERNELS_GROUP_STATE_H

#include "src/engine/kernel_list.h"
#include "src/kernels/coordinates.h"
#include "src/physics/constraints.h"

typedef struct {
    int32_t first;
    const ts_group_kind *kind;
    int32_t slot[TS_MAX_GROUP_ATOMS];
    ts_motion motion[TS_MAX_GROUP_ATOMS];
    vec3 r[TS_MAX_GROUP_ATOMS]; /* from the first atom */
    vec3 v[TS_MAX_GROUP_ATOMS];
    vec3 a[TS_MAX_GROUP_ATOMS]; /* without the constraint forces */
} group_state;

/* Defines the kernel `name` from name_group(shape, domain, stage, group, sum), with an instance for each shape. */
#define GROUP_KERNEL(name)                                                                  \
    PHYSICS void name(const ts_domain *d, const ts_stage *stage, int32_t item, double *sum) \
    {                                                                                       \
        if (item >= d->live->n_groups)                                                      \
            return;                                                                         \
        const ts_group group = d->groups[item];                                             \
        if (group.shape == TS_SHAPE_WATER)                                                  \
            name##_group(TS_SHAPE_WATER, d, stage, group, sum);                             \
        else if (group.shape == 1)                                                          \
            name##_group(1, d, stage, group, sum);                                          \
        else if (group.shape == 2)                                                          \
            name##_group(2, d, stage, group, sum);                                          \
        else if (group.shape == 3)                                                          \
            name##_group(3, d, stage, group, sum);                                          \
        else if (group.shape == 4)                                                          \
            name##_group(4, d, stage, group, sum);                                          \
        else                                                                                \
            name##_group(TS_MAX_GROUP_ATOMS, d, stage, group, sum);                         \
    }

/* Defines free_name as well, for systems without constraints, where it needs a fraction of the registers. */
#define GROUP_AND_FREE_KERNELS(name)                                                               \
    GROUP_KERNEL(name)                                                                             \
    PHYSICS void free_##name(const ts_domain *d, const ts_stage *stage, int32_t item, double *sum) \
    {                                                                                              \
        if (item < d->live->n_groups)                                                              \
            name##_group(1, d, stage, d->groups[item], sum);                                       \
    }

PHYSICS vec3 total_force(const ts_domain *d, int32_t atom, int32_t slot)
{
    const ts_force none = {{0, 0, 0, 0}}, near = d->force[slot], far = d->mesh.order ? d->mesh_force[atom] : none;
    return vec(near.f[0] + far.f[0], near.f[1] + far.f[1], near.f[2] + far.f[2]);
}

PHYSICS void load_group(int shape, const ts_domain *d, ts_group group, group_state *g)
{
    g->first = group.first_atom;
    g->kind = &d->templates.groups[group.kind];
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        g->slot[i] = d->slot_of[g->first + i];
        g->motion[i] = d->motion[g->first + i];
    }
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        const int64_t *x = g->motion[i].position, *origin = g->motion[0].position;
        const double *v = g->motion[i].velocity;
        g->r[i] = vec(position_distance(x[0], origin[0]), position_distance(x[1], origin[1]),
                      position_distance(x[2], origin[2]));
        g->v[i] = vec((ts_real)v[0], (ts_real)v[1], (ts_real)v[2]);
        g->a[i] = times(g->kind->inverse_mass[i], total_force(d, g->first + i, g->slot[i]));
    }
}

PHYSICS void add_velocity(ts_motion *motion, vec3 change)
{
    motion->velocity[0] += change.x;
    motion->velocity[1] += change.y;
    motion->velocity[2] += change.z;
}

PHYSICS void add_position(ts_motion *motion, vec3 change)
{
    const vec3 fixed = times((ts_real)TS_POSITIONS_PER_NM, change);
    motion->position[0] += REAL(llrint)(fixed.x);
    motion->position[1] += REAL(llrint)(fixed.y);
    motion->position[2] += REAL(llrint)(fixed.z);
}

/* A group at the time of its positions, as velocity Verlet has it. */
typedef struct {
    group_state state;
    constraint_frame frame;
    vec3 v[TS_MAX_GROUP_ATOMS];
} synchronous_group;

PHYSICS void load_synchronous_group(int shape, const ts_domain *d, ts_group group, synchronous_group *s)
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
