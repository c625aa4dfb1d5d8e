/* Sums that the pair kernels keep for each lane, and how they reach the atoms' forces. */
#ifndef TS_CPU_SIMD_LANE_SUMS_H
#define TS_CPU_SIMD_LANE_SUMS_H

#include "src/cpu/simd/transpose.h"
#include "src/device/item_loop.h"

typedef ts_accumulator lane_sums __attribute__((vector_size(sizeof(ts_accumulator) * LANES)));
typedef ts_accumulator force_quad __attribute__((vector_size(sizeof(ts_force))));

#define SUMMANDS_IN(quantum, values) QUANTISED(quantum, __builtin_convertvector(values, lane_sums))

PHYSICS lane_sums summands(simd_real values)
{
    return SUMMANDS_IN(TS_QUANTUM, values);
}

PHYSICS void add_virial_of_forces(const simd_real x[3], const lane_sums force[3], lane_sums virial[TS_TENSOR])
{
    const int first[TS_TENSOR] = {[TS_XX] = 0, [TS_YY] = 1, [TS_ZZ] = 2, [TS_XY] = 0, [TS_XZ] = 0, [TS_YZ] = 1},
              second[TS_TENSOR] = {[TS_XX] = 0, [TS_YY] = 1, [TS_ZZ] = 2, [TS_XY] = 1, [TS_XZ] = 2, [TS_YZ] = 2};
    UNROLL
    for (int k = 0; k < TS_TENSOR; k++)
        virial[k] += SUMMANDS_IN(TS_QUANTUM, __builtin_convertvector(x[first[k]], lane_sums) * force[second[k]]);
}

PHYSICS ts_accumulator sum_of_lanes(lane_sums v)
{
    force_quad quads[QUADS];
    memcpy(quads, &v, sizeof v);
    UNROLL
    for (int q = 1; q < QUADS; q++)
        quads[0] += quads[q];
    return (quads[0][0] + quads[0][1]) + (quads[0][2] + quads[0][3]);
}

PHYSICS double sum_in_double(lane_sums v)
{
    typedef double double_quad __attribute__((vector_size(4 * sizeof(double))));
    force_quad quads[QUADS];
    memcpy(quads, &v, sizeof v);
    double_quad sum = __builtin_convertvector(quads[0], double_quad);
    UNROLL
    for (int q = 1; q < QUADS; q++)
        sum += __builtin_convertvector(quads[q], double_quad);
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

PHYSICS void add_quad(void *force, force_quad addend)
{
    force_quad sum;
    memcpy(&sum, force, sizeof sum);
    sum += addend;
    memcpy(force, &sum, sizeof sum);
}

/* Each lane's force goes to the slot at its offset. */
PHYSICS void add_each_lane(const lane_sums component[4], const ts_word *offset, ts_force *forces)
{
    force_quad by_lane[LANES];
#ifdef TS_REPRODUCIBLE
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        by_lane[lane] = (force_quad){component[0][lane], component[1][lane], component[2][lane], 0};
#else
    components_to_quads(component, by_lane);
#endif
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        add_quad((char *)forces + (size_t)offset[lane] * TS_FORCE_STRETCH, by_lane[lane]);
}

PHYSICS void add_all_lanes(const lane_sums component[4], ts_force *force)
{
#ifdef TS_REPRODUCIBLE
    add_quad(force,
             (force_quad){sum_of_lanes(component[0]), sum_of_lanes(component[1]), sum_of_lanes(component[2]), 0});
#else
    add_quad(force, sum_components(component));
#endif
}

#endif
