/* The volume and the reciprocal vectors of a box, for the host and for kernels. */
#ifndef TS_PHYSICS_RECIPROCAL_H
#define TS_PHYSICS_RECIPROCAL_H

#include "src/base/box.h"
#include "src/physics/portable.h"

PHYSICS double volume_of(const ts_box *box)
{
    return box->vector[0][0] * box->vector[1][1] * box->vector[2][2];
}

PHYSICS ts_box reciprocal_of(const ts_box *box)
{
    const double volume = volume_of(box);
    ts_box reciprocal;
    UNROLL
    for (int d = 0; d < 3; d++) {
        const double *a = box->vector[(d + 1) % 3], *b = box->vector[(d + 2) % 3];
        UNROLL
        for (int k = 0; k < 3; k++)
            reciprocal.vector[d][k] = (a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3]) / volume;
    }
    return reciprocal;
}

#endif
