/* Sorts and running sums, through CUB. */
#include "gpu/cub_calls.cuh"
#include "gpu/device.cuh"

#include <cub/block/block_scan.cuh>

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

/* CUB's sort takes six launches and 35 us however few the keys. Up to FEW_KEYS are instead put into buckets by their
 * top bits, and each then finds its rank in its bucket. */
enum { FEW_KEYS = 1 << 18, BUCKET_BITS = 12, BUCKETS = 1 << BUCKET_BITS, BUCKET_THREADS = 512 };

typedef struct {
    int32_t count[BUCKETS]; /* zeros between sorts */
    int32_t start[BUCKETS + 1], arrival[FEW_KEYS];
    uint64_t entry[FEW_KEYS]; /* the key, and below it its index */
} buckets;

static __global__ void count_keys(const uint32_t *keys, int32_t n, int shift, buckets *b)
{
    const int32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        b->arrival[i] = atomicAdd(&b->count[keys[i] >> shift], 1);
}

/* Every block sums the counts for itself, which saves a launch. */
static __global__ void fill_buckets(const uint32_t *keys, int32_t n, int shift, buckets *b)
{
    using block_scan = cub::BlockScan<int32_t, BUCKET_THREADS, cub::BLOCK_SCAN_WARP_SCANS>;
    enum { SHARE = BUCKETS / BUCKET_THREADS };
    __shared__ block_scan::TempStorage storage;
    __shared__ int32_t start[BUCKET_THREADS][SHARE];
    int32_t share[SHARE];
    for (int k = 0; k < SHARE; k++)
        share[k] = b->count[threadIdx.x * SHARE + k];
    block_scan(storage).ExclusiveSum(share, start[threadIdx.x]);
    __syncthreads();
    for (int k = threadIdx.x; blockIdx.x == 0 && k <= BUCKETS; k += BUCKET_THREADS)
        b->start[k] = k < BUCKETS ? start[k / SHARE][k % SHARE] : n;
    const int32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        b->entry[start[(keys[i] >> shift) / SHARE][(keys[i] >> shift) % SHARE] + b->arrival[i]] =
            (uint64_t)keys[i] << 32 | i;
}

static __global__ void rank_in_buckets(int32_t n, int shift, buckets *b, uint32_t *sorted_keys, int32_t *order)
{
    const int32_t i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    const uint64_t own = b->entry[i], bucket = own >> (32 + shift);
    const int32_t first = b->start[bucket], end = b->start[bucket + 1];
    int32_t rank = first;
#pragma unroll 8
    for (int32_t other = first; other < end; other++)
        rank += b->entry[other] < own;
    sorted_keys[rank] = (uint32_t)(own >> 32);
    order[rank] = (int32_t)own;
    b->count[bucket] = 0;
}

static void sort_few_keys(ts_device *device, const ts_layout *l, int32_t n, int bits)
{
    const cudaStream_t stream = device->stream[TS_MAIN_STREAM];
    if (n == 0 || !grow(device, &device->buckets, sizeof(buckets)))
        return;
    buckets *b = (buckets *)device->buckets.memory;
    const int shift = max(bits - BUCKET_BITS, 0);
    count_keys<<<blocks_for(n, THREADS), THREADS, 0, stream>>>(l->keys, n, shift, b);
    fill_buckets<<<blocks_for(n, BUCKET_THREADS), BUCKET_THREADS, 0, stream>>>(l->keys, n, shift, b);
    rank_in_buckets<<<blocks_for(n, THREADS), THREADS, 0, stream>>>(n, shift, b, l->sorted_keys, l->order);
}

void sort_keys(ts_device *device, const ts_layout *l, int32_t n, int bits)
{
    /* Several ranks also sort by owner, and a sparse grid has few bins in use: both would crowd a bucket. */
    if (n <= FEW_KEYS && l->domains[0] * l->domains[1] * l->domains[2] == 1 && !l->loopback && !l->is_sparse)
        return sort_few_keys(device, l, n, bits);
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
