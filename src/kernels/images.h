/* Finding atoms among the slots, for the pair search and the bonded terms. */
#ifndef TS_KERNELS_IMAGES_H
#define TS_KERNELS_IMAGES_H

#include "src/device/layout.h"
#include "src/physics/nearest_image.h"

PHYSICS ts_image make_image(int32_t slot, int shift)
{
    return (uint32_t)slot | (uint32_t)shift << TS_SLOT_BITS;
}

PHYSICS int32_t image_slot(ts_image image)
{
    return (int32_t)(image & ((1U << TS_SLOT_BITS) - 1));
}

PHYSICS int image_shift(ts_image image)
{
    return (int)(image >> TS_SLOT_BITS);
}

PHYSICS bool shift_is_used(const ts_layout *layout, int shift)
{
    return (layout->wraps[0] || !TS_SHIFT_COUNT(shift, 0)) && (layout->wraps[1] || !TS_SHIFT_COUNT(shift, 1)) &&
           (layout->wraps[2] || !TS_SHIFT_COUNT(shift, 2));
}

PHYSICS float shift_nm(const ts_layout *layout, int shift, int k)
{
    ts_real sum = 0;
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        sum += (ts_real)TS_SHIFT_COUNT(shift, axis) * layout->cell.vector[axis][k];
    return (float)sum;
}

/* The displacement along one axis between two xyzq coordinates, in nm. */
PHYSICS ts_real xyz_distance(ts_word to, ts_word from)
{
    return (ts_real)(ts_signed_word)(to - from) * (1 / TS_XYZ_PER_NM);
}

PHYSICS ts_real squared_displacement(ts_xyzq now, ts_xyzq then)
{
    const vec3 moved =
        vec(xyz_distance(now.x[0], then.x[0]), xyz_distance(now.x[1], then.x[1]), xyz_distance(now.x[2], then.x[2]));
    return dot(moved, moved);
}

PHYSICS int zone_of_slot(const ts_layout *layout, int32_t slot)
{
    int zone = 0;
    while (slot >= layout->zone_start[zone + 1])
        zone++;
    return zone;
}

/* Whether clusters of `zone` list the atoms of `other`. */
PHYSICS bool zones_pair_up(int zone, int other)
{
    return (zone & other) == 0 && zone <= other;
}

/* Two home atoms see each other under opposite shifts, and only one may list the other. A cluster that starts at
 * `first_slot` lists under `shift` the slots from the one returned on. Within a cluster and with no shift, an atom
 * pairs with the slots after its own. The rule gives all clusters about half of their surroundings. */
PHYSICS int32_t first_listed_home_slot(int32_t first_slot, int shift)
{
    if (shift / 3 != TS_NO_SHIFT / 3)
        return shift > TS_NO_SHIFT ? 0 : INT32_MAX;
    return shift < TS_NO_SHIFT ? first_slot + TS_CLUSTER : first_slot;
}

/* The bin along `axis` that holds coordinate x, or the nearest one. */
PHYSICS int32_t bin_along(const ts_zone_grid *grid, int axis, float x)
{
    const float bin = (x - grid->corner[axis]) * grid->bins_per_nm[axis];
    const float last = (float)(grid->bins[axis] - 1);
    return (int32_t)(bin < 0 ? 0 : bin > last ? last : bin);
}

PHYSICS int64_t first_bin_of_column(const ts_zone_grid *grid, int32_t y, int32_t z)
{
    return grid->first_bin + grid->bins[0] * (y + (int64_t)grid->bins[1] * z);
}

/* How many atoms of a sparse grid lie in earlier bins. */
PHYSICS int32_t sparse_atoms_before(const ts_layout *layout, int64_t bin)
{
    int32_t low = 0, n = layout->n_bins;
    for (; n > 1; n -= n / 2)
        low += layout->sorted_bins[low + n / 2] < bin ? n / 2 : 0;
    return low + (n > 0 && layout->sorted_bins[low] < bin);
}

PHYSICS int32_t first_slot_from(const ts_layout *layout, int64_t bin)
{
    return layout->bin_start[layout->is_sparse ? sparse_atoms_before(layout, bin) : bin];
}

/* The image of atom `id` that is bonded to `slot`, which is the nearest one, or TS_NO_IMAGE if it is not here. */
PHYSICS ts_image bonded_image(const ts_layout *layout, int32_t slot, int64_t id)
{
    const ts_place from = layout->place[slot];
    for (int32_t other = layout->id_head[id & layout->id_mask]; other >= 0; other = layout->id_next[other]) {
        if (layout->slot_id[other] != id)
            continue;
        const ts_place to = layout->place[other];
        int count[3], shift = 0;
        const vec3 r =
            nearest_image(&layout->cell, vec(to.x[0] - from.x[0], to.x[1] - from.x[1], to.x[2] - from.x[2]), count);
        bool reachable = dot(r, r) < TS_WIDEST_TERM_NM * TS_WIDEST_TERM_NM;
        UNROLL
        for (int d = 2; d >= 0; d--) {
            reachable = reachable && count[d] * count[d] <= layout->wraps[d];
            shift = 3 * shift + count[d] + 1;
        }
        if (reachable)
            return make_image(other, shift);
    }
    return TS_NO_IMAGE;
}

#endif
