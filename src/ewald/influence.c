/* The tables from which src/kernels/influence.h computes the influence function. */
#include "src/ewald/aliases.h"
#include "src/ewald/split.h"

#include <stdlib.h>

/* The samples also cover a box that has shrunk by this factor. */
static const double SPARE_RANGE = 1.1;

static ts_axis_mode axis_mode_of(int order, int length, int index)
{
    const double frequency = (double)(2 * index > length ? index - length : index) / length;
    const double sinc = index ? sin(TS_PI * frequency) / (TS_PI * frequency) : 1;
    const ts_aliases aliases = ts_aliases_of(order, frequency);
    /* The highest frequency of an even mesh has no sign, so in a triclinic cell its wave vector is ambiguous. */
    const double gain = 2 * index == length ? 0 : aliases.purity * aliases.purity / pow(sinc, 2 * order);
    return (ts_axis_mode){frequency, aliases.mean, aliases.variance, gain};
}

ts_status ts_influence_create(const ts_ewald_plan *plan, const ts_box *box, const ts_spectrum *block,
                              ts_influence *influence, ts_error *err)
{
    fit_influence_to_box(influence, plan->grid, box);
    influence->kappa_per_m = 2 * TS_PI * plan->cutoff_nm;
    double longest_m = 0;
    for (int d = 0; d < 3; d++)
        longest_m += SPARE_RANGE * sqrt(influence->metric[d][d]) / 2;
    influence->n_samples = (int32_t)(longest_m * influence->kappa_per_m * TS_SAMPLES_PER_KAPPA) + 2;
    influence->n_modes = block->count[0] + block->count[1] + block->count[2];
    ts_split_sample *samples = calloc((size_t)influence->n_samples, sizeof *samples);
    ts_axis_mode *modes = calloc((size_t)influence->n_modes + 1, sizeof *modes);
    influence->samples = samples;
    influence->modes = modes;
    if (!samples || !modes)
        return ts_out_of_memory(err, "the PME influence function");

    const ts_split split = ts_split_of(plan);
    for (int32_t i = 0; i < influence->n_samples; i++) {
        const ts_split_transform s = ts_split_transform_at(&split, (double)i / TS_SAMPLES_PER_KAPPA);
        samples[i] = (ts_split_sample){s.value, s.slope};
    }
    for (int level = 0; level < 3; level++)
        for (int i = 0; i < block->count[level]; i++)
            *modes++ = axis_mode_of(plan->order, plan->grid[block->axis[level]], block->first[level] + i);
    return TS_OK;
}

void ts_influence_release(ts_influence *influence)
{
    free((void *)influence->samples);
    free((void *)influence->modes);
}
