#include "gpu/cub_calls.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

cudaError_t cub_sort_pairs(void *scratch, size_t *bytes, const uint32_t *keys, uint32_t *sorted_keys,
                           const int32_t *values, int32_t *sorted_values, int32_t n, int bits, cudaStream_t stream)
{
    return cub::DeviceRadixSort::SortPairs(scratch, *bytes, keys, sorted_keys, values, sorted_values, n, 0, bits,
                                           stream);
}

cudaError_t cub_exclusive_sum(void *scratch, size_t *bytes, int32_t *values, int32_t n, cudaStream_t stream)
{
    return cub::DeviceScan::ExclusiveSum(scratch, *bytes, values, n, stream);
}
