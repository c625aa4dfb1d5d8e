/* Sorts and running sums, through CUB. */
#include "gpu/cub_calls.cuh"
#include "gpu/device.cuh"

enum { THREADS = 256 };

static __global__ void count_up(int32_t *values, size_t n)
{
    const size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        values[i] = (int32_t)i;
}

/* With room to spare, since a rank's atom counts fluctuate. */
static bool grow_generously(ts_device *device, work_array *array, size_t bytes)
{
    return grow(device, array, bytes > array->bytes ? bytes + bytes / 8 : 0);
}

void sort_keys(ts_device *device, const ts_layout *l, int32_t n, int bits)
{
    const cudaStream_t stream = device->stream[TS_MAIN_STREAM];
    work_array *identity = &device->identity_order, *scratch = &device->library_scratch;
    if (n * sizeof(int32_t) > identity->bytes && grow_generously(device, identity, n * sizeof(int32_t))) {
        const size_t entries = identity->bytes / sizeof(int32_t);
        count_up<<<blocks_for(entries, THREADS), THREADS, 0, stream>>>((int32_t *)identity->memory, entries);
    }
    size_t bytes = 0;
    for (int pass = 0; pass < 2 && grow_generously(device, scratch, bytes); pass++)
        succeeded(device,
                  cub_sort_pairs(pass ? scratch->memory : NULL, &bytes, l->keys, l->sorted_keys,
                                 (const int32_t *)identity->memory, l->order, n, bits, stream),
                  "sorting");
}

void scan_values(ts_device *device, int32_t *values, int32_t n)
{
    work_array *scratch = &device->library_scratch;
    size_t bytes = 0;
    for (int pass = 0; pass < 2 && grow_generously(device, scratch, bytes); pass++)
        succeeded(
            device,
            cub_exclusive_sum(pass ? scratch->memory : NULL, &bytes, values, n + 1, device->stream[TS_MAIN_STREAM]),
            "summing");
}
