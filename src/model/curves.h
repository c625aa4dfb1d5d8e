/* Tabulated potentials, as piecewise cubics on even grids. */
#ifndef TS_MODEL_CURVES_H
#define TS_MODEL_CURVES_H

#include <stdint.h>

/* c[0] + c[1] t + c[2] t^2 + c[3] t^3, with t from 0 to 1 across the piece. */
typedef struct {
    double c[4];
} ts_cubic;

/* Piece k starts at first + k * spacing. Outside its pieces a curve goes on as a straight line. */
typedef struct {
    double first, spacing;
    double cutoff_nm; /* a function of distance is zero from here on */
    double level_for; /* spacings past the last piece in which the value stays constant, but the slope is kept */
    int32_t first_piece, n_pieces;
} ts_curve;

typedef enum { TS_NOT_TABULATED, TS_EAM, TS_PAIR_TABLES } ts_tabulated_kind;

/* The three index arrays go by the atoms' lj_type, of which there are n, and hold a curve's number or -1 for none.
 * Under EAM an atom's energy is F(sum of the densities that its neighbours give it) + half of its pair energies. */
typedef struct {
    int32_t kind; /* a ts_tabulated_kind */
    int32_t n_curves, n_pieces;
    ts_curve *curves;
    ts_cubic *pieces;
    int32_t *pair;      /* n x n, symmetric: r times the pair energy, in kJ/mol nm, of r in nm */
    int32_t *density;   /* EAM, n x n: what an atom of the row's type gives one of the column's, of r in nm */
    int32_t *embedding; /* EAM, n: F in kJ/mol, of the density */
} ts_tabulated;

#endif
