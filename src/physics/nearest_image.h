#ifndef TS_PHYSICS_NEAREST_IMAGE_H
#define TS_PHYSICS_NEAREST_IMAGE_H

#include "src/device/domain.h"
#include "src/physics/vectors.h"

PHYSICS vec3 cell_row(const ts_real row[3])
{
    return vec(row[0], row[1], row[2]);
}

PHYSICS vec3 shifted(const ts_cell *cell, vec3 d, const int count[3])
{
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        d = plus_times(d, (ts_real)count[axis], cell_row(cell->vector[axis]));
    return d;
}

/* Rounding the fractional coordinates finds the nearest image, except for a long displacement in a triclinic cell; then
 * the neighbouring images are tried too. */
PHYSICS vec3 nearest_image(const ts_cell *cell, vec3 d, int count[3])
{
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        count[axis] = cell->periodic[axis] ? -(int)REAL(rint)(dot(cell_row(cell->reciprocal[axis]), d)) : 0;
    const vec3 rounded = shifted(cell, d, count);
    vec3 nearest = rounded;
    if (dot(rounded, rounded) < cell->sure_distance2)
        return nearest;
    int best = TS_NO_SHIFT;
    for (int shift = 0; shift < TS_SHIFTS; shift++) {
        const int more[3] = {cell->periodic[0] * TS_SHIFT_COUNT(shift, 0), cell->periodic[1] * TS_SHIFT_COUNT(shift, 1),
                             cell->periodic[2] * TS_SHIFT_COUNT(shift, 2)};
        const vec3 other = shifted(cell, rounded, more);
        if (dot(other, other) < dot(nearest, nearest)) {
            nearest = other;
            best = shift;
        }
    }
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        count[axis] += cell->periodic[axis] * TS_SHIFT_COUNT(best, axis);
    return nearest;
}

#endif
