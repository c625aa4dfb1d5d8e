/* Lennard-Jones coefficients from two numbers of each type. The table of many types outgrows a GPU's caches. */
#ifndef TS_PHYSICS_LJ_RULES_H
#define TS_PHYSICS_LJ_RULES_H

#include "src/physics/pair_parameters.h"

typedef enum { TS_NO_LJ_RULE, TS_GEOMETRIC_RULE, TS_ARITHMETIC_RULE } ts_lj_rule;

/* Under the geometric rule, the roots of 6 C6 and 12 C12. Under Lorentz and Berthelot's, the root of 12 epsilon, and
 * half the distance of the minimum. */
typedef struct __attribute__((aligned(2 * sizeof(ts_real)))) {
    ts_real of[2];
} ts_lj_factors;

PHYSICS ts_lj_coefficients lj_by_rule(ts_lj_rule rule, ts_lj_factors a, ts_lj_factors b)
{
    const ts_real strength = a.of[0] * b.of[0], r = a.of[1] + b.of[1], r3 = r * r * r, r6 = r3 * r3;
    const ts_lj_coefficients geometric = {strength, a.of[1] * b.of[1]},
                             arithmetic = {strength * r6, strength * r6 * r6};
    return rule == TS_GEOMETRIC_RULE ? geometric : arithmetic;
}

#endif
