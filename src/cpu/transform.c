/* Fourier transforms through FFTW, one axis after another.
 *
 * Plans are estimated, not measured, so that every run rounds alike. FFTW's estimates are good for contiguous complex
 * lines out of place, and several times slower for strided, real or in-place ones. So each thread copies a few lines
 * at a time through scratch arrays, and two real rows a and b go as one line z = a + i b:
 *     A(k) = (Z(k) + Z*(n - k)) / 2,    B(k) = (Z(k) - Z*(n - k)) / 2i.
 * A row's rounding then depends on its partner, and so on the pencils. A reproducible run pairs a row with itself. */
#include "src/cpu/transform.h"

#include "src/base/locks.h"
#include "src/cpu/device.h"

#include <fftw3.h>
#include <stdlib.h>

#ifdef TS_DOUBLE
#define FFTW(name) fftw_##name
#else
#define FFTW(name) fftwf_##name
#endif

enum { CHUNK_LINES = 8, ROWS_A_LINE = TS_IS_REPRODUCIBLE ? 1 : 2 };

typedef struct {
    ts_real re, im;
} mode;

/* All the lines along one axis. */
typedef struct {
    bool is_real;
    ptrdiff_t length, stride;
    ptrdiff_t n_lines;  /* of a real axis, its rows */
    FFTW(plan) plan[2]; /* backward and forward, for one chunk */
} axis;

struct ts_transform {
    int rank;
    axis axes[3];
    mode *scratch;         /* each worker's input chunk and output chunk */
    ptrdiff_t chunk_modes; /* along the longest axis */
};

static ptrdiff_t half_length(ptrdiff_t length)
{
    return length / 2 + 1;
}

static void lay_out_axes(ts_transform *transform, const ts_transform_shape *shape)
{
    ptrdiff_t stored[3], n_modes = 1;
    transform->rank = shape->rank;
    for (int d = 0; d < shape->rank; d++) {
        axis *a = &transform->axes[d];
        *a = (axis){.is_real = shape->is_real && d == 0, .length = shape->length[d], .stride = n_modes};
        stored[d] = a->is_real ? half_length(a->length) : a->length;
        n_modes *= stored[d];
        if (CHUNK_LINES * a->length > transform->chunk_modes)
            transform->chunk_modes = CHUNK_LINES * a->length;
    }
    for (int d = 0; d < shape->rank; d++)
        transform->axes[d].n_lines = n_modes / stored[d] * shape->batch;
}

static bool make_plans(ts_transform *transform, int n_workers)
{
    transform->scratch = ts_allocate_aligned(2 * (size_t)(n_workers * transform->chunk_modes) * sizeof(mode));
    if (!transform->scratch)
        return false;
    FFTW(complex) *in = (FFTW(complex) *)transform->scratch, *out = in + transform->chunk_modes;
    for (int d = 0; d < transform->rank; d++)
        for (int forward = 0; forward < 2; forward++) {
            axis *a = &transform->axes[d];
            const int n = (int)a->length, sign = forward ? FFTW_FORWARD : FFTW_BACKWARD;
            ts_take_turn(TS_FFTW_PLANNER);
            a->plan[forward] =
                FFTW(plan_many_dft)(1, &n, CHUNK_LINES, in, NULL, 1, n, out, NULL, 1, n, sign, FFTW_ESTIMATE);
            ts_end_turn(TS_FFTW_PLANNER);
            if (!a->plan[forward])
                return false;
        }
    return true;
}

ts_transform *ts_cpu_create_transform(ts_device *device, const ts_transform_shape *shape)
{
    ts_transform *transform = calloc(1, sizeof *transform);
    if (transform)
        lay_out_axes(transform, shape);
    if (!transform || !make_plans(transform, device->n_workers)) {
        ts_cpu_destroy_transform(device, &transform);
        ts_out_of_memory(&device->failure, "a Fourier transform");
    }
    return transform;
}

void ts_cpu_destroy_transform(ts_device *device, ts_transform **handle)
{
    (void)device;
    ts_transform *transform = *handle;
    if (!transform)
        return;
    ts_take_turn(TS_FFTW_PLANNER);
    for (int d = 0; d < transform->rank; d++)
        for (int forward = 0; forward < 2; forward++)
            if (transform->axes[d].plan[forward])
                FFTW(destroy_plan)(transform->axes[d].plan[forward]);
    ts_end_turn(TS_FFTW_PLANNER);
    free(transform->scratch);
    free(transform);
    *handle = NULL;
}

/* A chunk that runs past the last line or row repeats it. */
static ptrdiff_t clamp_line(const axis *a, ptrdiff_t line)
{
    return line < a->n_lines ? line : a->n_lines - 1;
}

static void execute(const axis *a, bool forward, mode *in, mode *out)
{
    FFTW(execute_dft)(a->plan[forward], (FFTW(complex) *)in, (FFTW(complex) *)out);
}

static void transform_lines(const axis *a, bool forward, ptrdiff_t first, mode *restrict modes, mode *restrict in,
                            mode *restrict out)
{
    const ptrdiff_t n = a->length, stride = a->stride;
    ptrdiff_t start[CHUNK_LINES];
    for (int l = 0; l < CHUNK_LINES; l++) {
        const ptrdiff_t line = clamp_line(a, first + l);
        start[l] = line / stride * stride * n + line % stride;
    }
    for (ptrdiff_t k = 0; k < n; k++)
        for (int l = 0; l < CHUNK_LINES; l++)
            in[l * n + k] = modes[start[l] + k * stride];
    execute(a, forward, in, out);
    for (ptrdiff_t k = 0; k < n; k++)
        for (int l = 0; l < CHUNK_LINES; l++)
            modes[start[l] + k * stride] = out[l * n + k];
}

static void split_spectra(ptrdiff_t n, const mode *restrict z, mode *a, mode *b)
{
    b[0] = (mode){z[0].im, 0};
    a[0] = (mode){z[0].re, 0};
    for (ptrdiff_t k = 1; k < half_length(n); k++)
        b[k] = (mode){(z[k].im + z[n - k].im) / 2, (z[n - k].re - z[k].re) / 2};
    for (ptrdiff_t k = 1; k < half_length(n); k++)
        a[k] = (mode){(z[k].re + z[n - k].re) / 2, (z[k].im - z[n - k].im) / 2};
}

/* The modes that are their own mirror images count as real. */
static void join_spectra(ptrdiff_t n, const mode *a, const mode *b, mode *restrict z)
{
    for (ptrdiff_t k = 1; k < half_length(n); k++)
        z[k] = (mode){a[k].re - b[k].im, a[k].im + b[k].re};
    for (ptrdiff_t k = 1; k < half_length(n); k++)
        z[n - k] = (mode){a[k].re + b[k].im, b[k].re - a[k].im};
    z[0] = (mode){a[0].re, b[0].re};
    if (n % 2 == 0)
        z[n / 2] = (mode){a[n / 2].re, b[n / 2].re};
}

static void rows_to_modes(const axis *a, ptrdiff_t first, const ts_real *reals, mode *modes, mode *restrict in,
                          mode *out)
{
    const ptrdiff_t n = a->length, half = half_length(n);
    for (ptrdiff_t l = 0, row = first; l < CHUNK_LINES && row < a->n_lines; l++, row += ROWS_A_LINE) {
        const ts_real *re = reals + row * n, *im = reals + clamp_line(a, row + ROWS_A_LINE - 1) * n;
        for (ptrdiff_t k = 0; k < n; k++)
            in[l * n + k] = (mode){re[k], im[k]};
    }
    execute(a, true, in, out);
    for (ptrdiff_t l = 0, row = first; l < CHUNK_LINES && row < a->n_lines; l++, row += ROWS_A_LINE)
        split_spectra(n, out + l * n, modes + row * half, modes + clamp_line(a, row + ROWS_A_LINE - 1) * half);
}

static void modes_to_rows(const axis *a, ptrdiff_t first, const mode *modes, ts_real *reals, mode *in,
                          mode *restrict out)
{
    const ptrdiff_t n = a->length, half = half_length(n);
    for (ptrdiff_t l = 0, row = first; l < CHUNK_LINES && row < a->n_lines; l++, row += ROWS_A_LINE)
        join_spectra(n, modes + row * half, modes + clamp_line(a, row + ROWS_A_LINE - 1) * half, in + l * n);
    execute(a, false, in, out);
    for (ptrdiff_t l = 0, row = first; l < CHUNK_LINES && row < a->n_lines; l++, row += ROWS_A_LINE) {
        ts_real *re = reals + row * n, *im = reals + clamp_line(a, row + ROWS_A_LINE - 1) * n;
        for (ptrdiff_t k = 0; k < n; k++) {
            im[k] = out[l * n + k].im;
            re[k] = out[l * n + k].re;
        }
    }
}

static void transform_axis(const ts_device *device, const ts_transform *transform, const axis *a, bool forward,
                           ts_real *reals, mode *modes)
{
    const ptrdiff_t chunk = a->is_real ? ROWS_A_LINE * CHUNK_LINES : CHUNK_LINES;
    const int32_t n_chunks = (int32_t)((a->n_lines + chunk - 1) / chunk);
    FOR_EACH_WORKER (w) {
        mode *in = transform->scratch + 2 * transform->chunk_modes * w, *out = in + transform->chunk_modes;
        const ts_span chunks = range_of_worker(device, w, n_chunks);
        for (int32_t c = chunks.first; c < chunks.end; c++) {
            if (!a->is_real)
                transform_lines(a, forward, c * chunk, modes, in, out);
            else if (forward)
                rows_to_modes(a, c * chunk, reals, modes, in, out);
            else
                modes_to_rows(a, c * chunk, modes, reals, in, out);
        }
    }
}

void ts_cpu_transform(ts_device *device, ts_stream stream, ts_transform *transform, bool forward, ts_real *from,
                      ts_real *to)
{
    (void)stream;
    ts_real *reals = forward ? from : to, *modes = forward ? to : from;
    for (int k = 0; k < transform->rank; k++)
        transform_axis(device, transform, &transform->axes[forward ? k : transform->rank - 1 - k], forward, reals,
                       (mode *)modes);
}

/* A rough fit to the times of cubic meshes from 24 to 128 points wide. */
double ts_cpu_length_penalty(int length)
{
    static const struct {
        int prime;
        double penalty;
    } factors[] = {{2, 1}, {3, 1.2}, {5, 1.2}, {7, 1.35}, {11, 1.8}, {13, 1.8}};
    double penalty = length % 4 ? 1.3 : 1;
    for (size_t k = 0; k < sizeof factors / sizeof *factors; k++)
        for (; length > 1 && length % factors[k].prime == 0; length /= factors[k].prime)
            penalty *= factors[k].penalty;
    return length == 1 ? penalty : 0;
}
