/* The 1D FFTs of line_plan.h. A block takes a few lines that are adjacent in the output, threadIdx.x choosing the line,
 * and keeps them in shared memory between radix levels. A backward transform is a forward one between two
 * conjugations. */
#include "gpu/butterflies.cuh"

#include <cuda/std/utility>

enum { MOST_LINES = 8, MOST_THREADS = 256, MOST_SHARED_BYTES = 2 * TS_LONGEST_MESH_LINE * sizeof(complex_number) };

typedef struct {
    int64_t number;
    int index[2];
    bool exists;
    complex_number *points, *spare; /* in shared memory, blockDim.x apart */
} line;

/* One radix level, which works on runs of `span` points. */
typedef struct {
    int span;
    bool backward, reads_source, weighs, writes_target;
} level;

PHYSICS int stored_points(const ts_line_plan &plan, bool is_half_spectrum)
{
    return is_half_spectrum ? plan.length / 2 + 1 : plan.length;
}

PHYSICS complex_number *place_in(const ts_line_target *table, const line &l, int point)
{
    const ts_line_target t = load_read_only(table + point);
    return (complex_number *)t.place + (l.index[0] * t.stride[0] + l.index[1] * t.stride[1]);
}

template <ts_line_work WORK, bool IS_SCATTERED>
PHYSICS complex_number read_source(const ts_line_pass &p, const line &l, int point)
{
    const int n = p.plan.length;
    if (WORK == TS_FROM_REALS)
        return {p.from[l.number * n + point], 0};
    const bool mirrored = WORK == TS_TO_REALS && 2 * point > n;
    const int stored = mirrored ? n - point : point;
    const complex_number *from = (const complex_number *)p.from + l.number * stored_points(p.plan, WORK == TS_TO_REALS);
    const complex_number value = IS_SCATTERED ? *place_in(p.sources, l, stored) : from[stored];
    return {value.re, WORK >= TS_BACKWARD && !mirrored ? -value.im : value.im};
}

/* Writes N points, `step` apart. All their addresses are loaded before the first is used. */
template <ts_line_work WORK, int N>
PHYSICS void write_targets(const ts_line_pass &p, const line &l, int first, int step, const complex_number *x)
{
    const int n = stored_points(p.plan, WORK == TS_FROM_REALS);
    complex_number *places[N];
#pragma unroll
    for (int j = 0; j < N; j++)
        places[j] = (complex_number *)p.to + l.number * n + first + j * step;
    if (WORK != TS_TO_REALS && p.targets) {
#pragma unroll
        for (int j = 0; j < N; j++)
            places[j] = place_in(p.targets, l, min(first + j * step, n - 1));
    }
#pragma unroll
    for (int j = 0; j < N; j++)
        if (WORK == TS_TO_REALS && l.exists)
            p.to[l.number * n + first + j * step] = x[j].re;
        else if (l.exists && (WORK != TS_FROM_REALS || first + j * step < n))
            *places[j] = {x[j].re, WORK >= TS_CONVOLVE ? -x[j].im : x[j].im};
}

/* Loads N points, from `place` in shared memory or from `point` in the stored line, with no branch between loads. */
template <ts_line_work WORK, int N>
PHYSICS void load(const ts_line_pass &p, const line &l, level s, int place, int point, complex_number *x)
{
    const int step = p.plan.length / N;
    if (WORK != TS_FROM_REALS && s.reads_source && p.sources) {
#pragma unroll
        for (int j = 0; j < N; j++)
            x[j] = read_source<WORK, true>(p, l, point + j * step);
        return;
    }
    if (s.reads_source) {
#pragma unroll
        for (int j = 0; j < N; j++)
            x[j] = read_source<WORK, false>(p, l, point + j * step);
        return;
    }
#pragma unroll
    for (int j = 0; j < N; j++)
        x[j] = l.points[(place + j * (s.span / N)) * blockDim.x];
    if (!s.weighs)
        return;
#pragma unroll
    for (int j = 0; j < N; j++) {
        const ts_real weight = __ldg(p.weight + l.number * p.plan.length + point + j * step);
        x[j] = {weight * x[j].re, -weight * x[j].im};
    }
}

PHYSICS complex_number root(const ts_line_plan &plan, int k)
{
    return load_read_only((const complex_number *)plan.roots + k);
}

template <int RADIX> PHYSICS void twiddle(const ts_line_plan &plan, int turn, complex_number *x)
{
#pragma unroll
    for (int j = 1; j < RADIX; j++)
        x[j] = x[j] * root(plan, j * turn);
}

template <ts_line_work WORK, int RADIX> PHYSICS void run_butterflies(const ts_line_pass &p, const line &l, level s)
{
    const int butterflies = p.plan.length / RADIX, apart = s.span / RADIX, runs = p.plan.length / s.span;
    for (int b = threadIdx.y; b < butterflies; b += blockDim.y) {
        const int offset = b % apart, place = b / apart * s.span + offset;
        const int point = apart == 1 && p.plan.n_radices > 2 ? __ldg(p.plan.frequency + b) : b;
        complex_number x[RADIX];
        load<WORK, RADIX>(p, l, s, place, point, x);
        if (s.backward && apart > 1)
            twiddle<RADIX>(p.plan, offset * runs, x);
        butterfly<RADIX>(x);
        if (!s.backward && apart > 1)
            twiddle<RADIX>(p.plan, offset * runs, x);
        if (s.writes_target) {
            write_targets<WORK, RADIX>(p, l, point, butterflies, x);
            continue;
        }
#pragma unroll
        for (int j = 0; j < RADIX; j++)
            l.points[(place + j * apart) * blockDim.x] = x[j];
    }
}

/* The last level as a direct Fourier sum, for a radix without a butterfly. */
template <ts_line_work WORK> PHYSICS void run_sums(const ts_line_pass &p, line &l, level s)
{
    const int runs = p.plan.length / s.span;
    for (int place = threadIdx.y; place < p.plan.length; place += blockDim.y) {
        const int k = place % s.span, point = p.plan.frequency[place / s.span];
        complex_number sum = {0, 0}, x;
#pragma unroll 1
        for (int j = 0; j < s.span; j++) {
            load<WORK, 1>(p, l, s, place - k + j, point + j * runs, &x);
            sum = sum + x * root(p.plan, j * k % s.span * runs);
        }
        if (s.writes_target)
            write_targets<WORK, 1>(p, l, point + k * runs, 0, &sum);
        else
            l.spare[place * blockDim.x] = sum;
    }
    cuda::std::swap(l.points, l.spare);
}

template <ts_line_work WORK> PHYSICS void run_radix(const ts_line_pass &p, line &l, level s, int radix)
{
#define RUN_BUTTERFLIES(RADIX)                 \
    case RADIX:                                \
        run_butterflies<WORK, RADIX>(p, l, s); \
        break;
    switch (radix) {
        TS_BUTTERFLIES(RUN_BUTTERFLIES)
    default:
        run_sums<WORK>(p, l, s);
    }
    if (!s.writes_target)
        __syncthreads();
}

/* Of the two other axes, a forward transpose makes the faster one the fastest, and a backward transpose the slower. */
template <ts_line_work WORK> PHYSICS line choose_line(const ts_line_pass &p)
{
    extern __shared__ ALIGNED_16 complex_number points[];
    constexpr int ALONG = WORK == TS_CONVOLVE || WORK == TS_BACKWARD;
    const int lines = p.count[0] * p.count[1], own = blockIdx.x * blockDim.x + threadIdx.x;
    line l = {0, {0, 0}, own < lines, points + threadIdx.x, points + threadIdx.x + p.plan.length * blockDim.x};
    l.index[ALONG] = min(own, lines - 1) % p.count[ALONG];
    l.index[1 - ALONG] = min(own, lines - 1) / p.count[ALONG];
    l.number = l.index[0] + p.count[0] * l.index[1];
    return l;
}

/* A block spends most of its time in a few waits for memory, so it prefetches its tables at the start. */
PHYSICS void warm(const void *table, int bytes)
{
    const int first = (threadIdx.x + blockDim.x * threadIdx.y) * 32;
    if (first < bytes)
        asm volatile("prefetch.global.L1 [%0];" ::"l"((const char *)table + first));
}

template <ts_line_work WORK>
static __global__ void __launch_bounds__(MOST_THREADS, BY_PRECISION(4, 2))
    line_kernel(const __grid_constant__ ts_line_pass p)
{
    line l = choose_line<WORK>(p);
    const int last = p.plan.n_radices - 1;
    warm(p.plan.roots, p.plan.length * sizeof(complex_number));
    if (p.targets)
        warm(p.targets, stored_points(p.plan, WORK == TS_FROM_REALS) * sizeof *p.targets);
    int span = WORK <= TS_CONVOLVE ? p.plan.length : 1;
    for (int i = 0; WORK <= TS_CONVOLVE && i <= last; span /= p.plan.radix[i++])
        run_radix<WORK>(p, l, {span, false, i == 0, false, WORK != TS_CONVOLVE && i == last}, p.plan.radix[i]);
    if (WORK == TS_FROM_REALS && last == 0)
        __syncthreads();
    if (WORK == TS_FROM_REALS && p.clears && l.exists)
        for (int point = threadIdx.y; point < p.plan.length; point += blockDim.y)
            p.from[l.number * p.plan.length + point] = 0;
    for (int i = last; WORK >= TS_CONVOLVE && i >= 0; i--) {
        span *= p.plan.radix[i];
        run_radix<WORK>(p, l, {span, true, WORK != TS_CONVOLVE && i == last, WORK == TS_CONVOLVE && i == last, i == 0},
                        p.plan.radix[i]);
    }
}

void transform_lines(ts_device *device, ts_stream stream, const ts_line_pass *pass)
{
    static void (*const KERNELS[])(ts_line_pass) = {line_kernel<TS_FROM_REALS>, line_kernel<TS_FORWARD>,
                                                    line_kernel<TS_CONVOLVE>, line_kernel<TS_BACKWARD>,
                                                    line_kernel<TS_TO_REALS>};
    const ts_line_plan &plan = pass->plan;
    const int line_bytes = (1 + plan.ends_in_sums) * plan.length * sizeof(complex_number);
    const int lines = min((int)MOST_LINES, MOST_SHARED_BYTES / line_bytes);
    const int butterflies = plan.length / plan.radix[plan.n_radices - 1 - plan.ends_in_sums];
    KERNELS[pass->work]<<<blocks_for((int64_t)pass->count[0] * pass->count[1], lines),
                          dim3(lines, min(butterflies, MOST_THREADS / lines)), lines * line_bytes,
                          device->stream[stream]>>>(*pass);
}
