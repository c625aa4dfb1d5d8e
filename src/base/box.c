#include "src/base/box.h"

#include <math.h>

ts_box ts_box_reciprocal(const ts_box *box)
{
    const double volume = ts_box_volume(box);
    ts_box reciprocal;
    for (int d = 0; d < 3; d++) {
        const double *u = box->vector[(d + 1) % 3], *v = box->vector[(d + 2) % 3];
        for (int k = 0; k < 3; k++)
            reciprocal.vector[d][k] = (u[(k + 1) % 3] * v[(k + 2) % 3] - u[(k + 2) % 3] * v[(k + 1) % 3]) / volume;
    }
    return reciprocal;
}

double ts_box_volume(const ts_box *box)
{
    return box->vector[0][0] * box->vector[1][1] * box->vector[2][2];
}

double ts_box_edge(const ts_box *box, int axis)
{
    const double *v = box->vector[axis];
    return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

double ts_box_width(const ts_box *box, int axis)
{
    const ts_box reciprocal = ts_box_reciprocal(box);
    return 1 / ts_box_edge(&reciprocal, axis);
}
