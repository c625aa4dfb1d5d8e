/* Comes before a module's header of kernels, and makes a CUDA kernel of each TS_MODULE_KERNEL there. */
#ifndef TS_GPU_MODULE_KERNEL_CUH
#define TS_GPU_MODULE_KERNEL_CUH

#include "gpu/item_kernel.cuh"

#define TS_MODULE_KERNEL(name, n_sums)                            \
    DEFINE_ITEM_KERNEL(name, launch.first_sum, n_sums, unordered) \
    extern "C" const void *const ts_gpu_kernel_##name = (const void *)name##_kernel;

#endif
