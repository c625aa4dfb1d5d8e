/* The pair potentials for unit coefficients, as tables of r^2. Each octave of r^2 is cut into equal cubic pieces, so
 * the bits of r^2 give the piece and the offset in it, and the relative error is the same at every distance. Forces and
 * energies have a table each. */
#ifndef TS_PHYSICS_RADIAL_TABLES_H
#define TS_PHYSICS_RADIAL_TABLES_H

#include "src/physics/curve_potentials.h"

#include <string.h>

typedef enum {
    TS_SCREENED_COULOMB,
    TS_SHAPED_R6,
    TS_SHAPED_R12,
    TS_COULOMB_14,
    TS_R6_14,
    TS_R12_14,
    TS_EXCLUDED_FRACTION,
    TS_RADIAL_TABLES
} ts_radial_table;

/* From 0.004 nm, where r^-14 nearly overflows, to beyond the widest term. */
enum {
    TS_FIRST_OCTAVE = -16,
    TS_OCTAVES = 30,
    TS_PIECE_BITS = BY_PRECISION(6, 9),
    TS_RADIAL_PIECES = TS_OCTAVES << TS_PIECE_BITS
};

#define TS_MOST_TABULATED_R2 ((ts_real)(1 << (TS_FIRST_OCTAVE + TS_OCTAVES)))
#define TS_LEAST_TABULATED_R2 ((ts_real)1 / (1 << -TS_FIRST_OCTAVE))

/* Distances outside the tables are clamped to their ends. */
PHYSICS curve_place locate_radially(ts_real r2)
{
    const int mantissa = BY_PRECISION(23, 52), below_piece = mantissa - TS_PIECE_BITS;
    const ts_word first = (ts_word)(BY_PRECISION(127, 1023) + TS_FIRST_OCTAVE) << mantissa;
    const ts_word last = first + ((ts_word)TS_OCTAVES << mantissa) - 1, piece = (ts_word)1 << below_piece;
    ts_word bits;
    memcpy(&bits, &r2, sizeof bits);
    bits = (bits < first ? first : bits > last ? last : bits) - first;
    const curve_place place = {(uint32_t)(bits >> below_piece), (ts_real)(bits & (piece - 1)) * (1 / (ts_real)piece)};
    return place;
}

/* A table's forces come first, and then its energies. */
PHYSICS pair_term interpolate(const ts_piece *tables, ts_radial_table table, curve_place place, ts_real coefficient)
{
    const pair_term term = {coefficient * curve_at(tables, (2 * (int)table + 1) * TS_RADIAL_PIECES, place).value,
                            coefficient * curve_at(tables, 2 * (int)table * TS_RADIAL_PIECES, place).value};
    return term;
}

/* `r6` is TS_SHAPED_R6 or TS_R6_14. */
PHYSICS pair_term interpolate_lennard_jones(const ts_piece *tables, ts_radial_table r6, curve_place place,
                                            ts_real six_c6, ts_real twelve_c12)
{
    const pair_term pull = interpolate(tables, r6, place, six_c6);
    const pair_term push = interpolate(tables, (ts_radial_table)(r6 + 1), place, twelve_c12);
    const pair_term term = {pull.energy + push.energy, pull.force_over_r + push.force_over_r};
    return term;
}

#endif
