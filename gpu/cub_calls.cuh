/* CUB is slow to compile and the same for every instance of the engine, so the instances share these calls.
 * With null `scratch`, each only sets `bytes` to the scratch memory that it needs. */
#ifndef TS_GPU_CUB_CALLS_CUH
#define TS_GPU_CUB_CALLS_CUH

#include <cuda_runtime.h>
#include <stdint.h>

cudaError_t cub_sort_pairs(void *scratch, size_t *bytes, const uint32_t *keys, uint32_t *sorted_keys,
                           const int32_t *values, int32_t *sorted_values, int32_t n, int bits, cudaStream_t stream);
cudaError_t cub_exclusive_sum(void *scratch, size_t *bytes, int32_t *values, int32_t n, cudaStream_t stream);

#endif
