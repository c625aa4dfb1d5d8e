/* The pair potentials for unit coefficients, as tables of r^2. */
#ifndef TS_PHYSICS_RADIAL_TABLES_H
#define TS_PHYSICS_RADIAL_TABLES_H

#include "src/physics/curve_potentials.h"
#include "src/physics/radial_grid.h"

#include <string.h>

/* Distances outside the tables are clamped to their ends. */
PHYSICS curve_place locate_radially(ts_real r2)
{
    const ts_word first = TS_FIRST_RADIAL_BITS, last = TS_LAST_RADIAL_BITS, piece = (ts_word)1 << TS_BITS_IN_A_PIECE;
    ts_word bits;
    memcpy(&bits, &r2, sizeof bits);
    bits = (bits < first ? first : bits > last ? last : bits) - first;
    const curve_place place = {(uint32_t)(bits >> TS_BITS_IN_A_PIECE),
                               (ts_real)(bits & (piece - 1)) * (1 / (ts_real)piece)};
    return place;
}

PHYSICS pair_term interpolate(const ts_piece *tables, ts_radial_table table, curve_place place, ts_real coefficient)
{
    const pair_term term = {coefficient * curve_at(tables, first_radial_piece(table, true), place).value,
                            coefficient * curve_at(tables, first_radial_piece(table, false), place).value};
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
