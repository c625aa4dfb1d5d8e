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
    place.is_plain = false;
    return place;
}

/* The atom's bin, and below it TS_SUB_BIN_BITS for its place along x within the bin. */
PHYSICS int64_t bin_key(const ts_domain *d, const ts_layout *l, int32_t local)
{
    const ts_halo_atom atom = local_atom(d, l, local);
    const ts_place place = place_of(l, &atom);
    const ts_zone_grid *grid = &l->grid[atom.zone];
    const int32_t along = bin_along(grid, 0, place.x[0]);
    const int64_t column = first_bin_of_column(grid, bin_along(grid, 1, place.x[1]), bin_along(grid, 2, place.x[2]));
    const float within = (place.x[0] - grid->corner[0]) * grid->bins_per_nm[0] - (float)along;
    const float parts = 1 << TS_SUB_BIN_BITS;
    return (column + along) << TS_SUB_BIN_BITS | (int32_t)fminf(fmaxf(within * parts, 0), parts - 1);
}

PHYSICS void key_by_bin(const ts_domain *d, const ts_layout *l, int32_t local)
{
    l->keys[local] = (uint32_t)bin_key(d, l, local) & (l->is_sparse ? (1U << TS_LOW_KEY_BITS) - 1 : UINT32_MAX);
}

/* Between a sparse grid's two sorts. */
PHYSICS void key_by_high_bits(const ts_domain *d, const ts_layout *l, int32_t sorted)
{
    l->low_order[sorted] = l->order[sorted];
    l->keys[sorted] = (uint32_t)(bin_key(d, l, l->order[sorted]) >> TS_LOW_KEY_BITS);
}

/* After the second. */
PHYSICS void list_sorted_bins(const ts_domain *d, const ts_layout *l, int32_t sorted)
{
    l->order[sorted] = l->low_order[l->order[sorted]];
    l->sorted_bins[sorted] = bin_key(d, l, l->order[sorted]) >> TS_SUB_BIN_BITS;
}

PHYSICS int64_t bin_of_atom(const ts_layout *l, int32_t sorted)
{
    return l->is_sparse ? l->sorted_bins[sorted] : l->sorted_keys[sorted] >> TS_SUB_BIN_BITS;
}

PHYSICS int32_t atoms_before_bin(const ts_layout *l, int64_t bin)
{
    return l->is_sparse ? sparse_atoms_before(l, bin)
                        : count_below(l->sorted_keys, l->n_home + l->n_halo, (uint32_t)bin << TS_SUB_BIN_BITS);
}

PHYSICS const ts_zone_grid *grid_of_bin(const ts_layout *l, int64_t bin)
{
    int zone = 0;
    while (zone + 1 < l->n_zones && bin >= l->grid[zone + 1].first_bin)
        zone++;
    return &l->grid[zone];
}

/* These two are for grids that are not sparse. */
PHYSICS int32_t stack_of_bin(const ts_zone_grid *grid, int64_t bin)
{
    return grid->first_stack + (int32_t)(bin - grid->first_bin) / grid->stack_bins;
}

PHYSICS int64_t first_bin_of_stack(const ts_zone_grid *grid, int32_t stack)
{
    return grid->first_bin + (int64_t)(stack - grid->first_stack) * grid->stack_bins;
}

PHYSICS bool is_guard(const ts_zone_grid *grid, int64_t bin)
{
    if (!grid->guarded[0] && !grid->guarded[1] && !grid->guarded[2])
        return false;
    const int64_t column = (bin - grid->first_bin) / grid->bins[0], z = column / grid->bins[1];
    const int64_t x = bin - grid->first_bin - column * grid->bins[0], y = column - z * grid->bins[1];
    return (grid->guarded[0] && (x < grid->stack_bins || x >= grid->bins[0] - grid->stack_bins)) ||
           (grid->guarded[1] && (y == 0 || y == grid->bins[1] - 1)) ||
           (grid->guarded[2] && (z == 0 || z == grid->bins[2] - 1));
}

PHYSICS int32_t slots_an_atom(const ts_zone_grid *grid, int64_t bin)
{
    return is_guard(grid, bin) ? TS_CLUSTER : 1;
}

PHYSICS int32_t padded_to_clusters(int32_t slots)
{
    return (slots + TS_CLUSTER - 1) / TS_CLUSTER * TS_CLUSTER;
}

/* A stack's last atom counts its slots, so that the running sum gives each of its atoms the stack's first slot. */
PHYSICS void count_sparse_slots(const ts_layout *l, int32_t sorted)
{
    const int64_t bin = l->sorted_bins[sorted];
    const ts_zone_grid *grid = grid_of_bin(l, bin);
    const int64_t first_bin = bin - (bin - grid->first_bin) % grid->stack_bins;
    const int32_t first = l->stack_start[sorted] = sparse_atoms_before(l, first_bin);
    const bool is_last = sorted + 1 == l->n_stacks || l->sorted_bins[sorted + 1] >= first_bin + grid->stack_bins;
    l->offsets[sorted] = is_last ? padded_to_clusters((sorted + 1 - first) * slots_an_atom(grid, bin)) : 0;
}

PHYSICS void count_stack_slots(const ts_domain *d, const ts_layout *l, int32_t stack)
{
    (void)d;
    if (l->is_sparse) {
        count_sparse_slots(l, stack);
        return;
    }
    int zone = 0;
    while (zone + 1 < l->n_zones && stack >= l->grid[zone + 1].first_stack)
        zone++;
    const ts_zone_grid *grid = &l->grid[zone];
    const int64_t bin = first_bin_of_stack(grid, stack);
    const int32_t first = atoms_before_bin(l, bin), end = atoms_before_bin(l, bin + grid->stack_bins);
    l->stack_start[stack] = first;
    if (stack + 1 == l->n_stacks)
        l->stack_start[stack + 1] = end;
    l->offsets[stack] = padded_to_clusters((end - first) * slots_an_atom(grid, bin));
}

PHYSICS int32_t first_slot_of_bin(const ts_layout *l, int32_t item)
{
    if (item == l->n_bins)
        return l->offsets[l->n_stacks];
    const int64_t bin = l->is_sparse ? l->sorted_bins[item] : item;
    const ts_zone_grid *grid = grid_of_bin(l, bin);
    const int32_t stack = l->is_sparse ? item : stack_of_bin(grid, bin), first = l->stack_start[stack];
    const int32_t before = l->is_sparse ? item - first
                                        : count_below(l->sorted_keys + first, l->stack_start[stack + 1] - first,
                                                      (uint32_t)bin << TS_SUB_BIN_BITS);
    return l->offsets[stack] + before * slots_an_atom(grid, bin);
}

PHYSICS int32_t first_slot_of_zone(const ts_layout *l, int zone)
{
    if (zone >= l->n_zones)
        return l->offsets[l->n_stacks];
    return l->offsets[l->is_sparse ? sparse_atoms_before(l, l->grid[zone].first_bin) : l->grid[zone].first_stack];
}

/* Counts the other atoms in about two clusters' length of an atom's column. Samples are evenly spread over the atoms,
 * but for a jitter that keeps them from resonating with a lattice. */
PHYSICS float sampled_density(const ts_layout *l, int32_t sample)
{
    const int32_t reach = 4, atoms = l->n_home + l->n_halo, stride = atoms / l->n_density_samples;
    const int32_t jitter = (int32_t)(((uint32_t)sample * 0x9E3779B1U >> 8) % (uint32_t)stride);
    const int64_t bin = bin_of_atom(l, (int32_t)((int64_t)sample * atoms / l->n_density_samples) + jitter);
    const ts_zone_grid *grid = grid_of_bin(l, bin);
    if (is_guard(grid, bin))
        return -1;
    const int64_t before = (bin - grid->first_bin) % grid->bins[0], after = grid->bins[0] - 1 - before;
    const int32_t others = atoms_before_bin(l, bin + (after < reach ? after : reach) + 1) -
                           atoms_before_bin(l, bin - (before < reach ? before : reach)) - 1;
    return (float)others / (float)(2 * reach + 1) * grid->bins_per_nm[0] * grid->bins_per_nm[1] * grid->bins_per_nm[2];
}

/* The items are the summary's zones and samples, which take longest, and then n_bins + 1 bins. */
PHYSICS void find_bin_starts(const ts_domain *d, const ts_layout *l, int32_t item)
{
    (void)d;
    const int32_t sample = item - (TS_ZONES + 1), bin = sample - l->n_density_samples;
    if (bin >= 0)
        l->bin_start[bin] = first_slot_of_bin(l, bin);
    else if (sample >= 0)
        l->bin_summary->density[sample] = sampled_density(l, sample);
    else
        l->bin_summary->zone_start[item] = first_slot_of_zone(l, item);
}

/* A sorted atom's slot, and in `end` that of the next atom. */
PHYSICS int32_t slot_of_sorted(const ts_layout *l, const ts_zone_grid *grid, int32_t sorted, int32_t *end)
{
    if (l->is_sparse) {
        *end = l->bin_start[sorted + 1];
        return l->bin_start[sorted];
    }
    const int64_t bin = bin_of_atom(l, sorted);
    const int32_t stack = stack_of_bin(grid, bin), stride = slots_an_atom(grid, bin);
    const int32_t slot = l->bin_start[first_bin_of_stack(grid, stack)] + stride * (sorted - l->stack_start[stack]);
    *end = sorted + 1 < l->stack_start[stack + 1] ? slot + stride : padded_to_clusters(slot + 1);
    return slot;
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

PHYSICS bool is_plain_atom(const ts_domain *d, const ts_layout *l, int32_t sorted)
{
    return is_plain_kind(&d->templates, &d->templates.atoms[local_atom(d, l, l->order[sorted]).kind]);
}

/* Moves a cluster's plain atoms behind the others. A GPU lists the two kinds apart, and so finds more
 * neighbours of a list side by side in memory. `slot` and `end` are those of slot_of_sorted. */
PHYSICS int32_t slot_with_plain_last(const ts_domain *d, const ts_layout *l, const ts_zone_grid *grid, int32_t sorted,
                                     int32_t slot, int32_t end)
{
    int32_t moved = slot;
    if (!is_plain_atom(d, l, sorted)) {
        for (int32_t before = 1; before <= slot % TS_CLUSTER; before++)
            moved -= is_plain_atom(d, l, sorted - before);
        return moved;
    }
    while (end % TS_CLUSTER) {
        moved += !is_plain_atom(d, l, ++sorted);
        slot_of_sorted(l, grid, sorted, &end);
    }
    return moved;
}

/* An item is a local atom in sorted order. The last of a stack also writes the fillers, at its own position. */
PHYSICS void fill_slots(const ts_domain *d, const ts_layout *l, int32_t sorted)
{
    const int32_t local = l->order[sorted];
    const ts_halo_atom atom = local_atom(d, l, local);
    const ts_atom_kind *kind = &d->templates.atoms[atom.kind];
    int32_t end;
    const int32_t along_x = slot_of_sorted(l, &l->grid[atom.zone], sorted, &end);
    const int32_t slot =
        l->puts_plain_last ? slot_with_plain_last(d, l, &l->grid[atom.zone], sorted, along_x, end) : along_x;
    ts_xyzq xyzq = xyzq_at(atom.position, kind->charge);
    ts_place place = place_of(l, &atom);
    place.is_plain = d->potential.ewald_terms ? is_plain_kind(&d->templates, kind) : kind->lj_type == 0;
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

    xyzq.charge = 0;
    place.kind = TS_FILLER;
    for (int32_t filler = along_x + 1; filler < end; filler++)
        set_slot(d, l, filler, xyzq, place, TS_FILLER);
}

#endif
