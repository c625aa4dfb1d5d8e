/* A whole mesh's convolution in three kernels, each of which reads and writes it once: planes forward, columns along z
 * there and back, and planes back.
 *
 * Neighbouring points along x are taken as one complex number, which halves the mesh. A point of its transform and the
 * opposite one give two modes of the real mesh. Forward levels decimate in frequency, and leave the points in shared
 * memory with their digits reversed. The way back runs the same levels in reverse, on the conjugate. */
#include "gpu/butterflies.cuh"
#include "gpu/launches.cuh"
#include "gpu/sums.cuh"
#include "src/kernels/solve.h"

#include <cuda_pipeline.h>

enum { MOST_PLANE_THREADS = BY_PRECISION(1024, 512), MOST_COLUMN_THREADS = 256, COLUMNS = 8, LINES = 2 * COLUMNS };

/* A plane of so many complex points can do with a part of an SM. */
enum { MOST_SHARING_POINTS = 6000 };

/* A small mesh waits for each level's first address, and this is ten times quicker than a division. */
typedef struct {
    int value;
    unsigned reciprocal;
} divisor;

/* Works on runs of `radix` * `apart` points, of which a line has `runs`. */
typedef struct ALIGNED_16 {
    int radix, runs;
    divisor apart;
} level_plan;

typedef struct {
    level_plan levels[TS_MOST_LINE_RADICES];
    int n_levels;
    divisor length;
} axis_plan;

typedef struct {
    axis_plan along[3];
    bool rehearses; /* on whatever is in shared memory, which fetches the code while the last kernel still runs */
} mesh_plan;

/* One axis's tables, in shared memory. */
typedef struct {
    complex_number *roots;
    int *place; /* of each frequency */
} axis_tables;

typedef struct {
    complex_number *points;
    divisor count;
    int line_stride, point_stride;
} line_set;

static constexpr __host__ __device__ divisor divisor_of(int value)
{
    return {value, INT32_MAX / (unsigned)value + 1};
}

/* Exact while the two numbers' product fits an int. */
PHYSICS int quotient(int a, divisor b)
{
    return __umulhi(2 * a, b.reciprocal);
}

PHYSICS complex_number conjugate(complex_number a)
{
    return {a.re, -a.im};
}

PHYSICS complex_number scaled(ts_real s, complex_number a)
{
    return {s * a.re, s * a.im};
}

PHYSICS complex_number root_of(int k, int length)
{
    complex_number root;
    REAL(sincospi)((ts_real)(-2.0 * k / length), &root.im, &root.re);
    return root;
}

template <typename T> PHYSICS void start_copy(T *to_shared, const T *from)
{
    __pipeline_memcpy_async(to_shared, from, sizeof(T));
}

PHYSICS void finish_copies()
{
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
}

PHYSICS void tabulate(const axis_plan &plan, axis_tables tables)
{
    for (int place = threadIdx.x; place < plan.length.value; place += blockDim.x) {
        int frequency = 0;
        for (int i = 0, rest = place; i < plan.n_levels; i++) {
            const int digit = quotient(rest, plan.levels[i].apart);
            frequency += digit * plan.levels[i].runs;
            rest -= digit * plan.levels[i].apart.value;
        }
        tables.roots[place] = root_of(place, plan.length.value);
        tables.place[frequency] = place;
    }
}

template <bool BACKWARD, int RADIX>
PHYSICS void run_level(const level_plan &level, const line_set &lines, const complex_number *roots)
{
    const int apart = level.apart.value, runs = level.runs, count = lines.count.value;
    for (int item = threadIdx.x; item < count * runs * apart; item += blockDim.x) {
        const int b = quotient(item, lines.count), run = quotient(b, level.apart), offset = b - run * apart;
        const int step = apart * lines.point_stride;
        complex_number x[RADIX], *points = lines.points + (item - b * count) * lines.line_stride +
                                           offset * lines.point_stride + run * RADIX * step;
        const auto twiddle = [&] {
#pragma unroll
            for (int j = 1; j < RADIX; j++)
                x[j] = x[j] * roots[j * offset * runs];
        };
#pragma unroll
        for (int j = 0; j < RADIX; j++)
            x[j] = points[j * step];
        if (BACKWARD && apart > 1)
            twiddle();
        butterfly<RADIX>(x);
        if (!BACKWARD && apart > 1)
            twiddle();
#pragma unroll
        for (int j = 0; j < RADIX; j++)
            points[j * step] = x[j];
    }
}

template <bool BACKWARD>
PHYSICS void transform(const axis_plan &plan, const line_set &lines, const complex_number *roots)
{
#define RUN_LEVEL(RADIX)                                 \
    case RADIX:                                          \
        run_level<BACKWARD, RADIX>(level, lines, roots); \
        break;
    for (int i = 0; i < plan.n_levels; i++) {
        const level_plan level = plan.levels[BACKWARD ? plan.n_levels - 1 - i : i];
        switch (level.radix) {
            TS_BUTTERFLIES(RUN_LEVEL)
        }
        __syncthreads();
    }
}

/* Rows of an odd length avoid bank conflicts. */
static size_t plane_bytes(const mesh_plan &plan)
{
    const size_t nx = plan.along[0].length.value, ny = plan.along[1].length.value;
    return (nx | 1) * ny * sizeof(complex_number) + (nx + ny) * (sizeof(complex_number) + sizeof(int));
}

template <bool BACKWARD>
static __global__ void __launch_bounds__(MOST_PLANE_THREADS)
    plane_kernel(const __grid_constant__ mesh_plan plan, const complex_number *from, complex_number *to)
{
    extern __shared__ ALIGNED_16 complex_number points[];
    const int nx = plan.along[0].length.value, ny = plan.along[1].length.value, row = nx | 1;
    const axis_tables x = {points + row * ny, (int *)(points + row * ny + nx + ny)}, y = {x.roots + nx, x.place + nx};
    const auto for_each_point = [&](bool is_spectrum, auto visit) {
        for (int i = threadIdx.x; i < nx * ny; i += blockDim.x) {
            const int j = quotient(i, plan.along[0].length), k = i - j * nx;
            visit((size_t)blockIdx.x * nx * ny + i, points[is_spectrum ? y.place[j] * row + x.place[k] : j * row + k]);
        }
    };
    let_next_kernel_start();
    tabulate(plan.along[0], x);
    tabulate(plan.along[1], y);
    __syncthreads();
#pragma unroll 1
    for (int rehearses = plan.rehearses; rehearses >= 0; rehearses--) {
        if (!rehearses) {
            await_last_kernel();
            for_each_point(BACKWARD, [&](size_t i, complex_number &point) { start_copy(&point, from + i); });
            finish_copies();
        }
#pragma unroll 1
        for (int axis = 0; axis < 2; axis++)
            transform<BACKWARD>(plan.along[axis],
                                axis ? line_set{points, plan.along[0].length, 1, row}
                                     : line_set{points, plan.along[1].length, row, 1},
                                axis ? y.roots : x.roots);
    }
    for_each_point(!BACKWARD, [&](size_t i, complex_number &point) { to[i] = BACKWARD ? conjugate(point) : point; });
}

static size_t column_bytes(const mesh_plan &plan)
{
    return plan.along[2].length.value *
           (LINES * (sizeof(complex_number) + sizeof(ts_real)) + sizeof(complex_number) + sizeof(int));
}

PHYSICS int opposite(int k, int length)
{
    return k ? length - k : 0;
}

/* A block takes some columns, and after them their opposites. A column that is its own opposite is there twice. */
template <bool TALLY>
static __global__ void __launch_bounds__(MOST_COLUMN_THREADS, BY_PRECISION(4, 2))
    column_kernel(const __grid_constant__ ts_domain d, const __grid_constant__ mesh_plan plan)
{
    extern __shared__ ALIGNED_16 complex_number points[];
    const int nx = plan.along[0].length.value, ny = plan.along[1].length.value, nz = plan.along[2].length.value;
    ts_real *weights = (ts_real *)(points + (LINES + 1) * nz);
    const axis_tables z = {points + LINES * nz, (int *)(weights + LINES * nz)};
    const int line = threadIdx.x % LINES, own = line % COLUMNS, number = blockIdx.x * COLUMNS + own;
    const int column = min(number, nx * ny - 1), ky = quotient(column, plan.along[0].length), kx = column - ky * nx;
    const int partner = opposite(ky, ny) * nx + opposite(kx, nx);
    const bool exists = number == column && partner >= column;
    complex_number *stored = (complex_number *)d.mesh.modes + (line < COLUMNS ? column : partner);
    /* The two modes' places in the half spectrum, where the second is stored as its mirror image. */
    const auto mode_of = [&](bool is_second, int kz) {
        return is_second ? nx - kx + (nx + 1) * (opposite(ky, ny) + ny * opposite(kz, nz))
                         : kx + (nx + 1) * (ky + ny * kz);
    };
    let_next_kernel_start();
    tabulate(plan.along[2], z);
    const complex_number turn = root_of(kx, 2 * nx);
    double sum[MODE_SUMS] = {0};
#pragma unroll 1
    for (int rehearses = TALLY ? 0 : plan.rehearses; rehearses >= 0; rehearses--) {
        if (!rehearses) {
            await_last_kernel();
            for (int i = threadIdx.x; i < LINES * nz; i += blockDim.x) {
                start_copy(points + i, stored + i / LINES * nx * ny);
                start_copy(weights + i, d.mesh.weight + mode_of(line >= COLUMNS, i / LINES));
            }
        }
        finish_copies();
        const line_set lines = {points, divisor_of(LINES), 1, LINES};
        transform<false>(plan.along[2], lines, z.roots);

        for (int kz = threadIdx.x / COLUMNS; kz < nz; kz += blockDim.x / COLUMNS) {
            complex_number &a = points[z.place[kz] * LINES + own],
                           &b = points[z.place[opposite(kz, nz)] * LINES + COLUMNS + own];
            const complex_number even = scaled(0.5, a + conjugate(b)),
                                 odd = scaled(0.5, turn * times_minus_i(a - conjugate(b)));
            complex_number mode[2] = {even + odd, even - odd};
#pragma unroll
            for (int m = 0; m < 2; m++) {
                const ts_real power = mode[m].re * mode[m].re + mode[m].im * mode[m].im;
                if (TALLY && exists)
                    tally_mode(&d, mode_of(m, kz), partner == column ? power : 2 * power, false, sum);
                mode[m] = scaled(weights[kz * LINES + m * COLUMNS + own], mode[m]);
            }
            const complex_number difference = times_minus_i(conjugate(turn) * (mode[0] - mode[1]));
            a = conjugate(mode[0] + mode[1] - difference);
            b = mode[0] + mode[1] + difference;
        }
        __syncthreads();
        transform<true>(plan.along[2], lines, z.roots);
    }
    if (exists && (line < COLUMNS || partner != column))
        for (int i = threadIdx.x; i < LINES * nz; i += blockDim.x)
            stored[i / LINES * nx * ny] = points[i];
    if constexpr (TALLY)
        add_block_sums<MODE_SUMS, MOST_COLUMN_THREADS>(sum, &d.live->sum[TS_SUM_ENERGY + TS_E_COULOMB]);
}

static int threads_for(int points, int most)
{
    return min((int)blocks_for(points, 4 * WARP) * WARP, most);
}

/* It has no levels if one of them would have no butterfly. */
static axis_plan plan_axis(int length)
{
    const ts_line_plan line = ts_factorise_line(length);
    axis_plan plan = {{}, line.ends_in_sums ? 0 : line.n_radices, divisor_of(length)};
    for (int i = 0, runs = 1; i < plan.n_levels; runs *= line.radix[i++])
        plan.levels[i] = {line.radix[i], runs, divisor_of(length / (runs * line.radix[i]))};
    return plan;
}

static mesh_plan plan_for(const int grid[3], bool rehearses)
{
    return {{plan_axis(grid[0] / 2), plan_axis(grid[1]), plan_axis(grid[2])}, rehearses};
}

bool can_convolve(const ts_device *device, const int grid[3])
{
    if (grid[0] % 2)
        return false;
    const mesh_plan plan = plan_for(grid, false);
    return plan.along[0].n_levels && plan.along[1].n_levels && plan.along[2].n_levels &&
           max(plane_bytes(plan), column_bytes(plan)) <= most_shared_bytes(device);
}

void convolve_mesh(ts_device *device, ts_stream stream, const ts_domain *d, bool tally)
{
    const int *grid = d->mesh.grid;
    const mesh_plan plan = plan_for(grid, starts_early(device, d));
    const int threads =
        threads_for(grid[0] / 2 * grid[1], shares_with_pairs(device, d) && grid[0] * grid[1] <= 2 * MOST_SHARING_POINTS
                                               ? MOST_COLUMN_THREADS
                                               : MOST_PLANE_THREADS);
    complex_number *modes = (complex_number *)d->mesh.modes;
    launch_early(device, stream, starts_early(device, d), plane_kernel<false>, grid[2], threads, plane_bytes(plan),
                 plan, (const complex_number *)d->mesh.charge, modes);
    launch_early(device, stream, starts_early(device, d), tally ? column_kernel<true> : column_kernel<false>,
                 blocks_for(grid[0] / 2 * (grid[1] / 2 + 1), COLUMNS),
                 tally ? MOST_COLUMN_THREADS : threads_for(LINES * grid[2], MOST_COLUMN_THREADS), column_bytes(plan),
                 *d, plan);
    launch_early(device, stream, starts_early(device, d), plane_kernel<true>, grid[2], threads, plane_bytes(plan), plan,
                 (const complex_number *)modes, (complex_number *)d->mesh.potential);
}
