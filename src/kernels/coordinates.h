/* The forms that a position takes, an atom's force, and searches in sorted arrays. */
#ifndef TS_KERNELS_COORDINATES_H
#define TS_KERNELS_COORDINATES_H

#include "src/kernels/slot_forces.h"
#include "src/kernels/wrapping.h"
#include "src/physics/vectors.h"

PHYSICS double fractional(const ts_domain *d, const int64_t position[3], int axis)
{
    return fractional_in(&d->geometry->reciprocal, position, axis);
}

PHYSICS ts_real position_distance(int64_t to, int64_t from)
{
    return (ts_real)(to - from) * (ts_real)(1 / TS_POSITIONS_PER_NM);
}

PHYSICS vec3 displacement(const int64_t to[3], const int64_t from[3])
{
    return vec(position_distance(to[0], from[0]), position_distance(to[1], from[1]), position_distance(to[2], from[2]));
}

PHYSICS void displace(int64_t position[3], vec3 change)
{
    const vec3 fixed = times((ts_real)TS_POSITIONS_PER_NM, change);
    position[0] += REAL(llrint)(fixed.x);
    position[1] += REAL(llrint)(fixed.y);
    position[2] += REAL(llrint)(fixed.z);
}

PHYSICS ts_xyzq xyzq_at(const int64_t position[3], ts_real charge)
{
    const ts_xyzq xyzq = {{TS_XYZ_OF(position[0]), TS_XYZ_OF(position[1]), TS_XYZ_OF(position[2])}, charge};
    return xyzq;
}

PHYSICS ts_mesh_xyzq mesh_xyzq_at(const ts_domain *d, const ts_box *reciprocal, const int64_t position[3],
                                  ts_real charge)
{
#ifdef TS_REPRODUCIBLE
    const point_image standard = standard_image(d->geometry, position);
    position = standard.position;
#endif
    ts_mesh_xyzq xyzq;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double anywhere = fractional_in(reciprocal, position, axis);
        const double s = d->periodic[axis] ? anywhere : fmin(fmax(anywhere, 0.0), 0.999);
        xyzq.fraction[axis] = (ts_word)((uint64_t)(int64_t)(s * TS_FRACTIONS) & (TS_FRACTIONS - 1));
    }
    xyzq.charge = charge;
    return xyzq;
}

/* Writes a home atom's new position where the next step's forces read it. The caller clears its force. */
PHYSICS void publish_position(const ts_domain *d, const ts_box *reciprocal, int32_t atom, int32_t slot,
                              const int64_t position[3], ts_real charge)
{
    d->xyzq[slot] = xyzq_at(position, charge);
    if (d->mesh.order)
        d->mesh_xyzq[atom] = mesh_xyzq_at(d, reciprocal, position, charge);
}

PHYSICS bool has_mesh_forces(const ts_domain *d)
{
#ifdef __CUDACC__
    return TS_KEEPS_MESH_FORCES(true) && d->mesh.order;
#else
    return d->mesh.order;
#endif
}

PHYSICS ts_mesh_force mesh_force_on(const ts_domain *d, int32_t atom)
{
    const ts_mesh_force none = {{0, 0, 0, 0}};
    return has_mesh_forces(d) ? d->mesh_force[atom] : none;
}

PHYSICS vec3 sum_of_forces(ts_force near, ts_mesh_force far)
{
    return vec(near.f[0] + far.f[0], near.f[1] + far.f[1], near.f[2] + far.f[2]);
}

PHYSICS vec3 total_force(const ts_domain *d, int32_t atom, int32_t slot)
{
    return sum_of_forces(slot_force(d, slot), mesh_force_on(d, atom));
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
