/* Spreading and gathering. A block takes the atoms that were sorted into one tile, and keeps the mesh around the tile
 * in shared memory. Atoms that have left this window work on the mesh itself. */
#include "gpu/device.cuh"
#include "src/kernels/stencil.h"
#include "src/physics/splines.h"

/* The odd strides avoid shared-memory bank conflicts. */
enum { WINDOW = 16, THREADS = WINDOW * WINDOW, WINDOW_ROW = WINDOW + 1, WINDOW_PLANE = WINDOW * WINDOW_ROW + 5 };

template <int ORDER> struct stencil {
    int start[3], in_window; /* the first point's index in the window, or -1 */
    ts_real weight[3][ORDER], slope[3][ORDER];
};

PHYSICS int tile_corner(int axis)
{
    return TS_TILE * (axis == 0 ? blockIdx.x : axis == 1 ? blockIdx.y : blockIdx.z);
}

PHYSICS int tile_index()
{
    return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z);
}

template <int ORDER> PHYSICS int window_corner(int axis)
{
    return tile_corner(axis) - (WINDOW - TS_TILE - ORDER + 1) / 2;
}

/* For a point less than a window outside the brick. */
PHYSICS int wrap_point(int point, int extent)
{
    point += point < 0 ? extent : 0;
    while (point >= extent)
        point -= extent;
    return point;
}

template <int ORDER> PHYSICS stencil<ORDER> make_stencil(const ts_mesh &mesh, const ts_mesh_xyzq &xyzq)
{
    stencil<ORDER> s;
    int place[3];
    bool inside = true;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        ts_real t;
        s.start[axis] = stencil_start(&mesh, axis, xyzq.fraction[axis], &t);
        spline_weights(ORDER, t, s.weight[axis], s.slope[axis]);
        place[axis] = s.start[axis] - window_corner<ORDER>(axis);
        place[axis] += place[axis] < 0 ? mesh.extent[axis] : place[axis] >= mesh.extent[axis] ? -mesh.extent[axis] : 0;
        inside = inside && place[axis] <= WINDOW - ORDER;
    }
    s.in_window = inside ? place[0] + WINDOW_ROW * place[1] + WINDOW_PLANE * place[2] : -1;
    return s;
}

/* Calls visit(window index, brick index) for this thread's line of the window along z. */
template <int ORDER, typename F> PHYSICS void visit_window(const ts_mesh &mesh, F visit)
{
    const int x = threadIdx.x % WINDOW, y = threadIdx.x / WINDOW, plane = mesh.extent[0] * mesh.extent[1];
    const int line = wrap_point(window_corner<ORDER>(0) + x, mesh.extent[0]) +
                     mesh.extent[0] * wrap_point(window_corner<ORDER>(1) + y, mesh.extent[1]);
    int z = wrap_point(window_corner<ORDER>(2), mesh.extent[2]);
#pragma unroll
    for (int k = 0; k < WINDOW; k++) {
        visit(x + WINDOW_ROW * y + WINDOW_PLANE * k, line + plane * z);
        z = z + 1 == mesh.extent[2] ? 0 : z + 1;
    }
}

/* Calls add(i, j, k, part of the charge) for each point. The rare path is not UNROLLED, here and in gather_one, which
 * keeps the build short; its copy of the stencil then goes on the stack. */
template <bool UNROLLED, int ORDER, typename F> PHYSICS void spread_one(const stencil<ORDER> s, ts_real charge, F add)
{
#pragma unroll(UNROLLED ? ORDER : 1)
    for (int k = 0; k < ORDER; k++)
#pragma unroll(UNROLLED ? ORDER : 1)
        for (int j = 0; j < ORDER; j++)
#pragma unroll
            for (int i = 0; i < ORDER; i++)
                add(i, j, k, charge * s.weight[2][k] * s.weight[1][j] * s.weight[0][i]);
}

/* Shared memory has native atomic addition for integers, but not for floats. */
typedef decltype(BY_PRECISION(0, 0.0)) window_charge;
#define LARGEST_WEIGHT 0.3F

/* Integer units for each unit of charge. A reproducible run counts in its quanta. Otherwise the scale avoids overflow
 * even if all of the tile's atoms lie on one point. */
PHYSICS ts_real window_scale(const ts_mesh &mesh, int atoms)
{
#ifdef TS_REPRODUCIBLE
    return BY_PRECISION(__fdiv_rn(0x1.8p23F, mesh.charge_rounder), 1);
#else
    return BY_PRECISION(0x1p31F / (LARGEST_WEIGHT * mesh.largest_charge * atoms), 1);
#endif
}

template <int ORDER>
static __global__ void __launch_bounds__(THREADS) spread_kernel(const __grid_constant__ ts_domain d)
{
    __shared__ window_charge window[WINDOW * WINDOW_PLANE];
    const ts_mesh &mesh = d.mesh;
    const int first = mesh.tile_start[tile_index()], end = mesh.tile_start[tile_index() + 1];
    if (first == end)
        return;
    const ts_real scale = window_scale(mesh, end - first);
    const bool cannot_wrap =
        !TS_GPU_SUMS_INTEGERS || LARGEST_WEIGHT * mesh.largest_charge * scale * (end - first) < 0x1p31F;
    ts_mesh_xyzq xyzq = d.mesh_xyzq[min(first + (int)threadIdx.x, end - 1)];
    visit_window<ORDER>(mesh, [&](int point, int) { window[point] = 0; });
    __syncthreads();
    for (int atom = first + threadIdx.x; atom < end; atom += THREADS) {
        const stencil<ORDER> s = make_stencil<ORDER>(mesh, xyzq);
        if (s.in_window >= 0 && cannot_wrap)
            spread_one<true>(s, scale * xyzq.charge, [&](int i, int j, int k, ts_real weight) {
                atomicAdd(&window[s.in_window + i + WINDOW_ROW * j + WINDOW_PLANE * k],
                          BY_PRECISION(__float2int_rn(weight), ROUNDED_BY(mesh.charge_rounder, weight)));
            });
        else
            spread_one<false>(s, xyzq.charge, [&](int i, int j, int k, ts_real weight) {
                atomicAdd(&mesh.charge[brick_index(&mesh, s.start, i, j, k)], ROUNDED_BY(mesh.charge_rounder, weight));
            });
        if (atom + THREADS < end)
            xyzq = d.mesh_xyzq[atom + THREADS];
    }
    __syncthreads();
    const ts_real unscale = 1 / scale;
    visit_window<ORDER>(mesh, [&](int point, int in_brick) {
        if (window[point])
            atomicAdd(&mesh.charge[in_brick], unscale * window[point]);
    });
}

/* The potential's derivatives by the mesh coordinates, from value(i, j, k). */
template <bool UNROLLED, int ORDER, typename F>
PHYSICS void gather_one(const stencil<ORDER> s, ts_real slope[3], F value)
{
#pragma unroll(UNROLLED ? ORDER : 1)
    for (int k = 0; k < ORDER; k++) {
        ts_real plane = 0, plane_by_x = 0, plane_by_y = 0;
#pragma unroll(UNROLLED ? ORDER : 1)
        for (int j = 0; j < ORDER; j++) {
            ts_real row = 0, row_by_x = 0;
#pragma unroll
            for (int i = 0; i < ORDER; i++) {
                const ts_real potential = value(i, j, k);
                row = MUL_ADD(s.weight[0][i], potential, row);
                row_by_x = MUL_ADD(s.slope[0][i], potential, row_by_x);
            }
            plane = MUL_ADD(s.weight[1][j], row, plane);
            plane_by_x = MUL_ADD(s.weight[1][j], row_by_x, plane_by_x);
            plane_by_y = MUL_ADD(s.slope[1][j], row, plane_by_y);
        }
        slope[0] += s.weight[2][k] * plane_by_x;
        slope[1] += s.weight[2][k] * plane_by_y;
        slope[2] += s.slope[2][k] * plane;
    }
}

PHYSICS void clear_tile_charge(const ts_mesh &mesh)
{
    const int x = tile_corner(0) + threadIdx.x % TS_TILE, y = tile_corner(1) + threadIdx.x / TS_TILE % TS_TILE;
#pragma unroll
    for (int k = threadIdx.x / (TS_TILE * TS_TILE); k < TS_TILE; k += THREADS / (TS_TILE * TS_TILE))
        if (x < mesh.extent[0] && y < mesh.extent[1] && tile_corner(2) + k < mesh.extent[2])
            mesh.charge[x + mesh.extent[0] * (y + mesh.extent[1] * (tile_corner(2) + k))] = 0;
}

template <int ORDER>
static __global__ void __launch_bounds__(THREADS) gather_kernel(const __grid_constant__ ts_domain d)
{
    __shared__ ts_real window[WINDOW * WINDOW_PLANE];
    const ts_mesh &mesh = d.mesh;
    const int first = mesh.tile_start[tile_index()], end = mesh.tile_start[tile_index() + 1];
    /* A brick's margins are mostly empty. A whole mesh has no margins, so its loads need not wait for this test. */
    if (mesh.has_margins && first == end)
        return clear_tile_charge(mesh);
    visit_window<ORDER>(mesh, [&](int point, int in_brick) { window[point] = __ldg(&mesh.potential[in_brick]); });
    ts_mesh_xyzq xyzq = d.mesh_xyzq[min(first + (int)threadIdx.x, end)];
    const ts_mesh_gradient gradient = *mesh.gradient;
    clear_tile_charge(mesh);
    __syncthreads();
    for (int atom = first + threadIdx.x; atom < end; atom += THREADS) {
        const stencil<ORDER> s = make_stencil<ORDER>(mesh, xyzq);
        ts_real slope[3] = {0, 0, 0};
        if (s.in_window >= 0)
            gather_one<true>(s, slope, [&](int i, int j, int k) {
                return window[s.in_window + i + WINDOW_ROW * j + WINDOW_PLANE * k];
            });
        else
            gather_one<false>(s, slope, [&](int i, int j, int k) {
                return __ldg(&mesh.potential[brick_index(&mesh, s.start, i, j, k)]);
            });
        d.mesh_force[atom] = force_from_slopes(&gradient, xyzq.charge, slope);
        if (atom + THREADS < end)
            xyzq = d.mesh_xyzq[atom + THREADS];
    }
}

static void launch(ts_device *device, ts_stream stream, const ts_domain *d, void (*const by_order[])(ts_domain))
{
    const dim3 tiles(d->mesh.tiles[0], d->mesh.tiles[1], d->mesh.tiles[2]);
    by_order[d->mesh.order - TS_MIN_PME_ORDER]<<<tiles, THREADS, 0, device->stream[stream]>>>(*d);
}

void spread_charges(ts_device *device, ts_stream stream, const ts_domain *domain)
{
    static void (*const KERNELS[])(ts_domain) = {spread_kernel<4>, spread_kernel<5>, spread_kernel<6>, spread_kernel<7>,
                                                 spread_kernel<8>};
    launch(device, stream, domain, KERNELS);
}

void gather_forces(ts_device *device, ts_stream stream, const ts_domain *domain)
{
    static void (*const KERNELS[])(ts_domain) = {gather_kernel<4>, gather_kernel<5>, gather_kernel<6>, gather_kernel<7>,
                                                 gather_kernel<8>};
    launch(device, stream, domain, KERNELS);
}
