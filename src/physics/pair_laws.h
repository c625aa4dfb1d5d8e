/* Lennard-Jones and the short-range part of the Ewald sum.
 *
 * The mesh gives every pair the smooth potential qq L(r), so that pairs inside the cutoff add qq (1/r - L).
 * L and -L'/r are polynomials in u = r^2 - cutoff^2 / 2.
 *
 * A SIMD includer defines PAIR_REAL as its vector type first. */
#ifndef TS_PHYSICS_PAIR_LAWS_H
#define TS_PHYSICS_PAIR_LAWS_H

#include "src/physics/pair_parameters.h"

#ifndef PAIR_REAL
#define PAIR_REAL ts_real
#endif

typedef struct {
    PAIR_REAL energy, force_over_r;
} pair_term;

/* `terms` should be a constant, so that the loop unrolls. */
PHYSICS PAIR_REAL polynomial(const ts_real *coefficient, int terms, PAIR_REAL u)
{
    PAIR_REAL sum = coefficient[terms - 1] * u + coefficient[terms - 2];
    UNROLL
    for (int k = terms - 3; k >= 0; k--)
        sum = sum * u + coefficient[k];
    return sum;
}

/* What the mesh gives a pair of unit charges inside the cutoff. */
PHYSICS pair_term mesh_share(const ts_pair_law *law, int terms, PAIR_REAL r2)
{
    const PAIR_REAL u = r2 - law->half_cutoff2;
    const pair_term term = {polynomial(law->ewald_energy, terms + 1, u), polynomial(law->ewald_force, terms, u)};
    return term;
}

PHYSICS pair_term screened_coulomb(const ts_pair_law *law, int terms, PAIR_REAL r2, PAIR_REAL inv_r, PAIR_REAL qq)
{
    const pair_term mesh = mesh_share(law, terms, r2);
    const pair_term term = {qq * (inv_r - mesh.energy), qq * (inv_r * inv_r * inv_r - mesh.force_over_r)};
    return term;
}

/* Takes 6 C6 and 12 C12, which saves the force two products. The energy is not shifted. */
PHYSICS pair_term lennard_jones(PAIR_REAL inv_r2, PAIR_REAL six_c6, PAIR_REAL twelve_c12)
{
    const PAIR_REAL inv_r6 = inv_r2 * inv_r2 * inv_r2;
    const pair_term term = {(twelve_c12 * inv_r6 * (ts_real)(1.0 / 12) - six_c6 * (ts_real)(1.0 / 6)) * inv_r6,
                            (twelve_c12 * inv_r6 - six_c6) * (inv_r6 * inv_r2)};
    return term;
}

/* What to add to the energy of a pair inside the cutoff. */
PHYSICS PAIR_REAL lennard_jones_shift(const ts_pair_law *law, PAIR_REAL six_c6, PAIR_REAL twelve_c12)
{
    return six_c6 * law->lj_shift6 - twelve_c12 * law->lj_shift12;
}

/* CHARMM's switch takes the energy smoothly to zero between two distances. */
PHYSICS pair_term charmm_switched(pair_term term, PAIR_REAL r2, ts_real from2, ts_real cutoff2)
{
    const ts_real span = cutoff2 - from2;
    const PAIR_REAL left = (cutoff2 - r2) / span, done = 1 - left, factor = left * left * (1 + 2 * done);
    const pair_term switched = {factor * term.energy,
                                factor * term.force_over_r + 12 * left * done / span * term.energy};
    return switched;
}

#endif
