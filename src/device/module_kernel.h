/* How a module's header of kernels defines one. The header is compiled as C within its module, and by itself as CUDA,
 * where gpu/module_kernel.cuh gives the macro. */
#ifndef TS_DEVICE_MODULE_KERNEL_H
#define TS_DEVICE_MODULE_KERNEL_H

#include "src/device/item_loop.h"

#ifdef TS_WITH_CUDA
#define TS_DECLARE_GPU_KERNEL(name) extern const void *const ts_gpu_kernel_##name;
#define TS_GPU_KERNEL(name) &ts_gpu_kernel_##name
#else
#define TS_DECLARE_GPU_KERNEL(name)
#define TS_GPU_KERNEL(name) NULL
#endif

/* Makes `name_kernel` of void name(const ts_domain *, const ts_launch *, int32_t item, double *sum), which adds to
 * sum[0 .. n_sums - 1]. Items run in any order, and those past the live count must do nothing. The name must be unique
 * among all modules. */
#ifndef __CUDACC__
#define TS_MODULE_KERNEL(name, n_sums)                              \
    TS_DEFINE_ITEM_LOOP(name, launch->first_sum, n_sums, unordered) \
    TS_DECLARE_GPU_KERNEL(name)                                     \
    static const ts_module_kernel name##_kernel = {loop_##name, TS_GPU_KERNEL(name), n_sums};
#endif

#endif
