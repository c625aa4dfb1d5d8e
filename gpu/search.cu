/* The pair search. A block is one warp, and fills one row. */
#include "gpu/row_search.cuh"

#include <initializer_list>

/* Some GPUs hold only 16 blocks an SM. */
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ == 1000
#define RESIDENT_BLOCKS BY_PRECISION(24, 16)
#else
#define RESIDENT_BLOCKS 16
#endif

enum {
    MOST_SHARED_BYTES = 48 * 1024,
    LONGEST_SHORT_ROW = 160,
    ROWS_AN_SM = 100,
    WARPS_AN_SM = 32,
    NUMBERING_THREADS = 256
};

/* Shorter rows keep nothing waiting for long, and an order of rows costs each warp a load. */
constexpr double LONG_ROW_IN_MEANS = 1.4, SHORTEST_LONG_ROW = 400;

typedef struct {
    int needed_row, needed_mask_row; /* 0 where all rows fit */
    int n_busy; /* rows of the halo that are not empty; or of the home list, up to the last of those */
    int n_long;
    unsigned long long listed;
} search_result;

/* Rows that are much longer than the rest, as at the slanted faces of a triclinic cell, would keep the whole GPU
 * waiting if they came last. So they trade places with rows of the first wave. */
typedef struct {
    int *order;
    int longer_than, first_wave;
} row_ordering;

PHYSICS void move_to_first_wave(const row_ordering &by, int row, search_result *result)
{
    const int place = atomicAdd(&result->n_long, 1);
    if (place < by.first_wave) {
        by.order[place] = row;
        by.order[row] = place;
    }
}

static __global__ void number_rows_kernel(int *order, int n)
{
    const int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row < n)
        order[row] = row;
}

/* A row that overflows is still counted in full, so that the host can enlarge the list. With `joined`, the halo's
 * counts, a home cluster that has halo images keeps all its images in the halo's row. */
static __global__ void __launch_bounds__(WARP, RESIDENT_BLOCKS)
    search_kernel(const __grid_constant__ ts_domain d, const __grid_constant__ ts_layout l, const pair_list list,
                  const row_counts *joined, unsigned table_size, const row_ordering ordering, search_result *result)
{
    extern __shared__ unsigned shared[];
    row_search s = {!list.is_halo, list.is_halo, (int32_t)blockIdx.x * TS_CLUSTER};
    row_counts counts = {};
    if (s.first_slot < l.zone_start[list.is_halo ? TS_ZONES / 2 : 1] &&
        (list.is_halo || !joined || joined[blockIdx.x].all == 0)) {
        const ts_place place = l.place[s.first_slot + threadIdx.x % TS_CLUSTER];
        s.zone = zone_of_slot(&l, s.first_slot);
        s.skipped = {shared, shared + table_size, table_size};
        s.row = list.searched + (size_t)blockIdx.x * list.row_length;
        s.row_length = list.row_length;
        bound_cluster(s, place);
        s.lists_home = s.lists_home || (joined && is_in_last_layers(l, s));
#pragma unroll 1
        for (bool searches = s.lists_home || reaches_halo(l, s); searches; s.lists_home = true) {
            counts = fill_row(d, l, list, s, place.kind);
            searches = joined && s.zone == 0 && counts.all > 0 && !s.lists_home;
        }
    }
    if (threadIdx.x != 0)
        return;
    list.searched_counts[blockIdx.x] = counts;
    if (counts.all == 0)
        return;
    atomicAdd(&result->listed, (unsigned long long)(counts.all - counts.masked));
    if (list.is_halo)
        ordering.order[atomicAdd(&result->n_busy, 1)] = blockIdx.x;
    else if (counts.all > ordering.longer_than && blockIdx.x >= ordering.first_wave)
        move_to_first_wave(ordering, blockIdx.x, result);
    if (!list.is_halo && joined)
        atomicMax(&result->n_busy, blockIdx.x + 1);
    if (counts.all > list.row_length)
        atomicMax(&result->needed_row, counts.all);
    if (counts.masked > list.mask_row_length)
        atomicMax(&result->needed_mask_row, counts.masked);
}

static int with_room_to_spare(int length)
{
    return (length + length / 8 + WARP) / WARP * WARP;
}

/* The pair kernel reads ahead, past the end of the last row. */
static bool fit_storage(ts_device *device, list_storage *s, size_t rows)
{
    const size_t entries = rows * s->row_length + 4 * WARP, masks = 2 * (rows * s->mask_row_length + WARP);
    if (entries * sizeof(ts_image) > s->searched.bytes || masks > s->masks.bytes ||
        rows * sizeof(row_counts) > s->searched_counts.bytes)
        outdate_graphs(device);
    return grow(device, &s->order, rows * sizeof(int)) &&
           grow(device, &s->shell, TS_IS_REPRODUCIBLE * entries * sizeof(ts_image)) &&
           grow(device, &s->shell_indexes, TS_IS_REPRODUCIBLE * rows * sizeof(shell_index)) &&
           grow(device, &s->searched, entries * sizeof(ts_image)) &&
           grow(device, &s->pruned, entries * sizeof(ts_image)) && grow(device, &s->masks, masks) &&
           grow(device, &s->searched_counts, rows * sizeof(row_counts)) &&
           grow(device, &s->pruned_counts, rows * sizeof(row_counts));
}

/* Changes the number of launched rows only rarely, since each change invalidates the graphs. A row that is
 * empty still takes a fifth of the time of a short one. */
static void fit_launch(ts_device *device, list_storage *s, ts_region region, int needed, int rows)
{
    if (s->launched_rows >= needed && s->launched_rows <= min(needed + needed / 4 + 16, rows))
        return;
    outdate_graphs(device);
    s->launched_rows = min(needed + needed / (region == TS_HALO_PAIRS ? 32 : 128) + 8, rows);
}

/* Where rows are short, starting and ending one takes much of its time, so several share a warp. That needs enough of
 * them to keep the GPU busy. The choice invalidates the graphs, so it stays near the border. */
static void choose_lanes(ts_device *device, list_storage *s, const ts_layout *l, double listed)
{
    const double pruned = listed * pow(l->prune_radius_nm / l->search_radius_nm, 2) / max(s->launched_rows, 1);
    const double slack = s->has_short_rows ? 1.1 : 1;
    const bool has_short_rows = pruned < slack * LONGEST_SHORT_ROW &&
                                slack * s->launched_rows > ROWS_AN_SM * device->properties.multiProcessorCount;
    if (has_short_rows != s->has_short_rows)
        outdate_graphs(device);
    s->has_short_rows = has_short_rows;
}

/* Two short rows take much longer than one long one. But what is in the halo's row cannot hide the halo's messages, so
 * rows are joined only where few are near it. Shells are of no use there. */
static bool joins_rows(const ts_layout *l)
{
    return l->n_links && !TS_IS_REPRODUCIBLE && l->n_halo < l->n_home / 4;
}

static int first_wave(const ts_device *device, const list_storage *s)
{
    return WARPS_AN_SM * device->properties.multiProcessorCount * (s->has_short_rows ? WARP / FEW_LANES : 1);
}

static int64_t search_region(ts_device *device, const ts_domain *d, const ts_layout *l, ts_region region,
                             unsigned table_size)
{
    const cudaStream_t stream = device->stream[TS_MAIN_STREAM];
    list_storage *storage = &device->lists[region];
    search_result result = {};
    while (fit_storage(device, storage, list_rows(d)) && grow(device, &device->search_result, sizeof result)) {
        search_result *on_gpu = (search_result *)device->search_result.memory;
        succeeded(device, cudaMemsetAsync(on_gpu, 0, sizeof result, stream), "searching");
        const row_ordering ordering = {(int *)storage->order.memory, storage->long_row ? storage->long_row : INT_MAX,
                                       first_wave(device, storage)};
        if (region == TS_HALO_PAIRS)
            succeeded(device, cudaMemsetAsync(ordering.order, -1, storage->order.bytes, stream), "searching");
        else if ((int)list_rows(d) > ordering.first_wave || storage->has_long_rows)
            number_rows_kernel<<<blocks_for(list_rows(d), NUMBERING_THREADS), NUMBERING_THREADS, 0, stream>>>(
                ordering.order, list_rows(d));
        search_kernel<<<list_rows(d), WARP, 2 * table_size * sizeof(unsigned), stream>>>(
            *d, *l, list_of(device, d, region),
            joins_rows(l) ? list_of(device, d, TS_HALO_PAIRS).searched_counts : NULL, table_size, ordering, on_gpu);
        succeeded(device, cudaMemcpyAsync(&result, on_gpu, sizeof result, cudaMemcpyDefault, stream), "searching");
        if (!succeeded(device, cudaStreamSynchronize(stream), "searching") ||
            (!result.needed_row && !result.needed_mask_row))
            break;
        outdate_graphs(device);
        storage->row_length = max(storage->row_length, with_room_to_spare(result.needed_row));
        storage->mask_row_length = max(storage->mask_row_length, with_room_to_spare(result.needed_mask_row));
    }
    fit_launch(device, storage, region,
               region == TS_HALO_PAIRS || joins_rows(l) ? result.n_busy : l->zone_start[1] / TS_CLUSTER, list_rows(d));
    choose_lanes(device, storage, l, (double)result.listed);
    if (result.n_long && !storage->has_long_rows)
        outdate_graphs(device);
    storage->has_long_rows = storage->has_long_rows || result.n_long;
    storage->long_row =
        (int)fmax(LONG_ROW_IN_MEANS * result.listed / max(storage->launched_rows, 1), SHORTEST_LONG_ROW);
    return (int64_t)result.listed;
}

int64_t search_pairs(ts_device *device, const ts_domain *d, const ts_layout *l)
{
    unsigned table_size = 4 * WARP;
    while (table_size <= TS_CLUSTER * (d->templates.most_exclusions + 1U))
        table_size *= 2;
    if (2 * table_size * sizeof(unsigned) > MOST_SHARED_BYTES) {
        ts_fail(&device->error, TS_BAD_INPUT, NULL, "an atom has %d exclusions, and the GPU takes 510 at most",
                d->templates.most_exclusions);
        ts_advise(&device->error, "use --device cpu");
        return 0;
    }
    int64_t listed = 0;
    for (ts_region region : {TS_HALO_PAIRS, TS_HOME_PAIRS})
        if (list_rows(d) && (region == TS_HOME_PAIRS || l->n_links))
            listed += search_region(device, d, l, region, table_size);
    return listed;
}
