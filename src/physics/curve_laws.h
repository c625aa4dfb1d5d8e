/* Tabulated functions: cubic pieces on an even grid, which go on as straight lines beyond it. */
#ifndef TS_PHYSICS_CURVE_LAWS_H
#define TS_PHYSICS_CURVE_LAWS_H

#include "src/physics/pair_parameters.h"

typedef struct {
    int32_t piece;
    ts_real t, overshoot; /* in pieces */
} curve_place;

typedef struct {
    ts_real value, slope;
} curve_point;

PHYSICS curve_place locate(const ts_curve_grid *grid, ts_real x)
{
    const ts_real along = (x - grid->first) * grid->pieces_per_unit;
    const ts_real inside = REAL(fmin)(REAL(fmax)(along, (ts_real)0), grid->n_pieces);
    const ts_real piece = REAL(fmin)(REAL(floor)(inside), grid->n_pieces - 1);
    const curve_place place = {(int32_t)piece, inside - piece, along - inside};
    return place;
}

PHYSICS curve_point curve_at(const ts_curve_grid *grid, const ts_piece *pieces, curve_place place)
{
    const ts_piece p = pieces[place.piece];
    const ts_real t = place.t, slope = (3 * p.c[3] * t + 2 * p.c[2]) * t + p.c[1];
    const curve_point point = {((p.c[3] * t + p.c[2]) * t + p.c[1]) * t + p.c[0] + slope * place.overshoot,
                               slope * grid->pieces_per_unit};
    return point;
}

#endif
