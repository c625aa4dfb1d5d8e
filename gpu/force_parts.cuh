/* How a lane accumulates forces and adds them to the slots. Where slot_forces.h sums integers, a pair force that fits
 * 32-bit fixed point is rounded by the same multiply-add that computes it. */
#ifndef TS_GPU_FORCE_PARTS_CUH
#define TS_GPU_FORCE_PARTS_CUH

#include "gpu/sums.cuh"
#include "src/kernels/slot_forces.h"

typedef std::conditional_t<SUMS_INTEGERS, uint32_t, ts_real> force_part;

typedef struct {
    force_part x, y, z;
} force32;

/* Negative zeros, because the compiler can drop an addition to -0 but not one to +0. */
#define NO_FORCE32                                     \
    force32                                            \
    {                                                  \
        -(force_part)0, -(force_part)0, -(force_part)0 \
    }

#if SUMS_INTEGERS
/* Separations stay in xyzq units, which saves three multiplications. */
#define NM_A_SEPARATION_UNIT (1 / TS_XYZ_PER_NM)

/* Negative if the pair's force fits 32-bit fixed point. Only the sign bit matters, so an AND tests many pairs. */
PHYSICS int32_t force32_excess(const ts_domain &d, ts_real force_over_r, ts_real inv_r)
{
    return __float_as_int(fmaf(-d.scale32.pair_limit, inv_r, fabsf(force_over_r)));
}

/* Adding the rounder leaves the force, in quanta, in the float's low bits. unbiased() removes the rounder's bits. */
PHYSICS force_part part_of_force(const ts_domain &d, ts_real force_over_r, ts_real separation)
{
    return __float_as_uint(fmaf(force_over_r, separation, d.scale32.pair_rounder));
}

PHYSICS void add_force32_word(const ts_domain &d, int32_t slot, int word, int32_t lower, int32_t upper)
{
    if (lower | upper)
        atomicAdd(&d.force32[slot].word[word], lower + ((uint64_t)upper << 32));
}

PHYSICS void add_force32(const ts_domain &d, int32_t slot, force32 f)
{
    add_force32_word(d, slot, 0, f.x, f.y);
    add_force32_word(d, slot, 1, f.z, 0);
}

/* The whole warp must call it. Neighbouring lanes add a slot's two words, so both go in one memory transaction. */
template <int THREADS> PHYSICS void add_forces32(const ts_domain &d, int32_t slot, force32 f)
{
    __shared__ int4 staged[THREADS];
    const int thread = threadIdx.x + WARP * threadIdx.y, lane = threadIdx.x % WARP, word = lane % 2;
    __syncwarp();
    staged[thread] = make_int4(f.x, f.y, f.z, slot);
    __syncwarp();
#pragma unroll
    for (int turn = 0; turn < 2; turn++) {
        const int4 from = staged[thread - lane + turn * (WARP / 2) + lane / 2];
        add_force32_word(d, from.w, word, word ? from.z : from.x, word ? 0 : from.y);
    }
}

/* Adds a force of any size, in 32 bits if it fits and otherwise in 64. The whole warp must call it. */
template <int THREADS> PHYSICS void add_term_forces(const ts_domain &d, int32_t slot, vec3 f)
{
    const bool fits32 = fabsf(f.x) + fabsf(f.y) + fabsf(f.z) < d.scale32.term_limit;
    if (!fits32)
        add_slot_force(&d, slot, f.x, f.y, f.z);
    const vec3 quanta = fits32 ? times(1 / d.scale32.quantum, f) : vec(0, 0, 0);
    add_forces32<THREADS>(d, slot,
                          {(force_part)__float2int_rn(quanta.x), (force_part)__float2int_rn(quanta.y),
                           (force_part)__float2int_rn(quanta.z)});
}
#else
#define NM_A_SEPARATION_UNIT ((ts_real)1)

/* Floating-point sums have no limit, so every force fits. */
PHYSICS int32_t force32_excess(const ts_domain &, ts_real, ts_real)
{
    return -1;
}

PHYSICS force_part part_of_force(const ts_domain &, ts_real force_over_r, ts_real separation)
{
    return QUANTISED(TS_QUANTUM, force_over_r * separation);
}

/* Atomics nearly saturate the L2 cache, so the zero forces of images in the buffer or the padding are skipped. */
PHYSICS void add_force32(const ts_domain &d, int32_t slot, force32 f)
{
    if (BY_PRECISION((__float_as_uint(f.x) | __float_as_uint(f.y) | __float_as_uint(f.z)) & INT32_MAX,
                     f.x != 0 || f.y != 0 || f.z != 0))
        add_summed_slot_force(&d, slot, f.x, f.y, f.z);
}

/* The whole warp must call it. Doubles have no vector atomic, so neighbouring lanes add a slot's three in one memory
 * transaction. */
template <int THREADS> PHYSICS void add_forces32(const ts_domain &d, int32_t slot, force32 f)
{
#ifdef TS_DOUBLE
    __shared__ force32 forces[THREADS];
    __shared__ int32_t slots[THREADS];
    const unsigned lane = threadIdx.x % WARP, first = threadIdx.x + WARP * threadIdx.y - lane;
    __syncwarp();
    forces[first + lane] = f;
    slots[first + lane] = slot;
    __syncwarp();
#pragma unroll
    for (unsigned i = lane; i < lane + 3 * WARP; i += WARP) {
        const double part = (&forces[first].x)[i];
        if (part != 0)
            atomicAdd(&element(d.force, slots[first + i / 3])->f[i % 3], part);
    }
#else
    add_force32(d, slot, f);
#endif
}

/* The whole warp must call it. Neighbouring terms often share an atom, and then one lane adds their sum. */
template <int THREADS> PHYSICS void add_term_forces(const ts_domain &d, int32_t slot, vec3 f)
{
    const int lane = threadIdx.x % WARP;
    const bool is_first = __shfl_up_sync(ALL_LANES, slot, 1) != slot || lane % TS_CLUSTER == 0;
    const int followers = __ffs(__ballot_sync(ALL_LANES, is_first) >> 1 >> lane | 1U << (WARP - 1 - lane)) - 1;
    force32 sum = {(force_part)QUANTISED(TS_QUANTUM, f.x), (force_part)QUANTISED(TS_QUANTUM, f.y),
                   (force_part)QUANTISED(TS_QUANTUM, f.z)};
    for (int distance = 1; __any_sync(ALL_LANES, followers >= distance); distance *= 2) {
        const force32 next = {__shfl_down_sync(ALL_LANES, sum.x, distance),
                              __shfl_down_sync(ALL_LANES, sum.y, distance),
                              __shfl_down_sync(ALL_LANES, sum.z, distance)};
        if (followers >= distance)
            sum = {sum.x + next.x, sum.y + next.y, sum.z + next.z};
    }
    add_forces32<THREADS>(d, slot, is_first ? sum : NO_FORCE32);
}
#endif

PHYSICS ts_real squared_nm(vec3 separation)
{
    return NM_A_SEPARATION_UNIT * NM_A_SEPARATION_UNIT * dot(separation, separation);
}

PHYSICS vec3 in_nm(vec3 separation)
{
    return times(NM_A_SEPARATION_UNIT, separation);
}

/* The separation points from the atom to the image. The rounder's bits stay in the sums, which saves an addition. */
PHYSICS void add_pair32(const ts_domain &d, ts_real force_over_r, vec3 separation, force32 &on_atom, force32 &on_image)
{
    const force32 f = {part_of_force(d, force_over_r, separation.x), part_of_force(d, force_over_r, separation.y),
                       part_of_force(d, force_over_r, separation.z)};
    on_atom = {on_atom.x - f.x, on_atom.y - f.y, on_atom.z - f.z};
    on_image = {on_image.x + f.x, on_image.y + f.y, on_image.z + f.z};
}

/* In single precision the six additions are predicated, which spares the choice between the force and zero. */
PHYSICS void add_pair32_if(bool counts, const ts_domain &d, ts_real force_over_r, vec3 separation, force32 &on_atom,
                           force32 &on_image)
{
#if defined(TS_DOUBLE) || defined(TS_REPRODUCIBLE)
    add_pair32(d, counts ? force_over_r : 0, separation, on_atom, on_image);
#else
    asm("{.reg .pred p; .reg .f32 minus; setp.ne.u32 p, %10, 0; neg.ftz.f32 minus, %6;"
        "@p fma.rn.ftz.f32 %0, minus, %7, %0; @p fma.rn.ftz.f32 %1, minus, %8, %1; @p fma.rn.ftz.f32 %2, minus, %9, %2;"
        "@p fma.rn.ftz.f32 %3, %6, %7, %3; @p fma.rn.ftz.f32 %4, %6, %8, %4; @p fma.rn.ftz.f32 %5, %6, %9, %5;}"
        : "+f"(on_atom.x), "+f"(on_atom.y), "+f"(on_atom.z), "+f"(on_image.x), "+f"(on_image.y), "+f"(on_image.z)
        : "f"(force_over_r), "f"(separation.x), "f"(separation.y), "f"(separation.z), "r"((unsigned)counts));
#endif
}

/* Removes the rounder's bits from a sum of `pairs` pairs. The count is negative for a sum on the cluster's atom. */
PHYSICS force32 unbiased(const ts_domain &d, force32 f, int pairs)
{
    const force_part bias = SUMS_INTEGERS ? pairs * __float_as_uint(d.scale32.pair_rounder) : 0;
    return {f.x - bias, f.y - bias, f.z - bias};
}

PHYSICS void add_pair64(const ts_domain &d, ts_real force_over_r, vec3 separation, int32_t atom, int32_t image)
{
    const vec3 f = times(force_over_r, in_nm(separation));
    add_slot_force(&d, atom, -f.x, -f.y, -f.z);
    add_slot_force(&d, image, f.x, f.y, f.z);
}

#endif
