/* The leapfrog step of rigid waters without virtual sites or frozen atoms, which go through SETTLE one to a lane. */
#ifndef TS_CPU_SIMD_WATER_KERNELS_H
#define TS_CPU_SIMD_WATER_KERNELS_H

#include "src/kernels/integrate.h"

typedef ts_real lanes_of_vectors[3][LANES];

typedef struct {
    lanes_of_vectors r[3], move[3], kick[3], correction[3];
    ts_real mass[2][LANES], inverse_mass[LANES], length[2][LANES];
} water_lanes;

PHYSICS vec3 vector_in(lanes_of_vectors v, int lane)
{
    return vec(v[0][lane], v[1][lane], v[2][lane]);
}

PHYSICS void put_vector(lanes_of_vectors v, int lane, vec3 value)
{
    v[0][lane] = value.x;
    v[1][lane] = value.y;
    v[2][lane] = value.z;
}

PHYSICS void plan_water(const ts_domain *d, ts_update_group group, int lane, water_lanes *w)
{
    group_state g;
    vec3 move[TS_MAX_GROUP_ATOMS], kick[TS_MAX_GROUP_ATOMS];
    load_group(TS_SHAPE_WATER, d, handle_of(d, group), &g);
    plan_leapfrog_step(TS_SHAPE_WATER, (ts_real)d->dynamics.timestep_ps, &g, move, kick);
    UNROLL
    for (int i = 0; i < 3; i++) {
        put_vector(w->r[i], lane, g.r[i]);
        put_vector(w->move[i], lane, move[i]);
        put_vector(w->kick[i], lane, kick[i]);
    }
    w->mass[0][lane] = g.kind->mass[0];
    w->mass[1][lane] = g.kind->mass[1];
    w->inverse_mass[lane] = g.kind->inverse_mass[0];
    w->length[0][lane] = g.kind->length[0];
    w->length[1][lane] = g.kind->length[2];
}

PHYSICS void settle_lanes(water_lanes *w)
{
    for (int lane = 0; lane < LANES; lane++) {
        const ts_update_group_kind kind = {.mass = {w->mass[0][lane], w->mass[1][lane]},
                                           .inverse_mass = {w->inverse_mass[lane]},
                                           .length = {w->length[0][lane], 0, w->length[1][lane]}};
        vec3 r[3], moved[3], correction[3];
        UNROLL
        for (int i = 0; i < 3; i++) {
            r[i] = vector_in(w->r[i], lane);
            moved[i] = plus(r[i], vector_in(w->move[i], lane));
        }
        settle(&kind, r, moved, correction);
        UNROLL
        for (int i = 0; i < 3; i++)
            put_vector(w->correction[i], lane, correction[i]);
    }
}

PHYSICS void finish_water(const ts_domain *d, ts_update_group group, int lane, water_lanes *w)
{
    group_state g;
    vec3 move[TS_MAX_GROUP_ATOMS], kick[TS_MAX_GROUP_ATOMS], correction[TS_MAX_GROUP_ATOMS];
    load_group(TS_SHAPE_WATER, d, handle_of(d, group), &g);
    UNROLL
    for (int i = 0; i < 3; i++) {
        move[i] = vector_in(w->move[i], lane);
        kick[i] = vector_in(w->kick[i], lane);
        correction[i] = vector_in(w->correction[i], lane);
    }
    drift(TS_SHAPE_WATER, d, &g, move, kick, correction, 1 / (ts_real)d->dynamics.timestep_ps);
}

PHYSICS void prefetch_water(const ts_domain *d, ts_update_group group)
{
    UNROLL
    for (int32_t atom = group.first_atom; atom < group.first_atom + 3; atom++) {
        __builtin_prefetch(&d->force[d->slot_of[atom]]);
        __builtin_prefetch(&d->xyzq[d->slot_of[atom]]);
    }
}

static void move_waters(const ts_domain *restrict d, int32_t first, int32_t end)
{
    water_lanes waters = {0};
    for (; first < end; first += LANES) {
        const int n = end - first < LANES ? end - first : LANES;
        for (int lane = 0; lane < n; lane++)
            plan_water(d, d->groups[first + lane], lane, &waters);
        for (int32_t next = first + LANES; next < first + 2 * LANES && next < d->live->n_groups; next++)
            prefetch_water(d, d->groups[next]);
        settle_lanes(&waters);
        for (int lane = 0; lane < n; lane++)
            finish_water(d, d->groups[first + lane], lane, &waters);
    }
}

#endif
