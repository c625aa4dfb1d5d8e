/* The pair search. A block is one warp, and fills one row. */
#include "gpu/pair_list.cuh"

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

/* The images that some atom of the cluster skips, hashed in shared memory. */
typedef struct {
    ts_image *image;
    unsigned *mask;
    unsigned size; /* a power of two, larger than the most entries possible */
} skip_table;

typedef struct {
    bool lists_home, lists_halo;
    int32_t first_slot;
    int zone;
    float origin[3], low[3], high[3];
    cluster_probe probe;
    skip_table skipped;
    ts_image *row;
    int row_length, with_lj, plain;
} row_search;

PHYSICS unsigned first_probe(const skip_table &table, ts_image image)
{
    return (image * 0x9E3779B1U >> 16) & (table.size - 1);
}

static __device__ void skip(const skip_table &table, ts_image image, unsigned mask)
{
    for (unsigned i = first_probe(table, image);; i = (i + 1) & (table.size - 1)) {
        const ts_image found = atomicCAS(&table.image[i], TS_NO_IMAGE, image);
        if (found == TS_NO_IMAGE || found == image) {
            atomicOr(&table.mask[i], mask);
            return;
        }
    }
}

PHYSICS bool is_skipped(const skip_table &table, ts_image image)
{
    unsigned i = first_probe(table, image);
    while (table.image[i] != TS_NO_IMAGE && table.image[i] != image)
        i = (i + 1) & (table.size - 1);
    return table.image[i] == image;
}

PHYSICS bool lists_zone(const row_search &s, int other)
{
    return zones_pair_up(s.zone, other) && (other == 0 ? s.lists_home : s.lists_halo);
}

PHYSICS int32_t first_listed_slot(const row_search &s, int zone, int shift)
{
    return zone == 0 ? first_listed_home_slot(s.first_slot, shift) : 0;
}

/* The lanes divide each atom's exclusions among them. */
PHYSICS void find_skipped(const ts_domain &d, const ts_layout &l, const row_search &s, int32_t kind)
{
    const int lane = threadIdx.x, atom = lane % TS_CLUSTER;
    for (unsigned i = lane; i < s.skipped.size; i += WARP) {
        s.skipped.image[i] = TS_NO_IMAGE;
        s.skipped.mask[i] = 0;
    }
    __syncwarp();
    if (kind != TS_FILLER) {
        const int32_t slot = s.first_slot + atom, end = d.templates.atoms[kind + 1].first_exclusion;
        const int64_t id = l.slot_id[slot];
        if (lists_zone(s, 0) && lane < TS_CLUSTER)
            skip(s.skipped, make_image(slot, TS_NO_SHIFT), 0xFFU << atom);
        for (int32_t e = d.templates.atoms[kind].first_exclusion + lane / TS_CLUSTER; e < end; e += WARP / TS_CLUSTER) {
            const ts_image image = bonded_image(&l, slot, id + d.templates.exclusions[e]);
            const int zone = image == TS_NO_IMAGE ? -1 : zone_of_slot(&l, image_slot(image));
            if (zone >= 0 && lists_zone(s, zone) && image_slot(image) >= first_listed_slot(s, zone, image_shift(image)))
                skip(s.skipped, image, 1U << atom);
        }
    }
    __syncwarp();
}

PHYSICS void list_skipped(row_search &s, uint8_t *masks, int mask_row_length)
{
    for (unsigned i = threadIdx.x; i < s.skipped.size; i += WARP) {
        const ts_image image = s.skipped.image[i];
        const unsigned vote = __ballot_sync(ALL_LANES, image != TS_NO_IMAGE);
        const int place = s.with_lj + lanes_before(vote);
        if (image != TS_NO_IMAGE && place < min(mask_row_length, s.row_length)) {
            s.row[place] = image;
            masks[place] = (uint8_t)s.skipped.mask[i];
        }
        s.with_lj += __popc(vote);
    }
}

/* How far the interval from low to high is from bin `index` along an axis. */
PHYSICS float gap_to_bin(const ts_zone_grid &grid, int axis, int index, float low, float high)
{
    const float width = 1 / grid.bins_per_nm[axis], start = grid.corner[axis] + index * width;
    const float before = start - (index == 0 ? grid.overhang_nm[axis] : 0) - high;
    const float after = low - start - width - (index == grid.bins[axis] - 1 ? grid.overhang_nm[axis] : 0);
    return fmaxf(0, fmaxf(before, after));
}

PHYSICS void test_slot(const ts_layout &l, row_search &s, int shift, const float offset[3], int32_t slot, bool exists)
{
    const ts_place place = load_read_only(element(l.place, slot));
    const ts_image image = make_image(slot, shift);
    const float distance2 =
        least_of(distances2_to_halves(s.probe, place.x[0] + offset[0], place.x[1] + offset[1], place.x[2] + offset[2]));
    const bool listed = distance2 < l.search_radius_nm * l.search_radius_nm && exists && place.kind != TS_FILLER &&
                        !is_skipped(s.skipped, image);
    const unsigned with_lj = __ballot_sync(ALL_LANES, listed && !place.is_plain),
                   plain = __ballot_sync(ALL_LANES, listed && place.is_plain);
    const int rank = place.is_plain ? s.plain + lanes_before(plain) : s.with_lj + lanes_before(with_lj);
    if (listed && rank < s.row_length)
        *element(s.row, place.is_plain ? s.row_length - 1 - rank : rank) = image;
    s.with_lj += __popc(with_lj);
    s.plain += __popc(plain);
}

/* Each lane supplies a range, counted in runs of RUN slots; the warp tests all of them as one sequence. */
template <int RUN>
PHYSICS void test_ranges(const ts_layout &l, row_search &s, int shift, const float offset[3], int32_t first,
                         int32_t count)
{
    const int lane = threadIdx.x;
    int32_t end = count;
#pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        const int32_t earlier = __shfl_up_sync(ALL_LANES, end, distance);
        end += lane >= distance ? earlier : 0;
    }
    const int32_t total = __shfl_sync(ALL_LANES, end, WARP - 1), to_run = first - (end - count);
    for (int32_t base = 0; base < total; base += WARP) {
        const int32_t item = min(base + lane, total - 1);
        int range = 0;
#pragma unroll
        for (int step = WARP / 2; step; step /= 2)
            range += __shfl_sync(ALL_LANES, end, range + step - 1) <= item ? step : 0;
        const int32_t start = RUN * (item + __shfl_sync(ALL_LANES, to_run, range));
        if (RUN == 1) {
            test_slot(l, s, shift, offset, start, base + lane < total);
        } else {
#pragma unroll 1
            for (int done = 0; done < min(total - base, WARP); done += WARP / RUN) {
                const int run = done + lane / RUN;
                const int32_t next = __shfl_sync(ALL_LANES, start, run + WARP / RUN) + lane % RUN;
                asm volatile("prefetch.global.L1 [%0];" ::"l"(element(l.place, next)));
                test_slot(l, s, shift, offset, __shfl_sync(ALL_LANES, start, run) + lane % RUN, base + run < total);
            }
        }
    }
}

PHYSICS void search_columns(const ts_layout &l, row_search &s, int zone, int shift)
{
    const ts_zone_grid &grid = l.grid[zone];
    const float radius = l.search_radius_nm;
    float low[3], high[3], offset[3];
#pragma unroll
    for (int k = 0; k < 3; k++) {
        const float moved = shift_nm(&l, shift, k);
        low[k] = s.low[k] - moved;
        high[k] = s.high[k] - moved;
        offset[k] = moved - s.origin[k];
    }
    const int y0 = bin_along(&grid, 1, low[1] - radius), ny = bin_along(&grid, 1, high[1] + radius) - y0 + 1;
    const int z0 = bin_along(&grid, 2, low[2] - radius), nz = bin_along(&grid, 2, high[2] + radius) - z0 + 1;
    /* Counted from the last, since the first half of the columns often has nothing to list. */
    for (int column = ny * nz - WARP + (int)threadIdx.x; column - (int)threadIdx.x > -WARP; column -= WARP) {
        const int y = y0 + column % ny, z = z0 + column / ny;
        const float dy = gap_to_bin(grid, 1, y, low[1], high[1]), dz = gap_to_bin(grid, 2, z, low[2], high[2]);
        const float reach2 = radius * radius - dy * dy - dz * dz;
        int32_t first = 0, count = 0;
        if (column >= 0 && reach2 > 0) {
            const int64_t start = first_bin_of_column(&grid, y, z);
            first = max(first_slot_from(&l, start + bin_along(&grid, 0, low[0] - sqrtf(reach2))),
                        first_listed_slot(s, zone, shift));
            count = max(0, first_slot_from(&l, start + bin_along(&grid, 0, high[0] + sqrtf(reach2)) + 1) - first);
        }
        if (l.puts_plain_last)
            test_ranges<TS_CLUSTER>(l, s, shift, offset, first / TS_CLUSTER,
                                    count ? (first % TS_CLUSTER + count - 1) / TS_CLUSTER + 1 : 0);
        else
            test_ranges<1>(l, s, shift, offset, first, count);
    }
}

PHYSICS bool reaches_grid(const ts_layout &l, const row_search &s, int zone, int shift)
{
    const ts_zone_grid &grid = l.grid[zone];
    bool reaches = shift < TS_SHIFTS && shift_is_used(&l, shift) && first_listed_slot(s, zone, shift) != INT32_MAX;
#pragma unroll
    for (int k = 0; k < 3; k++) {
        const float start = grid.corner[k] + shift_nm(&l, shift, k), reach = l.search_radius_nm + grid.overhang_nm[k];
        reaches = reaches && s.high[k] + reach > start && s.low[k] - reach < start + grid.bins[k] / grid.bins_per_nm[k];
    }
    return reaches;
}

PHYSICS void bound_cluster(row_search &s, const ts_place &place)
{
#pragma unroll
    for (int k = 0; k < 3; k++) {
        s.origin[k] = __shfl_sync(ALL_LANES, place.x[k], 0);
        s.low[k] = s.high[k] = place.x[k];
#pragma unroll
        for (int distance = 1; distance < TS_CLUSTER; distance *= 2) {
            s.low[k] = fminf(s.low[k], __shfl_xor_sync(ALL_LANES, s.low[k], distance));
            s.high[k] = fmaxf(s.high[k], __shfl_xor_sync(ALL_LANES, s.high[k], distance));
        }
    }
    s.probe = make_probe(place.x[0] - s.origin[0], place.x[1] - s.origin[1], place.x[2] - s.origin[2]);
}

/* A bit for each shift under which the cluster may have images of the zone. */
PHYSICS unsigned shifts_into(const ts_layout &l, const row_search &s, int zone)
{
    const bool is_listed = lists_zone(s, zone) && l.zone_start[zone] < l.zone_start[zone + 1];
    return is_listed ? __ballot_sync(ALL_LANES, reaches_grid(l, s, zone, threadIdx.x)) : 0;
}

PHYSICS bool reaches_halo(const ts_layout &l, const row_search &s)
{
    unsigned shifts = 0;
    for (int zone = 1; zone < l.n_zones; zone++)
        shifts |= shifts_into(l, s, zone);
    return shifts;
}

/* The last home rows are the layers of bins under the halo along z. If all of them join, the home list ends before
 * them, and none is launched empty. */
PHYSICS bool is_in_last_layers(const ts_layout &l, const row_search &s)
{
    const int above = TS_ZONES / 2;
    return s.zone == 0 && l.zone_start[above] < l.zone_start[above + 1] &&
           bin_along(&l.grid[0], 2, s.high[2]) >=
               bin_along(&l.grid[0], 2, l.grid[above].corner[2] - l.search_radius_nm);
}

PHYSICS row_counts fill_row(const ts_domain &d, const ts_layout &l, const pair_list &list, row_search &s, int32_t kind)
{
    s.with_lj = s.plain = 0;
    find_skipped(d, l, s, kind);
    list_skipped(s, list.searched_masks + (size_t)blockIdx.x * list.mask_row_length, list.mask_row_length);
    const int masked = s.with_lj;
    for (int zone = 0; zone < l.n_zones; zone++)
        for (unsigned shifts = shifts_into(l, s, zone); shifts; shifts &= shifts - 1)
            search_columns(l, s, zone, __ffs(shifts) - 1);
    __syncwarp();
    return {masked, s.with_lj, s.with_lj + s.plain, s.with_lj + s.plain};
}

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
