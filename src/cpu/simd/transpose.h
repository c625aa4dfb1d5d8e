/* Transposes between a quad for each lane and four vectors of components. */
#ifndef TS_CPU_SIMD_TRANSPOSE_H
#define TS_CPU_SIMD_TRANSPOSE_H

PHYSICS void transpose_within_quads(simd_real v[4])
{
    simd_real mixed[4];
    interleave(v[0], v[2], &mixed[0], &mixed[1]);
    interleave(v[1], v[3], &mixed[2], &mixed[3]);
    interleave(mixed[0], mixed[2], &v[0], &v[1]);
    interleave(mixed[1], mixed[3], &v[2], &v[3]);
}

PHYSICS void quads_to_components(const quad by_lane[LANES], simd_real component[4])
{
    UNROLL
    for (int k = 0; k < 4; k++) {
        quad every_fourth[QUADS];
        UNROLL
        for (int q = 0; q < QUADS; q++)
            every_fourth[q] = by_lane[4 * q + k];
        component[k] = join_quads(every_fourth);
    }
    transpose_within_quads(component);
}

/* Loads the quads at the given byte offsets from `base`, as components. */
PHYSICS void load_components(const void *base, const ts_word offset[LANES], simd_real component[4])
{
    quad by_lane[LANES];
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        by_lane[lane] = load_quad((const char *)base + offset[lane]);
    quads_to_components(by_lane, component);
}

PHYSICS void components_to_quads(const simd_real component[4], quad by_lane[LANES])
{
    simd_real v[4] = {component[0], component[1], component[2], component[3]};
    transpose_within_quads(v);
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        by_lane[lane] = quad_of(v[lane % 4], lane / 4);
}

/* Each component's sum over the lanes. */
PHYSICS quad sum_components(const simd_real component[4])
{
    simd_real v[4] = {component[0], component[1], component[2], component[3]};
    transpose_within_quads(v);
    const simd_real partial = (v[0] + v[1]) + (v[2] + v[3]);
    quad sum = quad_of(partial, 0);
    UNROLL
    for (int q = 1; q < QUADS; q++)
        sum += quad_of(partial, q);
    return sum;
}

#endif
