/* The constants of the formulas in pair_laws.h. */
#ifndef TS_PHYSICS_PAIR_PARAMETERS_H
#define TS_PHYSICS_PAIR_PARAMETERS_H

#include "src/physics/portable.h"

/* Pair kernels are compiled for these lengths of the Ewald force polynomial. */
enum { TS_EWALD_SHORT = 4, TS_EWALD_MEDIUM = 10, TS_EWALD_LONG = 14 };

typedef struct {
    ts_real cutoff2, half_cutoff2;
    ts_real lj_shift6, lj_shift12; /* cutoff^-6 / 6 and cutoff^-12 / 12, or 0 for a truncated potential */
    int ewald_terms;
    ts_real ewald_force[TS_EWALD_LONG];      /* ewald_terms coefficients, lowest power first, then zeros */
    ts_real ewald_energy[TS_EWALD_LONG + 1]; /* one more */
} ts_pair_law;

typedef struct __attribute__((aligned(8))) {
    ts_real six_c6, twelve_c12;
} ts_lj_coefficients;

#endif
