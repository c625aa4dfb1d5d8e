/* Masked entries come straight from the topology. They are then flagged, so that the sweep over nearby columns of the
 * grid skips them. */
#include "src/cpu/cluster_search.h"

#include "src/kernels/images.h"

#include <string.h>

typedef struct {
    const ts_search *search;
    ts_region region;
    int32_t first_slot;
    int zone;
    ts_search_scratch *scratch;
    ts_list_chunk *chunk;
    int32_t n_masked;
    ts_sweep sweep;
} cluster_search;

ts_bounds ts_bounds_of_slots(const ts_layout *layout, int32_t first, int32_t end)
{
    ts_bounds bounds = {{TS_FAR_NM, TS_FAR_NM, TS_FAR_NM}, {-TS_FAR_NM, -TS_FAR_NM, -TS_FAR_NM}};
    for (int32_t slot = first; slot < end; slot++) {
        const ts_place *place = &layout->place[slot];
        for (int d = 0; d < 3 && place->kind >= 0; d++) {
            bounds.low[d] = place->x[d] < bounds.low[d] ? place->x[d] : bounds.low[d];
            bounds.high[d] = place->x[d] > bounds.high[d] ? place->x[d] : bounds.high[d];
        }
    }
    return bounds;
}

static ts_entries entries_of(const cluster_search *c)
{
    return entries_from(&c->chunk->searched, c->chunk->n_entries);
}

/* Room for `count` entries and their padding. */
static bool reserve_entries(const cluster_search *c, ts_entry_store *store, int32_t count)
{
    const size_t bytes = ((size_t)count + TS_MAX_LANES) * sizeof(ts_word);
    return bytes <= store->tags.bytes || (ts_cpu_reserve(c->search->device, &store->offsets, bytes, "the pair list") &&
                                          ts_cpu_reserve(c->search->device, &store->tags, bytes, "the pair list"));
}

/* The first slot of `zone` that this cluster lists under `shift`, or INT32_MAX for none. */
static int32_t first_listed_slot(const cluster_search *c, int zone, int shift)
{
    if (!zones_pair_up(c->zone, zone) || (zone == 0) != (c->region == TS_HOME_PAIRS))
        return INT32_MAX;
    return zone == 0 ? first_listed_home_slot(c->first_slot, shift) : 0;
}

/* Keeps an image from pairing with the cluster's atoms whose bits are set. */
static void mask_out(cluster_search *c, int32_t slot, int shift, ts_word atoms)
{
    ts_word *shifts = (ts_word *)c->scratch->masked_shifts.data + slot;
    const ts_entries entries = entries_of(c);
    const ts_word offset = (ts_word)slot * TS_SLOT_BYTES, tag = unmasked_tag(shift, c->search->domain->lj_type[slot]);
    int32_t k = c->n_masked;
    if (*shifts >> shift & 1) {
        do
            k--;
        while (entries.offset[k] != offset || (entries.tag[k] | TS_ALL_OF_CLUSTER) != tag);
    } else {
        *shifts |= (ts_word)1 << shift;
        entries.offset[k] = offset;
        entries.tag[k] = tag;
        c->n_masked++;
    }
    entries.tag[k] &= ~(atoms & TS_ALL_OF_CLUSTER);
}

static void mask_exclusions(cluster_search *c, int atom)
{
    const ts_layout *layout = c->search->layout;
    const ts_templates *templates = &c->search->domain->templates;
    const int32_t slot = c->first_slot + atom;
    const ts_atom_kind *kind = &templates->atoms[layout->place[slot].kind];
    for (int32_t e = kind[0].first_exclusion; e < kind[1].first_exclusion; e++) {
        const ts_image image = bonded_image(layout, slot, layout->slot_id[slot] + templates->exclusions[e]);
        if (image == TS_NO_IMAGE)
            continue;
        const int32_t other = image_slot(image);
        if (other >= first_listed_slot(c, zone_of_slot(layout, other), image_shift(image)))
            mask_out(c, other, image_shift(image), 1U << atom);
    }
}

static bool list_masked(cluster_search *c)
{
    const int32_t most = TS_CLUSTER * (1 + c->search->domain->templates.most_exclusions);
    if (!reserve_entries(c, &c->chunk->searched, c->chunk->n_entries + most))
        return false;
    for (int atom = 0; atom < TS_CLUSTER; atom++) {
        const int32_t slot = c->first_slot + atom;
        if (c->search->layout->place[slot].kind < 0)
            continue;
        if (c->region == TS_HOME_PAIRS)
            mask_out(c, slot, TS_NO_SHIFT, UINT32_MAX << atom);
        mask_exclusions(c, atom);
    }
    return true;
}

static bool sweep_slots(cluster_search *c, int32_t first, int32_t end)
{
    if (!reserve_entries(c, &c->chunk->searched, c->chunk->n_entries + c->sweep.n_leading + end - first) ||
        !reserve_entries(c, &c->scratch->plain, c->sweep.n_plain + end - first))
        return false;
    c->sweep.leading = entries_of(c);
    c->sweep.plain = entries_from(&c->scratch->plain, 0);
    c->search->device->simd->sweep(&c->search->slots, first, end, &c->sweep);
    return true;
}

/* The squared distance along `axis` from the bounds to a bin. The outermost bins have no outer edge. */
static float gap2_to_bin(const ts_zone_grid *grid, int axis, int32_t bin, const ts_bounds *bounds, float bin_nm)
{
    const float low = grid->corner[axis] + (float)bin * bin_nm;
    const float before = bin > 0 ? low - bounds->high[axis] : 0;
    const float after = bin < grid->bins[axis] - 1 ? bounds->low[axis] - (low + bin_nm) : 0;
    const float gap = before > after ? before : after;
    return gap > 0 ? gap * gap : 0;
}

static bool sweep_columns(cluster_search *c, const ts_zone_grid *grid, const ts_bounds *bounds, int32_t first_listed)
{
    const ts_layout *layout = c->search->layout;
    const float radius = layout->search_radius_nm, y_nm = 1 / grid->bins_per_nm[1], z_nm = 1 / grid->bins_per_nm[2];
    const int32_t first_y = bin_along(grid, 1, bounds->low[1] - radius),
                  last_y = bin_along(grid, 1, bounds->high[1] + radius);
    const int32_t first_z = bin_along(grid, 2, bounds->low[2] - radius),
                  last_z = bin_along(grid, 2, bounds->high[2] + radius);
    for (int32_t z = first_z; z <= last_z; z++) {
        const float left2 = radius * radius - gap2_to_bin(grid, 2, z, bounds, z_nm);
        for (int32_t y = first_y; y <= last_y; y++) {
            const int64_t column = first_bin_of_column(grid, y, z);
            const float reach2 = left2 - gap2_to_bin(grid, 1, y, bounds, y_nm);
            if (reach2 < 0 || first_slot_from(layout, column + grid->bins[0]) <= first_listed)
                continue;
            const float reach = sqrtf(reach2);
            const int32_t first = first_slot_from(layout, column + bin_along(grid, 0, bounds->low[0] - reach));
            const int32_t end = first_slot_from(layout, column + bin_along(grid, 0, bounds->high[0] + reach) + 1);
            if (end > first_listed && !sweep_slots(c, first > first_listed ? first : first_listed, end))
                return false;
        }
    }
    return true;
}

static bool are_within(const ts_bounds *a, const ts_bounds *b, float distance)
{
    for (int d = 0; d < 3; d++)
        if (a->low[d] - b->high[d] > distance || b->low[d] - a->high[d] > distance)
            return false;
    return true;
}

/* Rather than shift every candidate, this moves the cluster the opposite way. */
static bool sweep_zone(cluster_search *c, int zone, const ts_bounds *own)
{
    const ts_search *search = c->search;
    for (int s = 0; s < search->n_shifts; s++) {
        const int32_t first_listed = first_listed_slot(c, zone, search->shift[s]);
        if (first_listed == INT32_MAX)
            continue;
        ts_bounds moved;
        for (int d = 0; d < 3; d++) {
            moved.low[d] = own->low[d] - search->shift_nm[s][d];
            moved.high[d] = own->high[d] - search->shift_nm[s][d];
        }
        if (!are_within(&moved, &search->zone_bounds[zone], search->layout->search_radius_nm))
            continue;
        c->sweep.shift = search->shift[s];
        for (int atom = 0; atom < TS_CLUSTER; atom++) {
            const ts_place *place = &search->layout->place[c->first_slot + atom];
            for (int d = 0; d < 3; d++)
                c->sweep.x[atom][d] = place->kind < 0 ? -TS_FAR_NM : place->x[d] - search->shift_nm[s][d];
        }
        if (!sweep_columns(c, &search->layout->grid[zone], &moved, first_listed))
            return false;
    }
    return true;
}

static bool list_unmasked(cluster_search *c)
{
    const ts_layout *layout = c->search->layout;
    const ts_bounds own = ts_bounds_of_slots(layout, c->first_slot, c->first_slot + TS_CLUSTER);
    c->sweep.radius2 = layout->search_radius_nm * layout->search_radius_nm;
    c->sweep.masked_shifts = c->scratch->masked_shifts.data;
    c->sweep.n_leading = c->n_masked;
    for (int zone = 0; zone < layout->n_zones; zone++)
        if (first_listed_slot(c, zone, TS_NO_SHIFT) != INT32_MAX && !sweep_zone(c, zone, &own))
            return false;
    return true;
}

static void unflag_masked(const cluster_search *c)
{
    ts_word *masked_shifts = c->scratch->masked_shifts.data;
    for (int32_t k = 0; k < c->n_masked; k++)
        masked_shifts[entries_of(c).offset[k] / TS_SLOT_BYTES] = 0;
}

static ts_cluster_rows order_rows(const int32_t lj_type[TS_CLUSTER])
{
    ts_cluster_rows rows = {{0}, 0, 0};
    for (int atom = 0; atom < TS_CLUSTER; atom++) {
        int row = 0;
        for (int other = 0; other < TS_CLUSTER; other++)
            row += lj_type[other] > lj_type[atom] || (lj_type[other] == lj_type[atom] && other < atom);
        rows.atom[row] = (uint8_t)atom;
        rows.n_with_lj += lj_type[atom] > 0;
        rows.n_atoms += lj_type[atom] != TS_FILLER;
    }
    memset(rows.atom + rows.n_atoms, rows.atom[0], TS_CLUSTER - rows.n_atoms);
    return rows;
}

static bool append_to_chunk(const cluster_search *c)
{
    ts_list_chunk *chunk = c->chunk;
    const ts_entry_runs ends = {chunk->n_entries, c->sweep.n_leading, c->sweep.n_leading + c->sweep.n_plain};
    if (ends.end == 0)
        return true;
    if (!reserve_entries(c, &chunk->searched, chunk->n_entries + ends.end) ||
        !reserve_entries(c, &chunk->pruned, chunk->n_entries + ends.end))
        return false;
    const ts_entries entries = entries_of(c);
    if (c->sweep.n_plain) {
        memcpy(entries.offset + ends.lj_end, c->sweep.plain.offset, (size_t)c->sweep.n_plain * sizeof *entries.offset);
        memcpy(entries.tag + ends.lj_end, c->sweep.plain.tag, (size_t)c->sweep.n_plain * sizeof *entries.tag);
    }
    chunk->clusters[chunk->n_clusters++] =
        (ts_cluster_list){.first_slot = c->first_slot,
                          .n_masked = c->n_masked,
                          .searched = ends,
                          .rows = order_rows(&c->search->domain->lj_type[c->first_slot])};
    chunk->n_unmasked += ends.end - c->n_masked;
    chunk->n_entries += pad_entries(entries, ends.end, c->first_slot);
    return true;
}

bool ts_search_cluster(const ts_search *search, ts_region region, int32_t first_slot, ts_search_scratch *scratch,
                       ts_list_chunk *chunk)
{
    cluster_search c = {.search = search,
                        .region = region,
                        .first_slot = first_slot,
                        .zone = zone_of_slot(search->layout, first_slot),
                        .scratch = scratch,
                        .chunk = chunk};
    const bool listed = list_masked(&c) && list_unmasked(&c);
    unflag_masked(&c);
    return listed && append_to_chunk(&c);
}
