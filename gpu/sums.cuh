/* Adding the threads' partial sums to totals in global memory. */
#ifndef TS_GPU_SUMS_CUH
#define TS_GPU_SUMS_CUH

#include "gpu/device.cuh"
#include "src/physics/vectors.h"

/* Sums each of N values over those of a run of LANES lanes that are APART; all are powers of two. The first LANES / N
 * lanes get the first sum, and so on. Each shuffle round halves the values that a lane holds, so eight cost little more
 * than three.
 */
template <int LANES, int APART = 1, int N, typename T> PHYSICS T sum_over_lanes(const T (&value)[N])
{
    if constexpr (LANES == APART) {
        return value[0];
    } else {
        const bool upper = threadIdx.x & LANES / 2;
        T half[(N + 1) / 2];
#pragma unroll
        for (int k = 0; k < (N + 1) / 2; k++) {
            const T low = value[k], high = value[k + N / 2];
            half[k] = (upper ? high : low) + __shfl_xor_sync(ALL_LANES, upper ? low : high, LANES / 2);
        }
        return sum_over_lanes<LANES / 2, APART>(half);
    }
}

/* N totals over a warp, each kept by some of its lanes. Each sum's carry lies TS_SUMS after it. */
template <int N> struct warp_sums {
    static constexpr int PADDED = N <= 1 ? 1 : N <= 4 ? 4 : N <= 8 ? 8 : N <= 16 ? 16 : WARP;
    static_assert(N <= WARP);
    double word[TS_SUM_WORDS];

    static __device__ int own_index()
    {
        return threadIdx.x % WARP / (WARP / PADDED);
    }

    static __device__ bool is_keeper()
    {
        return threadIdx.x % (WARP / PADDED) == 0 && own_index() < N;
    }

    /* The whole warp must call it. */
    template <typename T> __device__ __forceinline__ void add(const T *sum)
    {
#pragma unroll
        for (int w = 0; w < TS_SUM_WORDS; w++) {
            T value[PADDED];
#pragma unroll
            for (int k = 0; k < PADDED; k++)
                value[k] = k >= N ? 0 : TS_IS_REPRODUCIBLE ? word_of_sum(sum[k], w) : sum[k];
            word[w] += sum_over_lanes<WARP>(value);
        }
    }

    __device__ void add_to(double *total) const
    {
#pragma unroll
        for (int w = 0; w < TS_SUM_WORDS; w++)
            if (is_keeper() && word[w] != 0)
                atomicAdd(&total[w * TS_SUMS + own_index()], word[w]);
    }
};

/* Every thread of a block of up to THREADS must call it. */
template <int N, int THREADS> PHYSICS void add_block_sums(const double *sum, double *total)
{
    __shared__ warp_sums<N> by_thread[THREADS];
    warp_sums<N> sums = {};
    sums.add(sum);
    by_thread[threadIdx.x] = sums;
    __syncthreads();
    if (threadIdx.x >= WARP)
        return;
#pragma unroll
    for (int warp = 1; warp < THREADS / WARP && warp < blockDim.x / WARP; warp++)
#pragma unroll
        for (int w = 0; w < TS_SUM_WORDS; w++)
            sums.word[w] += by_thread[warp * WARP + threadIdx.x].word[w];
    sums.add_to(total);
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
