/* How a warp finds the images of one row. */
#ifndef TS_GPU_ROW_SEARCH_CUH
#define TS_GPU_ROW_SEARCH_CUH

#include "gpu/pair_list.cuh"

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

#endif
