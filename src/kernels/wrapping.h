/* Moving atoms by whole lattice vectors. When an atom was last wrapped depends on the rebuilds, so a reproducible
 * instance starts from a standard image, which is found in integers and is the same for all images of a point. */
#ifndef TS_KERNELS_WRAPPING_H
#define TS_KERNELS_WRAPPING_H

#include "src/device/domain.h"

PHYSICS double fractional_in(const ts_box *reciprocal, const int64_t position[3], int axis)
{
    double s = 0;
    UNROLL
    for (int k = axis; k < 3; k++)
        s += reciprocal->vector[axis][k] * (double)position[k];
    return s * (1 / TS_POSITIONS_PER_NM);
}

/* The original point is `position` plus `boxes` lattice vectors. */
typedef struct {
    int64_t position[3];
    int32_t boxes[3];
} point_image;

/* The floor of along / edge. Integer division takes a GPU hundreds of instructions, so this corrects a floating-point
 * guess, which is at most one off. */
PHYSICS int32_t boxes_below(int64_t along, int64_t edge)
{
    const int32_t guess = (int32_t)floor((double)along / (double)edge);
    const int64_t rest = along - guess * edge;
    return guess + (rest >= edge) - (rest < 0);
}

/* In a reproducible instance, the image inside the rectangular box that the diagonal of the lattice matrix spans.
 * Otherwise the point itself. */
PHYSICS point_image standard_image(const ts_geometry *geometry, const int64_t position[3])
{
    point_image image = {{position[0], position[1], position[2]}, {0, 0, 0}};
    bool is_outside = false;
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        is_outside |= TS_IS_REPRODUCIBLE && (uint64_t)position[axis] >= (uint64_t)geometry->lattice[axis][axis];
    for (int axis = 2; is_outside && axis >= 0; axis--) {
        const int64_t *vector = geometry->lattice[axis], along = image.position[axis];
        if (!geometry->cell.periodic[axis] || (along >= 0 && along < vector[axis]))
            continue;
        image.boxes[axis] = boxes_below(along, vector[axis]);
        for (int k = 0; k <= axis; k++)
            image.position[k] -= image.boxes[axis] * vector[k];
    }
    return image;
}

/* Shifts an atom by the lattice vectors that bring `leader`, the first atom of its update group, into the box. */
PHYSICS void wrap_with(const ts_geometry *geometry, const bool periodic[3], const int64_t leader[3],
                       int64_t position[3], int32_t image[3])
{
    const point_image standard = standard_image(geometry, leader);
    const int64_t *from = TS_IS_REPRODUCIBLE ? standard.position : leader;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int32_t boxes =
            periodic[axis] ? standard.boxes[axis] + (int32_t)floor(fractional_in(&geometry->reciprocal, from, axis))
                           : 0;
        image[axis] += boxes;
        UNROLL
        for (int k = 0; k < 3; k++)
            position[k] -= boxes * geometry->lattice[axis][k];
    }
}

PHYSICS int32_t group_leader(const ts_domain *d, const ts_identity *identity, int32_t atom)
{
    return atom - d->templates.atoms[identity[atom].kind].place_in_group;
}

#endif
