/* Tabulated functions: cubic pieces on an even grid. */
#ifndef TS_PHYSICS_CURVE_POTENTIALS_H
#define TS_PHYSICS_CURVE_POTENTIALS_H

#include "src/physics/cubics.h"

typedef struct {
    uint32_t piece;
    ts_real t;
} curve_place;

/* Splits a position on the grid, in units of pieces, into the piece and the offset in it. */
PHYSICS curve_place locate(ts_real along)
{
    const int32_t piece = (int32_t)along;
    const curve_place place = {(uint32_t)piece, along - (ts_real)piece};
    return place;
}

PHYSICS curve_point curve_at(const ts_piece *pieces, int32_t first_piece, curve_place place)
{
    const ts_piece p = pieces[(uint32_t)first_piece + place.piece];
    return cubic_at(p.c, place.t);
}

/* The value and the derivative by x, for any x. Outside its grid a curve is extrapolated linearly; *overshoot is how
 * many pieces outside x lies. */
PHYSICS curve_point extended_curve_at(const ts_curve_grid *grid, const ts_piece *pieces, int32_t first_piece, ts_real x,
                                      ts_real *overshoot)
{
    const ts_real along = (x - grid->first) * grid->pieces_per_unit;
    const curve_place last = {(uint32_t)grid->n_pieces - 1, 1};
    const curve_place place = along >= grid->n_pieces ? last : locate(along > 0 ? along : 0);
    const curve_point point = curve_at(pieces, first_piece, place);
    *overshoot = along >= grid->n_pieces ? along - grid->n_pieces : along > 0 ? 0 : along;
    const curve_point extended = {point.value + point.slope * *overshoot, point.slope * grid->pieces_per_unit};
    return extended;
}

#endif
