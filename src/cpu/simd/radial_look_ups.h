/* Reading the tables of `pair_kernel = table`, in which each lane fetches its own piece. */
#ifndef TS_CPU_SIMD_RADIAL_LOOK_UPS_H
#define TS_CPU_SIMD_RADIAL_LOOK_UPS_H

#include "src/cpu/simd/lane_sums.h"
#include "src/physics/cubics.h"
#include "src/physics/radial_grid.h"

typedef struct {
    ts_word bytes[LANES]; /* from a table's first piece */
    simd_real t;
} radial_places;

/* Atoms closer than the tables' shortest distance are taken to coincide, and give NaN. */
PHYSICS void place_radially(simd_real r2, radial_places *places)
{
    const ts_signed_word piece = (ts_signed_word)1 << TS_BITS_IN_A_PIECE;
    const simd_real longest2 = (simd_real)((simd_word){0} + TS_LAST_RADIAL_BITS);
    const simd_int bits = (simd_int)((simd_word)least(r2, longest2) - TS_FIRST_RADIAL_BITS), is_short = bits < 0;
    store_offsets(&places->bytes, ((bits & ~is_short) >> TS_BITS_IN_A_PIECE) * (int)sizeof(ts_piece));
    const simd_real t = __builtin_convertvector(bits & (piece - 1), simd_real) * (1 / (ts_real)piece);
    places->t = (simd_real)((simd_int)t | is_short);
}

PHYSICS simd_real radial_values(const ts_piece *pieces, const radial_places *places)
{
    simd_real c[4];
    load_components(pieces, places->bytes, c);
    return cubic_at(c, places->t).value;
}

PHYSICS pair_term interpolate_lanes(const ts_piece *tables, ts_radial_table table, const radial_places *places,
                                    simd_real coefficient)
{
    return (pair_term){coefficient * radial_values(tables + first_radial_piece(table, true), places),
                       coefficient * radial_values(tables + first_radial_piece(table, false), places)};
}

#endif
