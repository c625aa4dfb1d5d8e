/* Spreading and gathering. Splines are computed for a batch of atoms, one to a lane; then each atom's stencil is
 * visited row by row, with the lanes along x. */
#ifndef TS_CPU_SIMD_MESH_KERNELS_H
#define TS_CPU_SIMD_MESH_KERNELS_H

#include "src/cpu/simd/transpose.h"
#include "src/ewald/ewald.h"
#include "src/kernels/stencil.h"
#include "src/physics/splines.h"

typedef struct {
    int n_atoms;
    int start[3][LANES];
    simd_real weight[3][TS_MAX_PME_ORDER], slope[3][TS_MAX_PME_ORDER];
} stencil_batch;

/* Each atom's values along x, padded with zeros. */
typedef struct {
    quad of_atom[LANES][TS_MAX_PME_ORDER / 4];
} x_rows;

PHYSICS int parts_in_row(int order)
{
    return (order + ROW_LANES - 1) / ROW_LANES;
}

PHYSICS void load_stencils(int order, const ts_domain *domain, int32_t first, int32_t end, stencil_batch *batch)
{
    batch->n_atoms = end - first < LANES ? end - first : LANES;
    quad by_lane[LANES];
    simd_real components[4];
    UNROLL
    for (int atom = 0; atom < LANES; atom++)
        by_lane[atom] = load_quad(&domain->mesh_xyzq[first + (atom < batch->n_atoms ? atom : 0)]);
    quads_to_components(by_lane, components);
    for (int d = 0; d < 3; d++) {
        ts_word fraction[LANES];
        ts_real t[LANES];
        memcpy(fraction, &components[d], sizeof fraction);
        for (int atom = 0; atom < LANES; atom++)
            batch->start[d][atom] = stencil_start(&domain->mesh, d, fraction[atom], &t[atom]);
        spline_weights(order, load_reals(t), batch->weight[d], batch->slope[d]);
    }
}

PHYSICS void to_x_rows(int order, const simd_real *by_point, x_rows *rows)
{
    UNROLL
    for (int q = 0; q < parts_in_row(order) * ROW_LANES / 4; q++) {
        simd_real points[4];
        quad by_atom[LANES];
        UNROLL
        for (int k = 0; k < 4; k++)
            points[k] = 4 * q + k < order ? by_point[4 * q + k] : broadcast(0);
        components_to_quads(points, by_atom);
        UNROLL
        for (int atom = 0; atom < LANES; atom++)
            rows->of_atom[atom][q] = by_atom[atom];
    }
}

PHYSICS simd_row x_row_part(const x_rows *rows, int atom, int part)
{
    return load_row((const ts_real *)rows->of_atom[atom] + (size_t)part * ROW_LANES);
}

PHYSICS ts_real *stencil_corner(const ts_padded_brick *brick, const stencil_batch *batch, int atom, int part)
{
    return padded_row(brick, batch->start[1][atom], batch->start[2][atom]) + batch->start[0][atom] +
           (size_t)part * ROW_LANES;
}

PHYSICS void spread_part(int order, const ts_mesh *mesh, const ts_padded_brick *brick, const stencil_batch *batch,
                         int atom, int part, simd_row along_x)
{
    (void)mesh;
    simd_row in_plane[TS_MAX_PME_ORDER];
    UNROLL
    for (int y = 0; y < order; y++)
        in_plane[y] = along_x * batch->weight[1][y][atom];
    ts_real *plane = stencil_corner(brick, batch, atom, part);
    for (int z = 0; z < order; z++, plane += brick->plane) {
        const ts_real weight = batch->weight[2][z][atom];
        UNROLL
        for (int y = 0; y < order; y++) {
            const simd_row sum =
                load_row(plane + y * brick->row) + ROUNDED_BY(mesh->charge_rounder, in_plane[y] * weight);
            memcpy(plane + y * brick->row, &sum, sizeof sum);
        }
    }
}

PHYSICS void spread_at_order(int order, const ts_domain *domain, ts_padded_brick brick, int32_t first, int32_t end)
{
    for (; first < end; first += LANES) {
        stencil_batch batch;
        x_rows weights;
        load_stencils(order, domain, first, end, &batch);
        to_x_rows(order, batch.weight[0], &weights);
        for (int atom = 0; atom < batch.n_atoms; atom++) {
            const ts_real charge = domain->mesh_xyzq[first + atom].charge;
            brick.touched[batch.start[2][atom]] |= bands_of_rows(&brick, batch.start[1][atom], order);
            for (int part = 0; part < parts_in_row(order); part++)
                spread_part(order, &domain->mesh, &brick, &batch, atom, part,
                            x_row_part(&weights, atom, part) * charge);
        }
    }
}

/* Sums part of a stencil over y and z: with weights alone, with the slopes along y, and with those along z. */
PHYSICS void gather_part(int order, const ts_padded_brick *brick, const stencil_batch *batch, int atom, int part,
                         simd_row sum[3])
{
    const ts_real *plane = stencil_corner(brick, batch, atom, part);
    simd_row weighted[TS_MAX_PME_ORDER] = {{0}}, sloped[TS_MAX_PME_ORDER] = {{0}};
    UNROLL
    for (int z = 0; z < order; z++, plane += brick->plane) {
        UNROLL
        for (int y = 0; y < order; y++) {
            const simd_row potential = load_row(plane + y * brick->row);
            weighted[y] += potential * batch->weight[2][z][atom];
            sloped[y] += potential * batch->slope[2][z][atom];
        }
    }
    sum[0] = sum[1] = sum[2] = (simd_row){0};
    UNROLL
    for (int y = 0; y < order; y++) {
        sum[0] += weighted[y] * batch->weight[1][y][atom];
        sum[1] += weighted[y] * batch->slope[1][y][atom];
        sum[2] += sloped[y] * batch->weight[1][y][atom];
    }
}

PHYSICS quad fold_row(simd_row row)
{
    quad quads[ROW_LANES / 4];
    memcpy(quads, &row, sizeof row);
    for (int q = 1; q < ROW_LANES / 4; q++)
        quads[0] += quads[q];
    return quads[0];
}

/* The potential's derivatives by the mesh coordinates, at each atom. */
PHYSICS void gather_batch(int order, const ts_padded_brick *brick, const stencil_batch *batch, simd_real slope[3])
{
    x_rows weights, slopes;
    to_x_rows(order, batch->weight[0], &weights);
    to_x_rows(order, batch->slope[0], &slopes);
    quad partial[3][LANES];
    for (int atom = 0; atom < LANES; atom++) {
        simd_row total[3] = {{0}};
        for (int part = 0; part < parts_in_row(order); part++) {
            simd_row sum[3];
            gather_part(order, brick, batch, atom, part, sum);
            UNROLL
            for (int d = 0; d < 3; d++)
                total[d] += sum[d] * x_row_part(d == 0 ? &slopes : &weights, atom, part);
        }
        UNROLL
        for (int d = 0; d < 3; d++)
            partial[d][atom] = fold_row(total[d]);
    }
    for (int d = 0; d < 3; d++) {
        simd_real terms[4];
        quads_to_components(partial[d], terms);
        slope[d] = (terms[0] + terms[1]) + (terms[2] + terms[3]);
    }
}

PHYSICS void gather_at_order(int order, const ts_domain *domain, ts_padded_brick brick, int32_t first, int32_t end)
{
    const ts_mesh mesh = domain->mesh;
    for (; first < end; first += LANES) {
        stencil_batch batch;
        simd_real slopes[3];
        load_stencils(order, domain, first, end, &batch);
        gather_batch(order, &brick, &batch, slopes);
        for (int atom = 0; atom < batch.n_atoms; atom++) {
            const ts_real slope[3] = {slopes[0][atom], slopes[1][atom], slopes[2][atom]};
            domain->mesh_force[first + atom] =
                force_from_slopes(mesh.gradient, domain->mesh_xyzq[first + atom].charge, slope);
        }
    }
}

/* Calls the instance of `kernel` for the mesh's order. */
#define CALL_AT_ORDER(kernel, domain, ...)             \
    switch ((domain)->mesh.order) {                    \
    case 4:                                            \
        kernel(4, domain, __VA_ARGS__);                \
        break;                                         \
    case 5:                                            \
        kernel(5, domain, __VA_ARGS__);                \
        break;                                         \
    case 6:                                            \
        kernel(6, domain, __VA_ARGS__);                \
        break;                                         \
    case 7:                                            \
        kernel(7, domain, __VA_ARGS__);                \
        break;                                         \
    default:                                           \
        kernel(TS_MAX_PME_ORDER, domain, __VA_ARGS__); \
    }

static void spread_atoms(const ts_domain *restrict domain, const ts_padded_brick *brick, int32_t first, int32_t end)
{
    CALL_AT_ORDER(spread_at_order, domain, *brick, first, end)
}

static void gather_atoms(const ts_domain *restrict domain, const ts_padded_brick *brick, int32_t first, int32_t end)
{
    CALL_AT_ORDER(gather_at_order, domain, *brick, first, end)
}

#endif
