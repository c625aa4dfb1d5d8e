/* The influence function with the least RMS force error under analytic differentiation:
 *
 *     weight(m) = s U^2 / (pi V (sum of U^2) (sum of U^2 m^2)),
 *
 * with sums over the aliases of m. The aliases' own s is left out of the numerator, as the split makes it small. */
#include "src/ewald/aliases.h"
#include "src/ewald/split.h"

#include <stdlib.h>

enum { SAMPLES_PER_KAPPA = BY_PRECISION(16, 256) }; /* cubic interpolation of s is then exact to 1e-8, or 1e-13 */

typedef struct {
    ts_aliases aliases;
    double gain; /* U^2 / (sum of U^2)^2 */
} axis_mode;

typedef struct {
    ts_mesh_metric metric;
    double kappa_per_m, prefactor;
    ts_split_transform *samples;
    axis_mode *modes[3]; /* the block's, along x, y and z */
} influence_tables;

static axis_mode axis_mode_of(int order, int length, int index)
{
    const double frequency = (double)(2 * index > length ? index - length : index) / length;
    const double sinc = index ? sin(TS_PI * frequency) / (TS_PI * frequency) : 1;
    axis_mode mode = {.aliases = ts_aliases_of(order, frequency)};
    /* The highest frequency of an even mesh has no sign, which in a triclinic cell leaves it no one wave vector. */
    if (2 * index != length)
        mode.gain = mode.aliases.purity * mode.aliases.purity / pow(sinc, 2 * order);
    return mode;
}

static axis_mode *tabulate_axis(int order, int length, int first, int count)
{
    axis_mode *modes = calloc((size_t)count, sizeof *modes);
    for (int i = 0; modes && i < count; i++)
        modes[i] = axis_mode_of(order, length, first + i);
    return modes;
}

static ts_split_transform *tabulate_transform(const ts_ewald_plan *plan, const influence_tables *tables)
{
    double longest_m = 0;
    for (int d = 0; d < 3; d++)
        longest_m += sqrt(tables->metric.product[d][d]) / 2;
    const size_t count = (size_t)(longest_m * tables->kappa_per_m * SAMPLES_PER_KAPPA) + 2;
    const ts_split split = ts_split_of(plan);
    ts_split_transform *samples = calloc(count, sizeof *samples);
    for (size_t i = 0; samples && i < count; i++)
        samples[i] = ts_split_transform_at(&split, (double)i / SAMPLES_PER_KAPPA);
    return samples;
}

static ts_split_transform interpolate(const ts_split_transform *samples, double kappa)
{
    const double place = kappa * SAMPLES_PER_KAPPA;
    const int below = (int)place;
    const ts_split_transform *s = samples + below;
    const double t = place - below, rise = s[1].value - s[0].value;
    const double start = s[0].slope / SAMPLES_PER_KAPPA, end = s[1].slope / SAMPLES_PER_KAPPA;
    const double square = 3 * rise - 2 * start - end, cube = start + end - 2 * rise;
    return (ts_split_transform){s[0].value + t * (start + t * (square + t * cube)),
                                (start + t * (2 * square + 3 * t * cube)) * SAMPLES_PER_KAPPA};
}

/* The slope is that of s / m^2 alone. What multiplies it undoes the mesh's distortion, which a dilation leaves alone.
 */
static void influence_at(const influence_tables *tables, const int place[3], ts_real *weight, ts_real *slope)
{
    const axis_mode *x = tables->modes[0] + place[0], *y = tables->modes[1] + place[1],
                    *z = tables->modes[2] + place[2];
    const double m2 = ts_wave_square(&tables->metric, x->aliases.frequency, y->aliases.frequency, z->aliases.frequency);
    if (m2 <= 0) {
        *weight = *slope = 0;
        return;
    }
    const double kappa = tables->kappa_per_m * sqrt(m2);
    const ts_split_transform s = interpolate(tables->samples, kappa);
    const double scale = tables->prefactor * x->gain * y->gain * z->gain /
                         ts_alias_square(&tables->metric, &x->aliases, &y->aliases, &z->aliases);
    *weight = (ts_real)(scale * s.value);
    *slope = (ts_real)(scale * (kappa * s.slope / 2 - s.value) / m2);
}

static void fill_block(const influence_tables *tables, const ts_spectrum *block, ts_real *weight, ts_real *slope)
{
    const int64_t rows = (int64_t)block->count[1] * block->count[2];
#pragma omp parallel for schedule(static)
    for (int64_t row = 0; row < rows; row++) {
        int place[3] = {0, 0, 0};
        place[block->axis[1]] = (int)(row % block->count[1]);
        place[block->axis[2]] = (int)(row / block->count[1]);
        for (int i = 0; i < block->count[0]; i++) {
            const int64_t point = row * block->count[0] + i;
            place[block->axis[0]] = i;
            influence_at(tables, place, weight + point, slope + point);
        }
    }
}

ts_status ts_ewald_influence(const ts_ewald_plan *plan, const ts_box *box, const ts_spectrum *block, ts_real *weight,
                             ts_real *slope, ts_error *err)
{
    if (block->count[0] <= 0 || block->count[1] <= 0 || block->count[2] <= 0)
        return TS_OK;
    influence_tables tables = {.metric = ts_mesh_metric_of(plan->grid, box),
                               .kappa_per_m = 2 * TS_PI * plan->cutoff_nm,
                               .prefactor = 1 / (TS_PI * ts_box_volume(box))};
    tables.samples = tabulate_transform(plan, &tables);
    for (int axis = 0; axis < 3; axis++) {
        const int level = (block->axis[1] == axis) + 2 * (block->axis[2] == axis);
        tables.modes[axis] = tabulate_axis(plan->order, plan->grid[axis], block->first[level], block->count[level]);
    }
    const bool allocated = tables.samples && tables.modes[0] && tables.modes[1] && tables.modes[2];
    if (allocated)
        fill_block(&tables, block, weight, slope);
    free(tables.samples);
    for (int axis = 0; axis < 3; axis++)
        free(tables.modes[axis]);
    return allocated ? TS_OK : ts_out_of_memory(err, "the PME influence function");
}
