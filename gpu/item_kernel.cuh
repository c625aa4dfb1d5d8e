/* A CUDA kernel with one thread for each item, from a function of one item. */
#ifndef TS_GPU_ITEM_KERNEL_CUH
#define TS_GPU_ITEM_KERNEL_CUH

#include "gpu/launches.cuh"
#include "gpu/sums.cuh"

/* Small blocks spread a small system over the GPU. Each block adds to every sum, so many sums call for large ones. */
#define THREADS_FOR(sums) ((sums) > 1 ? 256 : (sums) > 0 ? 128 : 64)

#define DEFINE_ITEM_KERNEL(name, first_sum, sums, ...)                                                          \
    static __global__ void __launch_bounds__(THREADS_FOR(sums))                                                 \
        name##_kernel(const __grid_constant__ ts_domain d, const __grid_constant__ ts_launch launch, int32_t n) \
    {                                                                                                           \
        const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;                                            \
        start_after_last_kernel();                                                                              \
        double sum[(sums) + 1] = {0};                                                                           \
        if (item < (unsigned)n)                                                                                 \
            name(&d, &launch, (int32_t)item, sum);                                                              \
        if constexpr ((sums) > 0)                                                                               \
            add_block_sums<(sums) + !(sums), THREADS_FOR(sums)>(sum, &d.live->sum[first_sum]);                  \
    }

#endif
