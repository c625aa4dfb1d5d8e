/* Spreading and gathering. A block takes the atoms that were sorted into one tile, and keeps the mesh around the tile
 * in shared memory. Atoms that have left this window work on the mesh itself. */
#include "gpu/launches.cuh"
#include "src/kernels/slot_forces.h"
#include "src/kernels/stencil.h"
#include "src/physics/splines.h"

/* The odd strides avoid shared-memory bank conflicts. */
enum { WINDOW = 16, THREADS = WINDOW * WINDOW, WINDOW_ROW = WINDOW + 1, WINDOW_PLANE = WINDOW * WINDOW_ROW + 5 };

template <int ORDER> struct stencil {
    int start[3], in_window; /* the first point's index in the window, or -1 */
    ts_real weight[3][ORDER], slope[3][ORDER];
};

typedef struct {
    int corner[3], first_atom, atoms_end;
} mesh_tile;

PHYSICS mesh_tile tile_at(const ts_mesh &mesh, unsigned index)
{
    const unsigned row = index / mesh.tiles[0];
    return {{(int)(TS_TILE * (index % mesh.tiles[0])), (int)(TS_TILE * (row % mesh.tiles[1])),
             (int)(TS_TILE * (row / mesh.tiles[1]))},
            mesh.tile_start[index],
            mesh.tile_start[index + 1]};
}

static __host__ __device__ unsigned count_tiles(const ts_mesh &mesh)
{
    return mesh.tiles[0] * mesh.tiles[1] * mesh.tiles[2];
}

template <int ORDER> PHYSICS int window_corner(const mesh_tile &tile, int axis)
{
    return tile.corner[axis] - (WINDOW - TS_TILE - ORDER + 1) / 2;
}

/* For a point less than a window outside the brick. */
PHYSICS int wrap_point(int point, int extent)
{
    point += point < 0 ? extent : 0;
    while (point >= extent)
        point -= extent;
    return point;
}

template <int ORDER>
PHYSICS stencil<ORDER> make_stencil(const ts_mesh &mesh, const mesh_tile &tile, const ts_mesh_xyzq &xyzq)
{
    stencil<ORDER> s;
    int place[3];
    bool inside = true;
#pragma unroll
    for (int axis = 0; axis < 3; axis++) {
        ts_real t;
        s.start[axis] = stencil_start(&mesh, axis, xyzq.fraction[axis], &t);
        spline_weights(ORDER, t, s.weight[axis], s.slope[axis]);
        place[axis] = s.start[axis] - window_corner<ORDER>(tile, axis);
        place[axis] += place[axis] < 0 ? mesh.extent[axis] : place[axis] >= mesh.extent[axis] ? -mesh.extent[axis] : 0;
        inside = inside && place[axis] <= WINDOW - ORDER;
    }
    s.in_window = inside ? place[0] + WINDOW_ROW * place[1] + WINDOW_PLANE * place[2] : -1;
    return s;
}

/* Calls visit(window index, brick index) for this thread's line of the window along z. */
template <int ORDER, typename F> PHYSICS void visit_window(const ts_mesh &mesh, const mesh_tile &tile, F visit)
{
    const int x = threadIdx.x % WINDOW, y = threadIdx.x / WINDOW, plane = mesh.extent[0] * mesh.extent[1];
    const int line = wrap_point(window_corner<ORDER>(tile, 0) + x, mesh.extent[0]) +
                     mesh.extent[0] * wrap_point(window_corner<ORDER>(tile, 1) + y, mesh.extent[1]);
    int z = wrap_point(window_corner<ORDER>(tile, 2), mesh.extent[2]);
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

/* Shared memory has native atomic addition only for integers of 32 bits. Double precision takes two, with a carry. */
typedef struct {
    uint32_t word[BY_PRECISION(1, 2)][WINDOW * WINDOW_PLANE];
} charge_window;

PHYSICS void add_to_window(charge_window &window, int point, ts_real units)
{
#ifdef TS_DOUBLE
    const uint64_t whole = __double2ll_rn(units);
    const uint32_t before = atomicAdd(&window.word[0][point], (uint32_t)whole);
    atomicAdd(&window.word[1][point], (uint32_t)((whole + before) >> 32));
#else
    atomicAdd(&window.word[0][point], __float2int_rn(units));
#endif
}

PHYSICS ts_signed_word window_units(const charge_window &window, int point)
{
    return window.word[0][point] + BY_PRECISION(0, (uint64_t)window.word[BY_PRECISION(0, 1)][point] << 32);
}

#define LARGEST_WEIGHT 0.3F

/* Integer units for each unit of charge. A reproducible run counts in its quanta. Otherwise the scale avoids overflow
 * even if all of the tile's atoms lie on one point. */
PHYSICS ts_real window_scale(const ts_mesh &mesh, int atoms)
{
#ifdef TS_REPRODUCIBLE
    return BY_PRECISION(__fdiv_rn(0x1.8p23F, mesh.charge_rounder), 0x1.8p52 / mesh.charge_rounder);
#else
    return BY_PRECISION(0x1p31F, 0x1p63) / (LARGEST_WEIGHT * mesh.largest_charge * atoms);
#endif
}

template <int ORDER> PHYSICS void spread_tile(const ts_domain &d, const mesh_tile &tile, charge_window &window)
{
    const ts_mesh &mesh = d.mesh;
    const int first = tile.first_atom, end = tile.atoms_end;
    if (first == end)
        return;
    const ts_real scale = window_scale(mesh, end - first);
    const bool cannot_wrap =
        !TS_GPU_SUMS_INTEGERS || LARGEST_WEIGHT * mesh.largest_charge * scale * (end - first) < 0x1p31F;
    ts_mesh_xyzq xyzq = d.mesh_xyzq[min(first + (int)threadIdx.x, end - 1)];
    visit_window<ORDER>(mesh, tile, [&](int point, int) {
        for (auto &words : window.word)
            words[point] = 0;
    });
    __syncthreads();
    for (int atom = first + threadIdx.x; atom < end; atom += THREADS) {
        const stencil<ORDER> s = make_stencil<ORDER>(mesh, tile, xyzq);
        if (xyzq.charge != 0 && s.in_window >= 0 && cannot_wrap)
            spread_one<true>(s, scale * xyzq.charge, [&](int i, int j, int k, ts_real weight) {
                add_to_window(window, s.in_window + i + WINDOW_ROW * j + WINDOW_PLANE * k, weight);
            });
        else if (xyzq.charge != 0)
            spread_one<false>(s, xyzq.charge, [&](int i, int j, int k, ts_real weight) {
                atomicAdd(&mesh.charge[brick_index(&mesh, s.start, i, j, k)], ROUNDED_BY(mesh.charge_rounder, weight));
            });
        if (atom + THREADS < end)
            xyzq = d.mesh_xyzq[atom + THREADS];
    }
    __syncthreads();
    const ts_real unscale = 1 / scale;
    visit_window<ORDER>(mesh, tile, [&](int point, int in_brick) {
        if (const ts_signed_word units = window_units(window, point))
            atomicAdd(&mesh.charge[in_brick], unscale * units);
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

PHYSICS void clear_tile_charge(const ts_mesh &mesh, const mesh_tile &tile)
{
    const int x = tile.corner[0] + threadIdx.x % TS_TILE, y = tile.corner[1] + threadIdx.x / TS_TILE % TS_TILE;
#pragma unroll
    for (int k = threadIdx.x / (TS_TILE * TS_TILE); k < TS_TILE; k += THREADS / (TS_TILE * TS_TILE))
        if (x < mesh.extent[0] && y < mesh.extent[1] && tile.corner[2] + k < mesh.extent[2])
            mesh.charge[x + mesh.extent[0] * (y + mesh.extent[1] * (tile.corner[2] + k))] = 0;
}

template <int ORDER> PHYSICS void gather_tile(const ts_domain &d, const mesh_tile &tile, ts_real *window)
{
    const ts_mesh &mesh = d.mesh;
    const int first = tile.first_atom, end = tile.atoms_end;
    start_after_last_kernel();
    /* A brick's margins are mostly empty. A whole mesh has no margins, so its loads need not wait for this test. */
    if (mesh.has_margins && first == end)
        return clear_tile_charge(mesh, tile);
    visit_window<ORDER>(mesh, tile, [&](int point, int in_brick) { window[point] = __ldg(&mesh.potential[in_brick]); });
    ts_mesh_xyzq xyzq = d.mesh_xyzq[min(first + (int)threadIdx.x, end)];
    const ts_mesh_gradient gradient = *mesh.gradient;
    clear_tile_charge(mesh, tile);
    __syncthreads();
    for (int atom = first + threadIdx.x; atom < end; atom += THREADS) {
        const stencil<ORDER> s = make_stencil<ORDER>(mesh, tile, xyzq);
        const int32_t slot = __ldg(d.slot_of + atom);
        ts_real slope[3] = {0, 0, 0};
        if (xyzq.charge != 0 && s.in_window >= 0)
            gather_one<true>(s, slope, [&](int i, int j, int k) {
                return window[s.in_window + i + WINDOW_ROW * j + WINDOW_PLANE * k];
            });
        else if (xyzq.charge != 0)
            gather_one<false>(s, slope, [&](int i, int j, int k) {
                return __ldg(&mesh.potential[brick_index(&mesh, s.start, i, j, k)]);
            });
        const ts_mesh_force force = force_from_slopes(&gradient, xyzq.charge, slope);
        if (TS_KEEPS_MESH_FORCES(true))
            d.mesh_force[atom] = force;
        else if (xyzq.charge != 0)
            add_summed_slot_force(&d, slot, force.f[0], force.f[1], force.f[2]);
        if (atom + THREADS < end)
            xyzq = d.mesh_xyzq[atom + THREADS];
    }
}

template <int ORDER>
static __global__ void __launch_bounds__(THREADS) spread_kernel(const __grid_constant__ ts_domain d)
{
    __shared__ charge_window window;
    start_after_last_kernel();
    for (unsigned tile = blockIdx.x; tile < count_tiles(d.mesh); tile += gridDim.x)
        spread_tile<ORDER>(d, tile_at(d.mesh, tile), window);
}

template <int ORDER>
static __global__ void __launch_bounds__(THREADS, ORDER > 5 ? 1 : BY_PRECISION(4, 1))
    gather_kernel(const __grid_constant__ ts_domain d)
{
    __shared__ ts_real window[WINDOW * WINDOW_PLANE];
    for (unsigned tile = blockIdx.x; tile < count_tiles(d.mesh); tile += gridDim.x) {
        gather_tile<ORDER>(d, tile_at(d.mesh, tile), window);
        __syncthreads();
    }
}

static void launch(ts_device *device, ts_stream stream, const ts_domain *d, void (*const by_order[])(ts_domain))
{
    launch_early(device, stream, starts_early(device, d), by_order[d->mesh.order - TS_MIN_PME_ORDER],
                 blocks_beside_pairs(device, d, count_tiles(d->mesh), THREADS), THREADS, 0, *d);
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
