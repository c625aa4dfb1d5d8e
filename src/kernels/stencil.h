/* Where a charge lies in its rank's brick of the mesh. */
#ifndef TS_KERNELS_STENCIL_H
#define TS_KERNELS_STENCIL_H

#include "src/device/domain.h"

/* The first brick point of the stencil along `axis`, and in *t the spline's argument. The stencil's points wrap at
 * extent[axis]. That is the periodic wrap where the brick spans the mesh; elsewhere only a stray atom gets that far,
 * and its interval is redone. */
PHYSICS int stencil_start(const ts_mesh *mesh, int axis, ts_word fraction, ts_real *t)
{
    const uint64_t scaled = (uint64_t)fraction * (uint32_t)mesh->grid[axis];
    *t = (ts_real)(ts_word)(scaled & (TS_FRACTIONS - 1)) * (1 / (ts_real)TS_FRACTIONS);
    int point = (int)(scaled >> TS_FRACTION_BITS) - mesh->first[axis];
    point += point < 0 ? mesh->grid[axis] : 0;
    return point < mesh->extent[axis] ? point : 0;
}

PHYSICS int brick_index(const ts_mesh *mesh, const int start[3], int i, int j, int k)
{
    int point[3] = {start[0] + i, start[1] + j, start[2] + k};
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        point[axis] -= point[axis] >= mesh->extent[axis] ? mesh->extent[axis] : 0;
    return point[0] + mesh->extent[0] * (point[1] + mesh->extent[1] * point[2]);
}

/* The force on a charge from the potential's derivatives by the three mesh coordinates. */
PHYSICS ts_mesh_force force_from_slopes(const ts_mesh_gradient *gradient, ts_real charge, const ts_real slope[3])
{
    ts_mesh_force force = {{0, 0, 0, 0}};
    UNROLL
    for (int k = 0; k < 3; k++)
        force.f[k] =
            -charge * (slope[0] * gradient->of[0][k] + slope[1] * gradient->of[1][k] + slope[2] * gradient->of[2][k]);
    return force;
}

#endif
