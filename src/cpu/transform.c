/* Fourier transforms through FFTW.
 *
 * A transform is one or two passes, each a batch of smaller transforms that threads take in chunks: rows for rank 1;
 * xy planes and then columns along z for rank 3. Plans are estimated, not measured, so that every run rounds alike. */
#include "src/cpu/device.h"

#include <fftw3.h>
#include <stdlib.h>

/* FFTW's SIMD code needs every chunk to start on a multiple of this many reals. */
enum { ALIGNED_REALS = 4, ROWS_PER_CHUNK = 16 };

typedef enum { REAL_TO_COMPLEX, COMPLEX_TO_REAL, COMPLEX_FORWARD, COMPLEX_BACKWARD } pass_kind;

typedef struct {
    pass_kind kind;
    fftwf_plan chunk_plan, rest_plan;
    ptrdiff_t n_chunks;           /* whole ones */
    ptrdiff_t from_step, to_step; /* reals from one chunk to the next */
} pass;

struct ts_transform {
    bool has_columns;
    pass leading[2], columns[2]; /* by direction: backward, forward */
};

/* The transforms of a pass, with strides in elements, as for the forward direction. */
typedef struct {
    int rank;
    fftwf_iodim64 axes[2]; /* slowest first */
    fftwf_iodim64 shared;  /* the loop that is cut into chunks */
    fftwf_iodim64 inner;   /* a loop that every chunk runs whole */
    ptrdiff_t chunk;
} pass_shape;

static fftwf_iodim64 directed(fftwf_iodim64 dim, pass_kind kind)
{
    return kind == COMPLEX_TO_REAL ? (fftwf_iodim64){dim.n, dim.os, dim.is} : dim;
}

static fftwf_plan plan_chunk(const pass_shape *shape, pass_kind kind, ptrdiff_t count)
{
    /* An estimate looks only at the arrays' alignment, and at whether they are the same. */
    _Alignas(TS_CACHE_LINE) float reals[ALIGNED_REALS];
    _Alignas(TS_CACHE_LINE) fftwf_complex modes[ALIGNED_REALS];
    const fftwf_iodim64 axes[2] = {directed(shape->axes[0], kind), directed(shape->axes[1], kind)};
    fftwf_iodim64 loops[2] = {directed(shape->shared, kind), directed(shape->inner, kind)};
    loops[0].n = count;
    if (kind == REAL_TO_COMPLEX)
        return fftwf_plan_guru64_dft_r2c(shape->rank, axes, 2, loops, reals, modes, FFTW_ESTIMATE);
    if (kind == COMPLEX_TO_REAL)
        return fftwf_plan_guru64_dft_c2r(shape->rank, axes, 2, loops, modes, reals, FFTW_ESTIMATE);
    const int sign = kind == COMPLEX_FORWARD ? FFTW_FORWARD : FFTW_BACKWARD;
    return fftwf_plan_guru64_dft(shape->rank, axes, 2, loops, modes, modes, sign, FFTW_ESTIMATE);
}

static bool plan_pass(pass *p, const pass_shape *shape, pass_kind kind)
{
    const fftwf_iodim64 shared = directed(shape->shared, kind);
    const ptrdiff_t rest = shared.n % shape->chunk;
    p->kind = kind;
    p->n_chunks = shared.n / shape->chunk;
    p->from_step = shape->chunk * shared.is * (kind == REAL_TO_COMPLEX ? 1 : 2);
    p->to_step = shape->chunk * shared.os * (kind == COMPLEX_TO_REAL ? 1 : 2);
    p->chunk_plan = plan_chunk(shape, kind, shape->chunk);
    p->rest_plan = rest ? plan_chunk(shape, kind, rest) : NULL;
    return p->chunk_plan && (p->rest_plan || !rest);
}

static void release_pass(pass *p)
{
    if (p->chunk_plan)
        fftwf_destroy_plan(p->chunk_plan);
    if (p->rest_plan)
        fftwf_destroy_plan(p->rest_plan);
}

static ptrdiff_t modes_in_row(const ts_transform_shape *shape)
{
    return shape->is_real ? shape->length[0] / 2 + 1 : shape->length[0];
}

static pass_shape rows_of(const ts_transform_shape *shape)
{
    const ptrdiff_t nx = shape->length[0];
    return (pass_shape){1, {{nx, 1, 1}}, {shape->batch, nx, modes_in_row(shape)}, {1, 0, 0}, ROWS_PER_CHUNK};
}

static pass_shape planes_of(const ts_transform_shape *shape)
{
    const ptrdiff_t nx = shape->length[0], ny = shape->length[1], mx = modes_in_row(shape);
    const fftwf_iodim64 planes = {(ptrdiff_t)shape->length[2] * shape->batch, nx * ny, mx * ny};
    ptrdiff_t chunk = 1;
    while (chunk * planes.is % ALIGNED_REALS || 2 * chunk * planes.os % ALIGNED_REALS)
        chunk++;
    return (pass_shape){2, {{ny, nx, mx}, {nx, 1, 1}}, planes, {1, 0, 0}, chunk};
}

static pass_shape columns_of(const ts_transform_shape *shape)
{
    const ptrdiff_t plane = modes_in_row(shape) * shape->length[1], nz = shape->length[2];
    return (pass_shape){1, {{nz, plane, plane}}, {plane, 1, 1}, {shape->batch, plane * nz, plane * nz}, ROWS_PER_CHUNK};
}

static bool plan_direction(ts_transform *transform, const ts_transform_shape *shape, bool forward)
{
    const pass_kind complex_kind = forward ? COMPLEX_FORWARD : COMPLEX_BACKWARD;
    const pass_kind real_kind = forward ? REAL_TO_COMPLEX : COMPLEX_TO_REAL;
    const pass_shape leading = transform->has_columns ? planes_of(shape) : rows_of(shape);
    if (!plan_pass(&transform->leading[forward], &leading, shape->is_real ? real_kind : complex_kind))
        return false;
    if (!transform->has_columns)
        return true;
    const pass_shape columns = columns_of(shape);
    return plan_pass(&transform->columns[forward], &columns, complex_kind);
}

ts_transform *ts_cpu_create_transform(ts_device *device, const ts_transform_shape *shape)
{
    ts_transform *transform = calloc(1, sizeof *transform);
    if (transform) {
        transform->has_columns = shape->rank == 3;
        if (plan_direction(transform, shape, true) && plan_direction(transform, shape, false))
            return transform;
    }
    ts_cpu_destroy_transform(device, &transform);
    ts_out_of_memory(&device->failure, "a Fourier transform");
    return NULL;
}

void ts_cpu_destroy_transform(ts_device *device, ts_transform **transform)
{
    (void)device;
    for (int forward = 0; *transform && forward < 2; forward++) {
        release_pass(&(*transform)->leading[forward]);
        release_pass(&(*transform)->columns[forward]);
    }
    free(*transform);
    *transform = NULL;
}

static void run_pass(const ts_device *device, const pass *p, ts_real *from, ts_real *to)
{
#pragma omp parallel for schedule(static) num_threads(device->n_workers)
    for (ptrdiff_t c = 0; c < p->n_chunks + (p->rest_plan != NULL); c++) {
        fftwf_plan plan = c < p->n_chunks ? p->chunk_plan : p->rest_plan;
        ts_real *in = from + c * p->from_step, *out = to + c * p->to_step;
        if (p->kind == REAL_TO_COMPLEX)
            fftwf_execute_dft_r2c(plan, in, (fftwf_complex *)out);
        else if (p->kind == COMPLEX_TO_REAL)
            fftwf_execute_dft_c2r(plan, (fftwf_complex *)in, out);
        else
            fftwf_execute_dft(plan, (fftwf_complex *)in, (fftwf_complex *)in);
    }
}

void ts_cpu_transform(ts_device *device, ts_stream stream, ts_transform *transform, bool forward, ts_real *from,
                      ts_real *to)
{
    (void)stream;
    if (fftwf_alignment_of(from) || fftwf_alignment_of(to)) {
        ts_fail(&device->failure, TS_FAILED, NULL, "an array given to a Fourier transform is not aligned");
        return;
    }
    if (transform->has_columns && !forward)
        run_pass(device, &transform->columns[forward], from, from);
    run_pass(device, &transform->leading[forward], from, to);
    if (transform->has_columns && forward)
        run_pass(device, &transform->columns[forward], to, to);
}

double ts_cpu_length_penalty(int length)
{
    static const struct {
        int prime;
        double penalty;
    } factors[] = {{2, 1}, {3, 1.1}, {5, 1.1}, {7, 1.2}, {11, 1.4}, {13, 1.4}};
    double penalty = length % 2 ? 1.5 : 1;
    for (size_t k = 0; k < sizeof factors / sizeof *factors; k++)
        for (; length > 1 && length % factors[k].prime == 0; length /= factors[k].prime)
            penalty *= factors[k].penalty;
    return length == 1 ? penalty : 0;
}
