/* Adding the threads' partial sums to totals in global memory. */
#ifndef TS_GPU_SUMS_CUH
#define TS_GPU_SUMS_CUH

#include "gpu/device.cuh"

/* Every thread of a block of THREADS must call it. */
template <int N, int THREADS> static __device__ __forceinline__ void add_block_sums(const double *sum, double *total)
{
    __shared__ double by_warp[N][THREADS / WARP];
#pragma unroll
    for (int k = 0; k < N; k++) {
        double value = sum[k];
#pragma unroll
        for (int distance = WARP / 2; distance; distance /= 2)
            value += __shfl_xor_sync(ALL_LANES, value, distance);
        if (threadIdx.x % WARP == 0)
            by_warp[k][threadIdx.x / WARP] = value;
    }
    __syncthreads();
    if (threadIdx.x >= N)
        return;
    double value = 0;
#pragma unroll
    for (int warp = 0; warp < THREADS / WARP; warp++)
        value += by_warp[threadIdx.x][warp];
    if (value != 0)
        atomicAdd(&total[threadIdx.x], value);
}

#endif
