/* The constraints of one rigid group. `shape` should be a constant, so that the small arrays stay in registers.
 *
 * Constraint k holds the vector r_k from atom a_k to atom b_k at a fixed length. A multiplier l_k moves b_k by
 * l_k r_k / m and a_k the opposite way, which changes r_j . (relative motion of constraint j) by A_jk l_k. A constraint
 * between two frozen atoms has a row of zeros, and gets no multiplier. */
#ifndef TS_PHYSICS_CONSTRAINTS_H
#define TS_PHYSICS_CONSTRAINTS_H

#include "src/device/templates.h"
#include "src/physics/vectors.h"

enum { MAX_CONSTRAINTS = TS_MAX_GROUP_ATOMS - 1, MAX_SHAKE_ITERATIONS = 50 };

typedef struct {
    vec3 r[MAX_CONSTRAINTS];
    ts_real factor[MAX_CONSTRAINTS][MAX_CONSTRAINTS]; /* A = L D L^T: L below the diagonal, 1 / D on it */
} constraint_frame;

/* Written without a branch, so that the static analyser can follow it at any call depth. */
PHYSICS int shape_atoms(int shape)
{
    return shape + (shape == TS_SHAPE_WATER) * (3 - TS_SHAPE_WATER);
}

PHYSICS int shape_constraints(int shape)
{
    return shape == TS_SHAPE_WATER ? 3 : shape - 1;
}

PHYSICS int tail_atom(int shape, int k)
{
    return shape == TS_SHAPE_WATER && k == 2 ? 1 : 0;
}

PHYSICS int head_atom(int shape, int k)
{
    return shape == TS_SHAPE_WATER && k == 2 ? 2 : k + 1;
}

PHYSICS vec3 across(int shape, int k, const vec3 *v)
{
    return minus(v[head_atom(shape, k)], v[tail_atom(shape, k)]);
}

/* How far a unit multiplier of constraint k moves `atom` along r_k. */
PHYSICS ts_real mobility(int shape, const ts_update_group_kind *kind, int atom, int k)
{
    return atom == head_atom(shape, k)   ? kind->inverse_mass[atom]
           : atom == tail_atom(shape, k) ? -kind->inverse_mass[atom]
                                         : 0;
}

PHYSICS void build_frame(int shape, const ts_update_group_kind *kind, const vec3 *position, constraint_frame *frame)
{
    UNROLL
    for (int j = 0; j < shape_constraints(shape); j++) {
        frame->r[j] = across(shape, j, position);
        ts_real scaled[MAX_CONSTRAINTS] = {0}; /* row j of L D */
        UNROLL
        for (int k = 0; k <= j; k++) {
            scaled[k] = dot(frame->r[j], frame->r[k]) *
                        (mobility(shape, kind, head_atom(shape, j), k) - mobility(shape, kind, tail_atom(shape, j), k));
            UNROLL
            for (int m = 0; m < k; m++)
                scaled[k] -= scaled[m] * frame->factor[k][m];
            frame->factor[j][k] = k < j ? scaled[k] * frame->factor[k][k] : scaled[k] != 0 ? 1 / scaled[k] : 0;
        }
    }
}

/* Replaces b with the multipliers l that solve A l = b. */
PHYSICS void solve_multipliers(int shape, const constraint_frame *frame, ts_real *b)
{
    UNROLL
    for (int j = 0; j < shape_constraints(shape); j++) {
        UNROLL
        for (int k = 0; k < j; k++)
            b[j] -= frame->factor[j][k] * b[k];
    }
    UNROLL
    for (int j = shape_constraints(shape) - 1; j >= 0; j--) {
        b[j] *= frame->factor[j][j];
        UNROLL
        for (int k = j + 1; k < shape_constraints(shape); k++)
            b[j] -= frame->factor[k][j] * b[k];
    }
}

PHYSICS void apply_multipliers(int shape, const ts_update_group_kind *kind, const constraint_frame *frame,
                               const ts_real *multiplier, vec3 *v)
{
    UNROLL
    for (int k = 0; k < shape_constraints(shape); k++) {
        const int a = tail_atom(shape, k), b = head_atom(shape, k);
        v[a] = plus_times(v[a], -kind->inverse_mass[a] * multiplier[k], frame->r[k]);
        v[b] = plus_times(v[b], kind->inverse_mass[b] * multiplier[k], frame->r[k]);
    }
}

/* Changes `change` so that the velocities base + change stretch no constraint. */
PHYSICS void project_velocities(int shape, const ts_update_group_kind *kind, const constraint_frame *frame,
                                const vec3 *base, vec3 *change)
{
    ts_real multiplier[MAX_CONSTRAINTS] = {0};
    UNROLL
    for (int k = 0; k < shape_constraints(shape); k++)
        multiplier[k] = -dot(frame->r[k], plus(across(shape, k, base), across(shape, k, change)));
    solve_multipliers(shape, frame, multiplier);
    apply_multipliers(shape, kind, frame, multiplier, change);
}

/* The multipliers of the constraint forces, given the unconstrained accelerations and the group's rotation. */
PHYSICS void find_holding_multipliers(int shape, const constraint_frame *frame, const vec3 *velocity,
                                      const vec3 *acceleration, ts_real *multiplier)
{
    UNROLL
    for (int k = 0; k < shape_constraints(shape); k++) {
        const vec3 relative = across(shape, k, velocity);
        multiplier[k] = -dot(frame->r[k], across(shape, k, acceleration)) - dot(relative, relative);
    }
    solve_multipliers(shape, frame, multiplier);
}

/* One iteration of SHAKE. True if the lengths were right before it. */
PHYSICS bool shake_once(int shape, const ts_update_group_kind *kind, const constraint_frame *frame, const vec3 *moved,
                        vec3 *correction)
{
    ts_real multiplier[MAX_CONSTRAINTS] = {0};
    int wrong = 0;
    UNROLL
    for (int k = 0; k < shape_constraints(shape); k++) {
        const vec3 r = plus(across(shape, k, moved), across(shape, k, correction));
        const ts_real length2 = kind->length[k] * kind->length[k];
        multiplier[k] = (length2 - dot(r, r)) / 2;
        const bool is_close = REAL(fabs)(multiplier[k]) < (ts_real)BY_PRECISION(1e-6, 1e-13) * length2;
        wrong += is_close ? 0 : frame->factor[k][k] != 0;
    }
    solve_multipliers(shape, frame, multiplier);
    apply_multipliers(shape, kind, frame, multiplier, correction);
    return wrong == 0;
}

/* Matrix SHAKE: the corrections along the old bonds that give `moved` the right lengths. False if it diverges. */
PHYSICS bool shake(int shape, const ts_update_group_kind *kind, const vec3 *old, const vec3 *moved, vec3 *correction)
{
    constraint_frame frame;
    build_frame(shape, kind, old, &frame);
    for (int iteration = 0; iteration < MAX_SHAKE_ITERATIONS; iteration++)
        if (shake_once(shape, kind, &frame, moved, correction))
            return true;
    return false;
}

/* SETTLE, in Miyamoto and Kollman's symbols: the same corrections for a water, in closed form, or NaN if there are
 * none. Atom a is the oxygen; 0 marks old positions, 1 moved ones, and 2 the ideal triangle after its two tilts. */
PHYSICS void settle(const ts_update_group_kind *kind, const vec3 *old, const vec3 *moved, vec3 *correction)
{
    const ts_real hydrogen_fraction = kind->mass[1] / (kind->mass[0] + 2 * kind->mass[1]);
    const ts_real rc = kind->length[2] / 2, height = REAL(sqrt)(kind->length[0] * kind->length[0] - rc * rc);
    const ts_real ra = 2 * hydrogen_fraction * height, rb = height - ra;

    const vec3 b0 = across(TS_SHAPE_WATER, 0, old), c0 = across(TS_SHAPE_WATER, 1, old);
    const vec3 ab = across(TS_SHAPE_WATER, 0, moved), ac = across(TS_SHAPE_WATER, 1, moved);
    const vec3 a1 = times(-hydrogen_fraction, plus(ab, ac)), b1 = plus(a1, ab), c1 = plus(a1, ac);
    const vec3 z = unit(cross(b0, c0)), x = unit(cross(a1, z)), y = cross(z, x);
    const ts_real b0x = dot(b0, x), b0y = dot(b0, y), c0x = dot(c0, x), c0y = dot(c0, y);
    const ts_real b1x = dot(b1, x), b1y = dot(b1, y), c1x = dot(c1, x), c1y = dot(c1, y);

    const ts_real sin_phi = dot(a1, z) / ra, cos_phi = REAL(sqrt)(1 - sin_phi * sin_phi);
    const ts_real sin_psi = dot(minus(ab, ac), z) / (2 * rc * cos_phi), cos_psi = REAL(sqrt)(1 - sin_psi * sin_psi);
    const ts_real b2x = -rc * cos_psi;
    const ts_real b2y = -rb * cos_phi - rc * sin_psi * sin_phi, c2y = -rb * cos_phi + rc * sin_psi * sin_phi;

    const ts_real alpha = b2x * (b0x - c0x) + b0y * b2y + c0y * c2y;
    const ts_real beta = b2x * (c0y - b0y) + b0x * b2y + c0x * c2y;
    const ts_real gamma = b0x * b1y - b1x * b0y + c0x * c1y - c1x * c0y;
    const ts_real norm2 = alpha * alpha + beta * beta;
    const ts_real sin_theta = (alpha * gamma - beta * REAL(sqrt)(norm2 - gamma * gamma)) / norm2;
    const ts_real cos_theta = REAL(sqrt)(1 - sin_theta * sin_theta);

    correction[1] =
        plus_times(times(b2x * cos_theta - b2y * sin_theta - b1x, x), b2x * sin_theta + b2y * cos_theta - b1y, y);
    correction[2] =
        plus_times(times(-b2x * cos_theta - c2y * sin_theta - c1x, x), -b2x * sin_theta + c2y * cos_theta - c1y, y);
    /* Taken from the other two, so that rounding adds no momentum. */
    correction[0] = times(-kind->mass[1] * kind->inverse_mass[0], plus(correction[1], correction[2]));
}

PHYSICS bool constrain_positions(int shape, const ts_update_group_kind *kind, bool may_be_frozen, const vec3 *old,
                                 const vec3 *moved, vec3 *correction)
{
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++)
        correction[i] = vec(0, 0, 0);
    if (shape != TS_SHAPE_WATER ||
        (may_be_frozen && kind->inverse_mass[0] * kind->inverse_mass[1] * kind->inverse_mass[2] == 0))
        return shake(shape, kind, old, moved, correction);
    settle(kind, old, moved, correction);
    return true;
}

#endif
