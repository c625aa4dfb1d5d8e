#include "io/formats/curve_set.h"

#include <stdbool.h>

ts_cubic ts_cubic_between(ts_knot start, ts_knot end)
{
    const double rise = end.value - start.value;
    return (ts_cubic){
        {start.value, start.slope, 3 * rise - 2 * start.slope - end.slope, start.slope + end.slope - 2 * rise}};
}

ts_knot ts_cubic_at(const ts_cubic *cubic, double t)
{
    const double *c = cubic->c;
    return (ts_knot){c[0] + t * (c[1] + t * (c[2] + t * c[3])), c[1] + t * (2 * c[2] + 3 * t * c[3])};
}

static bool are_equal(const ts_cubic *pieces, const ts_curve *a, const ts_curve *b)
{
    if (a->first != b->first || a->spacing != b->spacing || a->cutoff_nm != b->cutoff_nm ||
        a->level_for != b->level_for || a->n_pieces != b->n_pieces)
        return false;
    for (int32_t k = 0; k < a->n_pieces; k++)
        for (int power = 0; power < 4; power++)
            if (pieces[a->first_piece + k].c[power] != pieces[b->first_piece + k].c[power])
                return false;
    return true;
}

ts_status ts_curve_set_add(ts_curve_set *set, ts_curve grid, const ts_knot *knots, int32_t *number, ts_error *err)
{
    grid.first_piece = set->pieces.count;
    for (int32_t k = 0; k < grid.n_pieces; k++) {
        const ts_cubic piece = ts_cubic_between(knots[k], knots[k + 1]);
        TS_TRY(TS_LIST_PUSH(&set->pieces, piece, err));
    }
    const ts_curve *earlier = set->curves.items;
    for (*number = 0; *number < set->curves.count; ++*number)
        if (are_equal(set->pieces.items, &earlier[*number], &grid)) {
            set->pieces.count = grid.first_piece;
            return TS_OK;
        }
    return TS_LIST_PUSH(&set->curves, grid, err);
}

void ts_curve_set_hand_over(const ts_curve_set *set, ts_tabulated *tabulated)
{
    tabulated->n_curves = set->curves.count;
    tabulated->curves = set->curves.items;
    tabulated->n_pieces = set->pieces.count;
    tabulated->pieces = set->pieces.items;
}
