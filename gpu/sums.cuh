/* Adding the threads' partial sums to totals in global memory. */
#ifndef TS_GPU_SUMS_CUH
#define TS_GPU_SUMS_CUH

#include "gpu/device.cuh"
#include "src/physics/vectors.h"

/* Every thread of a block of THREADS must call it. Each sum's carry lies TS_SUMS after it. */
template <int N, int THREADS> PHYSICS void add_block_sums(const double *sum, double *total)
{
    __shared__ double by_warp[TS_SUM_WORDS * N][THREADS / WARP];
#pragma unroll
    for (int k = 0; k < TS_SUM_WORDS * N; k++) {
        double value = word_of_sum(sum[k % N], k / N);
#pragma unroll
        for (int distance = WARP / 2; distance; distance /= 2)
            value += __shfl_xor_sync(ALL_LANES, value, distance);
        if (threadIdx.x % WARP == 0)
            by_warp[k][threadIdx.x / WARP] = value;
    }
    __syncthreads();
    for (int k = threadIdx.x; k < TS_SUM_WORDS * N; k += THREADS) {
        double value = 0;
#pragma unroll
        for (int warp = 0; warp < THREADS / WARP; warp++)
            value += by_warp[k][warp];
        if (value != 0)
            atomicAdd(&total[k / N * TS_SUMS + k % N], value);
    }
}

/* Calls tally(sums) for one of a thread's many items. In a reproducible instance its part is rounded by itself. */
template <typename T, typename F> PHYSICS void tally_item(T (&sum)[TS_FORCE_SUMS], F tally)
{
#ifdef TS_REPRODUCIBLE
    double own[TS_FORCE_SUMS] = {0};
    tally(own);
#pragma unroll
    for (int k = 0; k < TS_FORCE_SUMS; k++)
        sum[k] += QUANTISED(TS_QUANTUM, own[k]);
#else
    tally(sum);
#endif
}

#endif
