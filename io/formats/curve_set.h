/* Gathers the curves of a ts_tabulated, keeping equal ones once. It starts as zeros. */
#ifndef TS_IO_FORMATS_CURVE_SET_H
#define TS_IO_FORMATS_CURVE_SET_H

#include "io/formats/list.h"
#include "src/model/curves.h"

typedef struct {
    ts_list curves, pieces;
} ts_curve_set;

/* A function at one point of an even grid. The slope is the change over one spacing. */
typedef struct {
    double value, slope;
} ts_knot;

/* The cubic Hermite piece between two knots. */
ts_cubic ts_cubic_between(ts_knot start, ts_knot end);

/* The value and slope of a piece, at t from 0 to 1. */
ts_knot ts_cubic_at(const ts_cubic *cubic, double t);

/* Adds the curve on `grid` through its n_pieces + 1 knots, and gives its number. */
ts_status ts_curve_set_add(ts_curve_set *set, ts_curve grid, const ts_knot *knots, int32_t *number, ts_error *err);

/* From now on `tabulated` owns the curves. */
void ts_curve_set_hand_over(const ts_curve_set *set, ts_tabulated *tabulated);

#endif
