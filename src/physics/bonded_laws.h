/* Bonded terms. Each takes its atoms' positions r, sets the forces f on them, and returns its energy. */
#ifndef TS_PHYSICS_BONDED_LAWS_H
#define TS_PHYSICS_BONDED_LAWS_H

#include "src/engine/templates.h"
#include "src/physics/pair_laws.h"
#include "src/physics/vectors.h"

PHYSICS ts_real harmonic_bond(const vec3 r[2], ts_real rest, ts_real stiffness, vec3 f[2])
{
    const vec3 d = minus(r[1], r[0]);
    const ts_real r2 = dot(d, d) + TINY_SQUARE;
    const ts_real inv_r = inverse_root(r2);
    const ts_real stretch = r2 * inv_r - rest;
    f[0] = times(stiffness * stretch * inv_r, d);
    f[1] = times(-1, f[0]);
    return stiffness * stretch * stretch / 2;
}

/* Parameters: longest length, stiffness, and 6 C6 and 12 C12 of the core, which ends at its minimum.
 * An overstretched bond gives NaN. */
PHYSICS ts_real fene_bond(const vec3 r[2], ts_term_parameters p, vec3 f[2])
{
    const vec3 d = minus(r[1], r[0]);
    const ts_real r2 = dot(d, d), longest2 = p.p[0] * p.p[0], slack = r2 < longest2 ? 1 - r2 / longest2 : NAN;
    pair_term term = {-p.p[1] * longest2 * REAL(log)(slack) / 2, -p.p[1] / slack};
    if (p.p[2] * r2 * r2 * r2 < p.p[3]) {
        const pair_term core = lennard_jones(1 / r2, p.p[2], p.p[3]);
        term.energy += core.energy + p.p[2] * p.p[2] / (12 * p.p[3]);
        term.force_over_r += core.force_over_r;
    }
    f[1] = times(term.force_over_r, d);
    f[0] = times(-1, f[1]);
    return term.energy;
}

PHYSICS ts_real harmonic_angle(const vec3 r[3], ts_real rest, ts_real stiffness, vec3 f[3])
{
    const vec3 u = minus(r[0], r[1]), v = minus(r[2], r[1]), normal = cross(u, v);
    const ts_real normal2 = dot(normal, normal) + TINY_SQUARE;
    const ts_real inv_normal = inverse_root(normal2);
    const ts_real bend = REAL(atan2)(normal2 * inv_normal, dot(u, v)) - rest;
    const ts_real torque = stiffness * bend * inv_normal;
    f[0] = times(torque / dot(u, u), cross(normal, u));
    f[2] = times(torque / dot(v, v), cross(v, normal));
    f[1] = times(-1, plus(f[0], f[2]));
    return stiffness * bend * bend / 2;
}

/* All the terms on four atoms, as a Fourier series in phi plus a harmonic well. p[0] holds the constant, the highest
 * multiplicity, and the well's stiffness and rest angle. The coefficients of cos(n phi) and sin(n phi) follow from
 * n = 1, two multiplicities to an entry. Sets *slope to dE/dphi. */
PHYSICS ts_real torsion_energy(const ts_term_parameters *p, ts_real cosine, ts_real sine, ts_real *slope)
{
    const ts_term_parameters head = p[0];
    ts_real energy = head.p[0], cos_n = 1, sin_n = 0;
    *slope = 0;
    for (int n = 1; n <= (int)head.p[1]; n++) {
        const ts_real *coefficient = &p[(n + 1) / 2].p[n % 2 ? 0 : 2];
        const ts_real next_cos = cos_n * cosine - sin_n * sine;
        sin_n = sin_n * cosine + cos_n * sine;
        cos_n = next_cos;
        energy += coefficient[0] * cos_n + coefficient[1] * sin_n;
        *slope += (ts_real)n * (coefficient[1] * cos_n - coefficient[0] * sin_n);
    }
    if (head.p[2] != 0) {
        const ts_real turn = (ts_real)(2 * TS_PI);
        ts_real twist = REAL(atan2)(sine, cosine) - head.p[3];
        twist -= turn * REAL(rint)(twist / turn);
        energy += head.p[2] * twist * twist / 2;
        *slope += head.p[2] * twist;
    }
    return energy;
}

/* The gradient of phi is in Blondel and Karplus's form, which has no singularity at 0 or 180 degrees. */
PHYSICS ts_real dihedral(const vec3 r[4], const ts_term_parameters *p, vec3 f[4])
{
    const vec3 first = minus(r[0], r[1]), axis = minus(r[1], r[2]), last = minus(r[3], r[2]);
    const vec3 a = cross(first, axis), b = cross(last, axis);
    const ts_real inv_a = inverse_root(dot(a, a) + TINY_SQUARE), inv_b = inverse_root(dot(b, b) + TINY_SQUARE);
    const ts_real inv_axis = inverse_root(dot(axis, axis)), axis_length = dot(axis, axis) * inv_axis;
    ts_real slope;
    const ts_real energy =
        torsion_energy(p, dot(a, b) * inv_a * inv_b, axis_length * dot(a, last) * inv_a * inv_b, &slope);
    f[0] = times(slope * axis_length * inv_a * inv_a, a);
    f[3] = times(-slope * axis_length * inv_b * inv_b, b);
    const vec3 lever = times(inv_axis * inv_axis, plus_times(times(dot(first, axis), f[0]), dot(last, axis), f[3]));
    f[1] = minus(times(-1, lever), f[0]);
    f[2] = minus(lever, f[3]);
    return energy;
}

/* Returns the Coulomb energy, and sets the Lennard-Jones one. Beyond the cutoff the mesh gives a pair all of 1/r. */
PHYSICS ts_real special_pair(const ts_pair_law *law, const vec3 r[2], ts_term_parameters p, vec3 f[2], ts_real *lj)
{
    const vec3 d = minus(r[1], r[0]);
    const ts_real r2 = dot(d, d);
    const ts_real inv_r = r2 > TINY_SQUARE ? inverse_root(r2) : 0;
    const pair_term bare = {inv_r, inv_r * inv_r * inv_r};
    const pair_term mesh = r2 >= law->cutoff2                   ? bare
                           : law->ewald_terms == TS_EWALD_SHORT ? mesh_share(law, TS_EWALD_SHORT, r2)
                                                                : mesh_share(law, TS_EWALD_LONG, r2);
    const pair_term dispersion = lennard_jones(inv_r * inv_r, p.p[0], p.p[1]);
    f[1] = times(dispersion.force_over_r + p.p[2] * bare.force_over_r - p.p[3] * mesh.force_over_r, d);
    f[0] = times(-1, f[1]);
    *lj = dispersion.energy;
    return p.p[2] * bare.energy - p.p[3] * mesh.energy;
}

#endif
