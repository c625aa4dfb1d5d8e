/* The shared kernels of src/kernels, with one thread for each item. */
#include "gpu/item_kernel.cuh"
#include "src/kernels/all.h"

#define DEFINE_REBUILD_KERNEL(name)                                                                        \
    static __global__ void __launch_bounds__(THREADS_FOR(0))                                               \
        name##_kernel(const __grid_constant__ ts_domain d, const __grid_constant__ ts_layout l, int32_t n) \
    {                                                                                                      \
        const unsigned item = blockIdx.x * blockDim.x + threadIdx.x;                                       \
        start_after_last_kernel();                                                                         \
        if (item < (unsigned)n)                                                                            \
            name(&d, &l, (int32_t)item);                                                                   \
    }
TS_REBUILD_KERNELS(DEFINE_REBUILD_KERNEL)

TS_ITEM_KERNELS(DEFINE_ITEM_KERNEL)

#define LIST_REBUILD_KERNEL(name) name##_kernel,
#define LIST_STEP_KERNEL(name, first_sum, sums, ordered) {name##_kernel, THREADS_FOR(sums)},

void launch_rebuild_kernel(ts_device *device, ts_rebuild_kernel kernel, const ts_domain *domain,
                           const ts_layout *layout, int32_t n)
{
    static void (*const KERNELS[])(ts_domain, ts_layout, int32_t) = {TS_REBUILD_KERNELS(LIST_REBUILD_KERNEL)};
    const int threads = THREADS_FOR(0);
    launch_early(device, TS_MAIN_STREAM, may_start_early(device, domain), KERNELS[kernel], blocks_for(n, threads),
                 threads, 0, *domain, *layout, n);
}

static int threads_for(const ts_device *device, int most, int32_t n)
{
    return n < most * device->properties.multiProcessorCount ? THREADS_FOR(0) : most;
}

void launch_step_kernel(ts_device *device, ts_stream stream, ts_step_kernel kernel, const ts_domain *domain,
                        const ts_launch *launch, int32_t n)
{
    static const struct {
        void (*function)(ts_domain, ts_launch, int32_t);
        int threads;
    } KERNELS[] = {TS_ITEM_KERNELS(LIST_STEP_KERNEL)};
    if (kernel >= sizeof KERNELS / sizeof *KERNELS)
        return integrate(device, stream, domain, launch);
    const int threads = threads_for(device, KERNELS[kernel].threads, n);
    launch_early(device, stream, starts_early(device, domain), KERNELS[kernel].function, blocks_for(n, threads),
                 threads, 0, *domain, *launch, n);
}

void launch_module_kernel(ts_device *device, ts_stream stream, const ts_module_kernel *kernel, const ts_domain *domain,
                          const ts_launch *launch, int32_t n)
{
    const int threads = threads_for(device, THREADS_FOR(kernel->n_sums), n);
    const auto function = (void (*)(ts_domain, ts_launch, int32_t)) * kernel->gpu_function;
    launch_early(device, stream, starts_early(device, domain), function, blocks_for(n, threads), threads, 0, *domain,
                 *launch, n);
}
