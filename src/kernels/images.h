/* Finding atoms among the slots, for the pair search and the bonded terms. */
#ifndef TS_KERNELS_IMAGES_H
#define TS_KERNELS_IMAGES_H

#include "src/engine/layout.h"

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

/* How many box vectors along `axis` a shift adds. */
PHYSICS int shift_count(int shift, int axis)
{
    return (axis == 0 ? shift : axis == 1 ? shift / 3 : shift / 9) % 3 - 1;
}

PHYSICS bool shift_is_used(const ts_layout *layout, int shift)
{
    return (layout->wraps[0] || !shift_count(shift, 0)) && (layout->wraps[1] || !shift_count(shift, 1)) &&
           (layout->wraps[2] || !shift_count(shift, 2));
}

PHYSICS float shift_nm(const ts_layout *layout, int shift, int axis)
{
    return (float)shift_count(shift, 0) * layout->box[0][axis] + (float)shift_count(shift, 1) * layout->box[1][axis] +
           (float)shift_count(shift, 2) * layout->box[2][axis];
}

/* The displacement along one axis between two site coordinates. */
PHYSICS ts_real site_distance(uint32_t to, uint32_t from)
{
    return (ts_real)(int32_t)(to - from) * (1 / TS_SITES_PER_NM);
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

/* The image of atom `id` that is bonded to `slot`, which is the nearest one, or TS_NO_IMAGE if it is not here. */
PHYSICS ts_image bonded_image(const ts_layout *layout, int32_t slot, int64_t id)
{
    const ts_place from = layout->place[slot];
    for (int32_t other = layout->id_head[id & layout->id_mask]; other >= 0; other = layout->id_next[other]) {
        if (layout->slot_id[other] != id)
            continue;
        const ts_place to = layout->place[other];
        int shift = 0;
        bool reachable = true;
        UNROLL
        for (int d = 2; d >= 0; d--) {
            const float *row = layout->reciprocal[d];
            const float s =
                row[0] * (to.x[0] - from.x[0]) + row[1] * (to.x[1] - from.x[1]) + row[2] * (to.x[2] - from.x[2]);
            const int count = (s < -0.5F) - (s >= 0.5F);
            reachable = reachable && (count == 0 || layout->wraps[d]);
            shift = 3 * shift + count + 1;
        }
        if (reachable)
            return make_image(other, shift);
    }
    return TS_NO_IMAGE;
}

#endif
