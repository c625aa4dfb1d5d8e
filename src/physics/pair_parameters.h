/* The constants of the formulas in pair_laws.h. */
#ifndef TS_PHYSICS_PAIR_PARAMETERS_H
#define TS_PHYSICS_PAIR_PARAMETERS_H

#include "src/physics/portable.h"

/* Pair kernels are compiled for these lengths of the Ewald force polynomial. */
enum { TS_EWALD_SHORT = 4, TS_EWALD_MEDIUM = 10, TS_EWALD_LONG = 14 };

typedef struct {
    ts_real first, pieces_per_unit, n_pieces;
} ts_curve_grid;

/* As ts_cubic. */
typedef struct ALIGNED_16 {
    ts_real c[4];
} ts_piece;

typedef struct {
    ts_real cutoff2, half_cutoff2;
    ts_real lj_shift6, lj_shift12;           /* cutoff^-6 / 6 and cutoff^-12 / 12, or 0 for a truncated potential */
    int ewald_terms;                         /* 0 without electrostatics */
    ts_real ewald_force[TS_EWALD_LONG];      /* ewald_terms coefficients, lowest power first, then zeros */
    ts_real ewald_energy[TS_EWALD_LONG + 1]; /* one more */

    bool is_plain; /* the above is all there is to Lennard-Jones: one cutoff, and no switch */
    int lj_form;   /* a ts_lj_form */
    ts_real switch_from2;
    ts_real analytic_reach2; /* 0 without such pairs, and infinite in all-pairs mode */

    int tabulated; /* a ts_tabulated_kind */
    ts_curve_grid radial;
    ts_real tabulated_reach2;
} ts_pair_law;

typedef struct __attribute__((aligned(2 * sizeof(ts_real)))) {
    ts_real six_c6, twelve_c12;
} ts_lj_coefficients;

#endif
