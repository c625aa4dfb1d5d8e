/* The forms that a position takes, and searches in sorted arrays. */
#ifndef TS_KERNELS_COORDINATES_H
#define TS_KERNELS_COORDINATES_H

#include "src/engine/domain.h"

PHYSICS double fractional(const ts_domain *d, const int64_t position[3], int axis)
{
    double s = 0;
    UNROLL
    for (int k = axis; k < 3; k++)
        s += d->reciprocal.vector[axis][k] * (double)position[k];
    return s * (1 / TS_POSITIONS_PER_NM);
}

PHYSICS ts_real position_distance(int64_t to, int64_t from)
{
    return (ts_real)(to - from) * (ts_real)(1 / TS_POSITIONS_PER_NM);
}

PHYSICS ts_site site_at(const int64_t position[3], ts_real charge)
{
    const ts_site site = {{TS_SITE_OF(position[0]), TS_SITE_OF(position[1]), TS_SITE_OF(position[2])}, charge};
    return site;
}

PHYSICS ts_mesh_site mesh_site_at(const ts_domain *d, const int64_t position[3], ts_real charge)
{
    ts_mesh_site site;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double s = d->cell.periodic[axis] ? fractional(d, position, axis)
                                                : fmin(fmax(fractional(d, position, axis), 0.0), 0.999);
        site.fraction[axis] = (ts_word)((uint64_t)(int64_t)(s * TS_FRACTIONS) & (TS_FRACTIONS - 1));
    }
    site.charge = charge;
    return site;
}

/* How many of the n ascending values are below `value`. */
PHYSICS int32_t count_below(const uint32_t *values, int32_t n, uint32_t value)
{
    int32_t low = 0;
    while (low < n) {
        const int32_t middle = low + (n - low) / 2;
        if (values[middle] < value)
            low = middle + 1;
        else
            n = middle;
    }
    return low;
}

#endif
