/* Rebuild: giving the local atoms, which are the home atoms and then the halo atoms, their slots. */
#ifndef TS_KERNELS_SLOTS_H
#define TS_KERNELS_SLOTS_H

#include "src/kernels/atomics.h"
#include "src/kernels/coordinates.h"
#include "src/kernels/images.h"

PHYSICS ts_halo_atom local_atom(const ts_domain *d, const ts_layout *l, int32_t local)
{
    if (local >= l->n_home)
        return l->halo_atoms[local - l->n_home];
    const int64_t *position = d->motion[local].position;
    const ts_halo_atom atom = {
        d->identity[local].id, {position[0], position[1], position[2]}, d->identity[local].kind, 0};
    return atom;
}

PHYSICS ts_place place_of(const ts_layout *l, const ts_halo_atom *atom)
{
    ts_place place;
    UNROLL
    for (int k = 0; k < 3; k++)
        place.x[k] = position_distance(atom->position[k], l->origin[k]);
    place.kind = atom->kind;
    return place;
}

PHYSICS void key_by_bin(const ts_domain *d, const ts_layout *l, int32_t local)
{
    const ts_halo_atom atom = local_atom(d, l, local);
    const ts_place place = place_of(l, &atom);
    const ts_zone_grid *grid = &l->grid[atom.zone];
    const int32_t along = bin_along(grid, 0, place.x[0]);
    const int32_t column = bin_along(grid, 1, place.x[1]) + grid->bins[1] * bin_along(grid, 2, place.x[2]);
    const float within = (place.x[0] - grid->corner[0]) * grid->bins_per_nm[0] - (float)along;
    const float parts = 1 << TS_SUB_BIN_BITS;
    l->keys[local] = (uint32_t)(grid->first_bin + along + grid->bins[0] * column) << TS_SUB_BIN_BITS |
                     (uint32_t)fminf(fmaxf(within * parts, 0), parts - 1);
}

PHYSICS int32_t atoms_before_bin(const ts_layout *l, int32_t bin)
{
    return count_below(l->sorted_keys, l->n_home + l->n_halo, (uint32_t)bin << TS_SUB_BIN_BITS);
}

PHYSICS const ts_zone_grid *grid_of_bin(const ts_layout *l, int32_t bin)
{
    int zone = 0;
    while (zone + 1 < l->n_zones && bin >= l->grid[zone + 1].first_bin)
        zone++;
    return &l->grid[zone];
}

PHYSICS int32_t stack_of_bin(const ts_zone_grid *grid, int32_t bin)
{
    return grid->first_stack + (bin - grid->first_bin) / grid->stack_bins;
}

PHYSICS int32_t first_bin_of_stack(const ts_zone_grid *grid, int32_t stack)
{
    return grid->first_bin + (stack - grid->first_stack) * grid->stack_bins;
}

PHYSICS int32_t slots_an_atom(const ts_zone_grid *grid, int32_t bin)
{
    const int32_t x = (bin - grid->first_bin) % grid->bins[0], column = (bin - grid->first_bin) / grid->bins[0];
    const int32_t y = column % grid->bins[1], z = column / grid->bins[1];
    const bool is_guard = (grid->guarded[0] && (x < grid->stack_bins || x >= grid->bins[0] - grid->stack_bins)) ||
                          (grid->guarded[1] && (y == 0 || y == grid->bins[1] - 1)) ||
                          (grid->guarded[2] && (z == 0 || z == grid->bins[2] - 1));
    return is_guard ? TS_CLUSTER : 1;
}

PHYSICS void count_stack_slots(const ts_domain *d, const ts_layout *l, int32_t stack)
{
    (void)d;
    int zone = 0;
    while (zone + 1 < l->n_zones && stack >= l->grid[zone + 1].first_stack)
        zone++;
    const int32_t first = first_bin_of_stack(&l->grid[zone], stack);
    const int32_t atoms = atoms_before_bin(l, first + l->grid[zone].stack_bins) - atoms_before_bin(l, first);
    l->offsets[stack] = (atoms * slots_an_atom(&l->grid[zone], first) + TS_CLUSTER - 1) / TS_CLUSTER * TS_CLUSTER;
}

/* For n_bins + 1 items. Also leaves each zone's first slot, and the number of slots, in `borders`. */
PHYSICS void find_bin_starts(const ts_domain *d, const ts_layout *l, int32_t bin)
{
    (void)d;
    const ts_zone_grid *grid = grid_of_bin(l, bin);
    const int32_t stack = stack_of_bin(grid, bin);
    l->bin_start[bin] =
        l->offsets[stack] +
        slots_an_atom(grid, bin) * (atoms_before_bin(l, bin) - atoms_before_bin(l, first_bin_of_stack(grid, stack)));
    if (bin <= l->n_zones)
        l->borders[bin] = l->offsets[bin < l->n_zones ? l->grid[bin].first_stack : l->n_stacks];
}

PHYSICS void set_slot(const ts_domain *d, const ts_layout *l, int32_t slot, ts_xyzq xyzq, ts_place place,
                      int32_t lj_type)
{
    const ts_force none = {{0, 0, 0, 0}};
    d->xyzq[slot] = xyzq;
    d->lj_type[slot] = lj_type;
    set_slot_force(d, slot, none);
    l->place[slot] = place;
}

/* An item is a local atom in sorted order. The last of a stack also writes the fillers, at its own position. */
PHYSICS void fill_slots(const ts_domain *d, const ts_layout *l, int32_t sorted)
{
    const int32_t local = l->order[sorted], bin = (int32_t)(l->sorted_keys[sorted] >> TS_SUB_BIN_BITS);
    const ts_halo_atom atom = local_atom(d, l, local);
    const ts_atom_kind *kind = &d->templates.atoms[atom.kind];
    const ts_zone_grid *grid = &l->grid[atom.zone];
    const int32_t stride = slots_an_atom(grid, bin),
                  slot = l->bin_start[bin] + stride * (sorted - atoms_before_bin(l, bin));
    ts_xyzq xyzq = xyzq_at(atom.position, kind->charge);
    ts_place place = place_of(l, &atom);
    set_slot(d, l, slot, xyzq, place, kind->lj_type);
    l->slot_id[slot] = atom.id;
    if (l->id_mask)
        l->id_next[slot] = exchange_shared(&l->id_head[atom.id & l->id_mask], slot);
    if (local < l->n_home) {
        d->slot_of[local] = slot;
        d->searched_at[local] = d->pruned_at[local] = xyzq;
    } else {
        d->halo_slot[local - l->n_home] = slot;
    }

    const uint32_t next_stack = (uint32_t)first_bin_of_stack(grid, stack_of_bin(grid, bin) + 1) << TS_SUB_BIN_BITS;
    if (stride == 1 && sorted + 1 < l->n_home + l->n_halo && l->sorted_keys[sorted + 1] < next_stack)
        return;
    xyzq.charge = 0;
    place.kind = TS_FILLER;
    for (int32_t filler = slot + 1; filler % TS_CLUSTER; filler++)
        set_slot(d, l, filler, xyzq, place, TS_FILLER);
}

#endif
