/* The forms in which kernels read the box. The host makes them for a box that it is given, and the device for one that
 * it has changed itself. In a reproducible instance both get the same bits. */
#ifndef TS_DEVICE_BOX_FORMS_H
#define TS_DEVICE_BOX_FORMS_H

#include "src/device/domain.h"
#include "src/physics/reciprocal.h"

/* With box vectors in whole units of xyzq, wrapping an atom and shifting its xyzq give the same bits. */
enum { LATTICE_QUANTUM = TS_IS_REPRODUCIBLE ? 1 << TS_XYZ_DROPPED_BITS : 1 };

PHYSICS ts_geometry geometry_of(const ts_box *box, const bool periodic[3])
{
    const bool is_tilted = box->vector[1][0] != 0 || box->vector[2][0] != 0 || box->vector[2][1] != 0;
    ts_geometry g = {*box, reciprocal_of(box), {{0}}, {{{0}}, {{0}}, INFINITY, {false}}};
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double inverse_width2 = 0;
        UNROLL
        for (int k = 0; k < 3; k++) {
            const double component = box->vector[axis][k], reciprocal = g.reciprocal.vector[axis][k];
            g.lattice[axis][k] = llround(component * (TS_POSITIONS_PER_NM / LATTICE_QUANTUM)) * LATTICE_QUANTUM;
            g.cell.vector[axis][k] = (ts_real)component;
            g.cell.reciprocal[axis][k] = (ts_real)reciprocal;
            inverse_width2 += reciprocal * reciprocal;
        }
        g.cell.periodic[axis] = periodic[axis];
        if (is_tilted && periodic[axis])
            g.cell.sure_distance2 = lesser(g.cell.sure_distance2, (ts_real)(1 / (4 * inverse_width2)));
    }
    return g;
}

PHYSICS void lattice_vector(const ts_geometry *g, ts_lattice_counts boxes, int64_t vector[3])
{
    UNROLL
    for (int k = 0; k < 3; k++)
        vector[k] =
            boxes.along[0] * g->lattice[0][k] + boxes.along[1] * g->lattice[1][k] + boxes.along[2] * g->lattice[2][k];
}

/* One of the TS_SHIFTS. */
PHYSICS ts_xyzq lattice_shift(const ts_geometry *g, int index)
{
    ts_xyzq shift = {{0, 0, 0}, 0};
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        UNROLL
        for (int k = 0; k < 3; k++)
            shift.x[k] += (ts_word)TS_SHIFT_COUNT(index, axis) * TS_XYZ_OF(g->lattice[axis][k]);
    }
    return shift;
}

PHYSICS ts_mesh_gradient mesh_gradient_of(const ts_geometry *g, const int grid[3])
{
    ts_mesh_gradient gradient;
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        UNROLL
        for (int k = 0; k < 3; k++)
            gradient.of[axis][k] = (ts_real)(grid[axis] * g->reciprocal.vector[axis][k]);
    }
    return gradient;
}

#endif
