#include "src/ewald/aliases.h"

/* The next alias would add a thousandth to the aliased force's variance at order 4, and less at higher orders. */
enum { REACH = 2 };

ts_aliases ts_aliases_of(int order, ts_wide frequency)
{
    ts_wide power = 0, shift = 0, shift2 = 0, beat = 0, previous = 0;
    for (int m = -REACH; m <= REACH; m++) {
        const ts_wide amplitude = m ? ts_integer_power(frequency / (frequency + m), order) : 1;
        power += amplitude * amplitude;
        shift += amplitude * amplitude * m;
        shift2 += amplitude * amplitude * m * m;
        beat += amplitude * previous;
        previous = amplitude;
    }
    const ts_wide purity = 1 / power, mean_shift = shift * purity;
    return (ts_aliases){.frequency = frequency,
                        .purity = purity,
                        .mean = frequency + mean_shift,
                        .variance = shift2 * purity - mean_shift * mean_shift,
                        .beat = beat * purity};
}

ts_mesh_metric ts_mesh_metric_of(const int32_t grid[3], const ts_box *box)
{
    const ts_box reciprocal = ts_box_reciprocal(box);
    ts_mesh_metric metric = {{{0}}};
    for (int d = 0; d < 3; d++)
        for (int e = 0; e < 3; e++)
            for (int k = 0; k < 3; k++)
                metric.product[d][e] += reciprocal.vector[d][k] * grid[d] * reciprocal.vector[e][k] * grid[e];
    return metric;
}
