/* A kernel that may start, and make its preparations, before the last one in its stream has ended. */
#ifndef TS_GPU_EARLY_LAUNCH_CUH
#define TS_GPU_EARLY_LAUNCH_CUH

#include "gpu/device.cuh"

PHYSICS void let_next_kernel_start()
{
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

/* Such a kernel must call it, before it touches anything that earlier kernels use. */
PHYSICS void await_last_kernel()
{
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

PHYSICS void start_after_last_kernel()
{
    await_last_kernel();
    let_next_kernel_start();
}

template <typename... Parameters, typename... Arguments>
static void launch_early(ts_device *device, ts_stream stream, const ts_domain *d, int bit, void (*kernel)(Parameters...), dim3 blocks, dim3 threads,
                         size_t shared_bytes, const Arguments &...arguments)
{
    cudaFuncAttributes compiled = {};
    succeeded(device, cudaFuncGetAttributes(&compiled, kernel), "launching a kernel");
    if (shared_bytes > (size_t)compiled.maxDynamicSharedSizeBytes)
        succeeded(device, cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, (int)shared_bytes),
                  "launching a kernel");
    if (knob("CO", 0)) cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, knob("CO", 0));
    cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
    early.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t launch = {blocks, threads, shared_bytes, device->stream[stream], &early,
                                       compiled.ptxVersion >= 90 && (knob("PDL", d->atom_capacity < 50000) & bit)};
    succeeded(device, cudaLaunchKernelEx(&launch, kernel, arguments...), "launching a kernel");
}

#endif
