/* One piece of a tabulated function, and the pair force that follows from it. Types are as in pair_potentials.h. */
#ifndef TS_PHYSICS_CUBICS_H
#define TS_PHYSICS_CUBICS_H

#include "src/physics/pair_potentials.h"

typedef struct {
    PAIR_REAL value, slope; /* the slope is the derivative by t */
} curve_point;

PHYSICS curve_point cubic_at(const PAIR_REAL c[4], PAIR_REAL t)
{
    const PAIR_REAL upper = MUL_ADD(c[3], t, c[2]), lower = MUL_ADD(upper, t, c[1]);
    const curve_point point = {MUL_ADD(lower, t, c[0]), MUL_ADD(MUL_ADD(c[3], t, upper), t, lower)};
    return point;
}

/* Under EAM the force has a part from each atom's embedding: its F' times the slope of the density that it receives. */
PHYSICS pair_term tabulated_term(curve_point r_times_energy, PAIR_REAL embedding_slope, PAIR_REAL inv_r,
                                 ts_real pieces_per_nm)
{
    const PAIR_REAL energy = r_times_energy.value * inv_r;
    const PAIR_REAL slope = MUL_ADD(r_times_energy.slope, inv_r, embedding_slope);
    const pair_term term = {energy, MUL_ADD(energy, inv_r, -slope * pieces_per_nm) * inv_r};
    return term;
}

#endif
