/* The pair search: lists chunks of clusters in any order, then deals them to the workers by size. */
#include "src/cpu/cluster_search.h"
#include "src/cpu/worker_forces.h"
#include "src/kernels/images.h"

#include <omp.h>
#include <string.h>

enum { CHUNK_SLOTS = TS_CHUNK_CLUSTERS * TS_CLUSTER };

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
        const ts_span share = share_of(device, w, n);
        part[w] = ts_bounds_of_slots(layout, first + share.first, first + share.end);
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
    for (int w = 0; w < device->n_workers; w++)
        ts_cpu_reserve_zeros(device, &device->workers[w].search.masked_shifts, padded_slots(layout) * sizeof(ts_word),
                             "the pair search");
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

static void list_chunks(const ts_search *search, ts_region region, ts_pair_list *list)
{
    ts_device *device = search->device;
    const int32_t end = end_of_listing_slots(search->layout, region), n_chunks = (end + CHUNK_SLOTS - 1) / CHUNK_SLOTS;
    if (!ts_cpu_reserve(device, &list->chunks, (size_t)n_chunks * sizeof(ts_list_chunk), "the pair list"))
        return;
    list->n_chunks = n_chunks;
#pragma omp parallel for schedule(dynamic) num_threads(device->n_workers)
    for (int32_t c = 0; c < n_chunks; c++) {
        ts_search_scratch *scratch = &device->workers[omp_get_thread_num()].search;
        ts_list_chunk *chunk = (ts_list_chunk *)list->chunks.data + c;
        chunk->n_clusters = chunk->n_entries = chunk->n_unmasked = 0;
        for (int32_t slot = c * CHUNK_SLOTS; slot < (c + 1) * CHUNK_SLOTS && slot < end; slot += TS_CLUSTER)
            if (!ts_search_cluster(search, region, slot, scratch, chunk))
                break;
    }
}

/* Gives each worker a run of chunks, with about equal numbers of entries. */
static void deal_chunks(ts_pair_list *list, int n_workers)
{
    const ts_list_chunk *chunks = list->chunks.data;
    int32_t *first_chunk = list->first_chunk.data;
    int64_t total = 0, dealt = 0;
    for (int32_t c = 0; c < list->n_chunks; c++)
        total += chunks[c].n_entries;
    int32_t c = 0;
    for (int w = 0; w < n_workers; w++) {
        for (; c < list->n_chunks && dealt + chunks[c].n_entries / 2 < total * w / n_workers; c++)
            dealt += chunks[c].n_entries;
        first_chunk[w] = c;
    }
    first_chunk[n_workers] = list->n_chunks;
}

static void flag_reach(const ts_list_chunk *chunk, bool *restrict reach)
{
    const ts_word *offset = chunk->searched.offsets.data;
    for (int32_t k = 0; k < chunk->n_clusters; k++)
        reach[chunk->clusters[k].first_slot / TS_FORCE_BLOCK] = true;
    for (int32_t e = 0; e < chunk->n_entries; e++)
        reach[offset[e] / TS_SLOT_BYTES / TS_FORCE_BLOCK] = true;
}

static void share_out(ts_device *device, ts_pair_list *list)
{
    const size_t n_workers = (size_t)device->n_workers, n_blocks = (size_t)list->n_blocks;
    if (!ts_cpu_reserve(device, &list->first_chunk, (n_workers + 1) * sizeof(int32_t), "the pair list") ||
        !ts_cpu_reserve(device, &list->reach, n_workers * n_blocks * sizeof(bool), "the pair list"))
        return;
    deal_chunks(list, device->n_workers);
    const int32_t *first_chunk = list->first_chunk.data;
    FOR_EACH_WORKER (w) {
        bool *reach = (bool *)list->reach.data + w * n_blocks;
        memset(reach, 0, n_blocks * sizeof *reach);
        /* The first worker's forces are never merged. */
        for (int32_t c = first_chunk[w]; w > 0 && c < first_chunk[w + 1]; c++)
            flag_reach((const ts_list_chunk *)list->chunks.data + c, reach);
    }
}

static int64_t count_unmasked(const ts_pair_list *list)
{
    const ts_list_chunk *chunks = list->chunks.data;
    int64_t count = 0;
    for (int32_t c = 0; c < list->n_chunks; c++)
        count += chunks[c].n_unmasked;
    return count;
}

int64_t ts_cpu_search(ts_device *device, const ts_domain *domain, const ts_layout *layout)
{
    ts_search search = {.device = device, .domain = domain, .layout = layout};
    memset(device->has_type_pairs, false, sizeof device->has_type_pairs);
    if (!prepare(&search))
        return 0;
    int64_t n_unmasked = 0;
    for (int region = 0; region < TS_REGIONS; region++) {
        ts_pair_list *list = &device->pairs[region];
        list_chunks(&search, (ts_region)region, list);
        list->n_blocks = force_blocks(layout->zone_start[layout->n_zones]);
        share_out(device, list);
        n_unmasked += count_unmasked(list);
    }
    return n_unmasked;
}
