/* The pair search: lists chunks of clusters, then divides them among the workers by size. */
#include "src/cpu/cluster_search.h"
#include "src/cpu/slot_sums.h"
#include "src/kernels/images.h"

#include <string.h>

/* Chunks are shortened until each worker has this many, so that the load can be balanced. */
enum { LEAST_CHUNKS = 32 };

/* Slots in whole vectors, with one more for loads that start at the last slot. */
static size_t padded_slots(const ts_layout *layout)
{
    return round_up((size_t)layout->zone_start[layout->n_zones], TS_MAX_LANES) + TS_MAX_LANES;
}

static bool split_coordinates(ts_search *search)
{
    ts_device *device = search->device;
    const ts_layout *layout = search->layout;
    const size_t stride = padded_slots(layout);
    if (!ts_cpu_reserve(device, &device->search_slots, 4 * stride * sizeof(ts_real), "the pair search"))
        return false;
    ts_real *x = device->search_slots.data;
    ts_signed_word *lj_type = (ts_signed_word *)(x + 3 * stride);
#pragma omp parallel for schedule(static) num_threads(device->n_workers)
    for (int32_t slot = 0; slot < layout->zone_start[layout->n_zones]; slot++) {
        const ts_place *place = &layout->place[slot];
        for (int d = 0; d < 3; d++)
            x[d * stride + slot] = place->kind < 0 ? TS_FAR_NM : place->x[d];
        lj_type[slot] = search->domain->lj_type[slot];
    }
    search->slots = (ts_search_slots){{x, x + stride, x + 2 * stride}, lj_type};
    return true;
}

static ts_bounds bounds_of_zone(const ts_device *device, const ts_layout *layout, int zone)
{
    const int32_t first = layout->zone_start[zone], n = layout->zone_start[zone + 1] - first;
    ts_bounds bounds = ts_bounds_of_slots(layout, 0, 0), part[device->n_workers];
    FOR_EACH_WORKER (w) {
        const ts_span range = range_of_worker(device, w, n);
        part[w] = ts_bounds_of_slots(layout, first + range.first, first + range.end);
    }
    for (int w = 0; w < device->n_workers; w++)
        for (int d = 0; d < 3; d++) {
            bounds.low[d] = fminf(bounds.low[d], part[w].low[d]);
            bounds.high[d] = fmaxf(bounds.high[d], part[w].high[d]);
        }
    return bounds;
}

static bool prepare(ts_search *search)
{
    ts_device *device = search->device;
    const ts_layout *layout = search->layout;
    for (int zone = 0; zone < layout->n_zones; zone++)
        search->zone_bounds[zone] = bounds_of_zone(device, layout, zone);
    for (int shift = 0; shift < TS_SHIFTS; shift++) {
        if (!shift_is_used(layout, shift))
            continue;
        for (int d = 0; d < 3; d++)
            search->shift_nm[search->n_shifts][d] = shift_nm(layout, shift, d);
        search->shift[search->n_shifts++] = shift;
    }
    return !has_failed(device) && split_coordinates(search);
}

/* The end of the slots whose clusters may have a list in `region`. */
static int32_t end_of_listing_slots(const ts_layout *layout, ts_region region)
{
    if (region == TS_HOME_PAIRS)
        return layout->zone_start[1];
    /* A zone of the upper half shares a bit with every later one. */
    return layout->n_zones > 1 ? layout->zone_start[TS_ZONES / 2] : 0;
}

/* A worker searches roughly the chunks that it was given last time. So its lists lie in memory near its core, and its
 * scratch takes memory only around its own slots. */
static ts_span chunks_to_search(const ts_device *device, const ts_pair_list *list, int w, int32_t n_chunks)
{
    const int32_t *dealt = list->first_chunk.data;
    if (list->n_chunks == 0)
        return range_of_worker(device, w, n_chunks);
    return (ts_span){(int32_t)((int64_t)dealt[w] * n_chunks / list->n_chunks),
                     (int32_t)((int64_t)dealt[w + 1] * n_chunks / list->n_chunks)};
}

/* Returns the number of unmasked entries. */
static int64_t list_chunks(const ts_search *search, ts_region region, int w, ts_span range, int32_t chunk_slots)
{
    ts_device *device = search->device;
    const ts_pair_list *list = &device->pairs[region];
    const int32_t end = end_of_listing_slots(search->layout, region);
    ts_search_scratch *scratch = &device->workers[w].search;
    if (!ts_cpu_reserve_zeros(device, &scratch->masked_shifts, padded_slots(search->layout) * sizeof(ts_word),
                              "the pair search"))
        return 0;
    int64_t n_unmasked = 0;
    for (int32_t c = range.first; c < range.end; c++) {
        ts_list_chunk *chunk = (ts_list_chunk *)list->chunks.data + c;
        chunk->n_clusters = chunk->n_entries = chunk->n_unmasked = 0;
        for (int32_t slot = c * chunk_slots; slot < (c + 1) * chunk_slots && slot < end; slot += TS_CLUSTER)
            if (!ts_search_cluster(search, region, slot, scratch, chunk))
                return 0;
        ((int32_t *)list->sizes.data)[c] = chunk->n_entries;
        n_unmasked += chunk->n_unmasked;
    }
    return n_unmasked;
}

/* Gives each worker a run of chunks, with about equal numbers of entries. */
static void deal_chunks(ts_pair_list *list, int n_workers)
{
    const int32_t *sizes = list->sizes.data;
    int32_t *first_chunk = list->first_chunk.data;
    int64_t total = 0, dealt = 0;
    for (int32_t c = 0; c < list->n_chunks; c++)
        total += sizes[c];
    int32_t c = 0;
    for (int w = 0; w < n_workers; w++) {
        for (; c < list->n_chunks && dealt + sizes[c] / 2 < total * w / n_workers; c++)
            dealt += sizes[c];
        first_chunk[w] = c;
    }
    first_chunk[n_workers] = list->n_chunks;
}

static void flag_blocks(const ts_list_chunk *chunk, bool *restrict flags)
{
    const ts_word *offset = chunk->searched.offsets.data;
    for (int32_t k = 0; k < chunk->n_clusters; k++)
        flags[chunk->clusters[k].first_slot / TS_BLOCK_SLOTS] = true;
    for (int32_t e = 0; e < chunk->n_entries; e++)
        flags[offset[e] / TS_SLOT_BYTES / TS_BLOCK_SLOTS] = true;
}

static void find_reach(ts_device *device, ts_region region, int w, int32_t n_slots)
{
    const ts_pair_list *list = &device->pairs[region];
    const int32_t *first_chunk = list->first_chunk.data;
    bool *flags = ts_cpu_block_flags(device, w, n_slots);
    if (!flags)
        return;
    for (int32_t c = first_chunk[w]; c < first_chunk[w + 1]; c++)
        flag_blocks((const ts_list_chunk *)list->chunks.data + c, flags);
    ts_cpu_set_reach(device, w, n_slots, (ts_slot_work)region);
}

static int32_t slots_a_chunk(const ts_device *device, int32_t n_slots)
{
    const int32_t clusters = n_slots / TS_CLUSTER / (LEAST_CHUNKS * device->n_workers);
    return TS_CLUSTER * clamped(clusters, 1, TS_CHUNK_CLUSTERS);
}

static int64_t search_region(const ts_search *search, ts_region region)
{
    ts_device *device = search->device;
    ts_pair_list *list = &device->pairs[region];
    const int32_t end = end_of_listing_slots(search->layout, region), chunk_slots = slots_a_chunk(device, end);
    const int32_t n_chunks = (end + chunk_slots - 1) / chunk_slots;
    if (n_chunks == 0 ||
        !ts_cpu_reserve(device, &list->chunks, (size_t)n_chunks * sizeof(ts_list_chunk), "the pair list") ||
        !ts_cpu_reserve(device, &list->sizes, (size_t)n_chunks * sizeof(int32_t), "the pair list") ||
        !ts_cpu_reserve(device, &list->first_chunk, ((size_t)device->n_workers + 1) * sizeof(int32_t),
                        "the pair list")) {
        list->n_chunks = 0;
        return 0;
    }
    _Atomic int64_t n_unmasked = 0;
    FOR_EACH_WORKER (w)
        n_unmasked += list_chunks(search, region, w, chunks_to_search(device, list, w, n_chunks), chunk_slots);
    list->n_chunks = has_failed(device) ? 0 : n_chunks;
    deal_chunks(list, device->n_workers);
    FOR_EACH_WORKER (w)
        if (w > 0) /* The first worker's sums are never merged. */
            find_reach(device, region, w, search->layout->zone_start[search->layout->n_zones]);
    return n_unmasked;
}

int64_t ts_cpu_search(ts_device *device, const ts_domain *domain, const ts_layout *layout)
{
    ts_search search = {.device = device, .domain = domain, .layout = layout};
    memset(device->has_type_pairs, false, sizeof device->has_type_pairs);
    if (!prepare(&search))
        return 0;
    int64_t n_unmasked = 0;
    for (int region = 0; region < TS_REGIONS; region++)
        n_unmasked += search_region(&search, (ts_region)region);
    return n_unmasked;
}
