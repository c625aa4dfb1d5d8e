/* Atomic updates, for addresses that several items of a kernel may write. */
#ifndef TS_KERNELS_ATOMICS_H
#define TS_KERNELS_ATOMICS_H

#include "src/device/domain.h"

#include <float.h>
#include <string.h>

PHYSICS int32_t exchange_shared(int32_t *place, int32_t value)
{
#ifdef __CUDACC__
    return atomicExch(place, value);
#else
    return __atomic_exchange_n(place, value, __ATOMIC_RELAXED);
#endif
}

PHYSICS void count_shared(int32_t *place)
{
#ifdef __CUDACC__
    atomicAdd(place, 1);
#else
    __atomic_fetch_add(place, 1, __ATOMIC_RELAXED);
#endif
}

/* An atomic maximum of non-negative values, stored as the bits of a float, which sort as the floats do. NaN counts as
 * infinite. All items must pass the same address. */
PHYSICS int32_t raise_shared(int32_t *place, ts_real size)
{
    const float narrow = size < (ts_real)FLT_MAX ? (float)size : INFINITY;
    int32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
#ifdef __CUDACC__
    int32_t most = bits;
#if __CUDA_ARCH__ >= 800
    const unsigned lanes = __activemask();
    most = __reduce_max_sync(lanes, bits);
    most = threadIdx.x % 32 == __ffs(lanes) - 1 ? most : 0;
#endif
    /* The L2 cache serves an address to one warp at a time, so the possibly stale copy in L1 is tested first. */
    if (most > __ldca(place) && most > __ldcg(place))
        atomicMax(place, most);
#else
    int32_t seen = __atomic_load_n(place, __ATOMIC_RELAXED);
    while (bits > seen && !__atomic_compare_exchange_n(place, &seen, bits, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
#endif
    return bits;
}

/* On a CPU this is a plain addition, so it is only for ordered kernels and for addresses that one item writes. */
#ifdef __CUDACC__
#define ADD_SHARED(place, value) atomicAdd(place, value)
#else
#define ADD_SHARED(place, value) (*(place) += (value))
#endif

PHYSICS void add_summed_force(ts_force *force, ts_accumulator x, ts_accumulator y, ts_accumulator z)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && !defined(TS_DOUBLE) && !defined(TS_REPRODUCIBLE)
    atomicAdd((float4 *)force, make_float4(x, y, z, 0));
#else
    ADD_SHARED(&force->f[0], x);
    ADD_SHARED(&force->f[1], y);
    ADD_SHARED(&force->f[2], z);
#endif
}

#endif
