/* Choosing the halo at a rebuild, and packing and unpacking it at each step. */
#ifndef TS_KERNELS_HALO_H
#define TS_KERNELS_HALO_H

#include "src/device/box_forms.h"
#include "src/device/kernel_list.h"
#include "src/device/layout.h"
#include "src/kernels/atomics.h"
#include "src/kernels/coordinates.h"

/* An item is a link and a home atom. */
PHYSICS void flag_halo_atoms(const ts_domain *d, const ts_layout *l, int32_t item)
{
    const ts_halo_link *link = &l->links[item / l->n_home];
    const int64_t *position = d->motion[item % l->n_home].position;
    l->offsets[item] = fractional(d, position, 0) < link->limit[0] && fractional(d, position, 1) < link->limit[1] &&
                       fractional(d, position, 2) < link->limit[2];
}

PHYSICS void find_link_borders(const ts_domain *d, const ts_layout *l, int32_t link)
{
    (void)d;
    l->borders[link] = l->offsets[(int64_t)link * l->n_home];
}

/* Leaves the atom's index in sent_slot; resolve_sent_slots turns it into a slot. */
PHYSICS void pack_halo_atoms(const ts_domain *d, const ts_layout *l, int32_t item)
{
    const int32_t entry = l->offsets[item], atom = item % l->n_home;
    if (l->offsets[item + 1] == entry)
        return;
    const ts_halo_link *link = &l->links[item / l->n_home];
    ts_halo_atom sent = {d->identity[atom].id, {0, 0, 0}, d->identity[atom].kind, link->zone};
    UNROLL
    for (int k = 0; k < 3; k++)
        sent.position[k] = d->motion[atom].position[k] + link->shift[k];
    l->sent_atoms[entry] = sent;
    d->sent_slot[entry] = atom;
    d->sent_shift[entry] = xyzq_at(link->shift, 0);
    d->sent_boxes[entry] = link->boxes;
}

/* After a change of the box. */
PHYSICS void renew_halo_shifts(const ts_domain *d, const ts_launch *launch, int32_t entry, double *sum)
{
    (void)launch, (void)sum;
    if (entry >= d->live->n_sent)
        return;
    int64_t shift[3];
    lattice_vector(d->geometry, d->sent_boxes[entry], shift);
    d->sent_shift[entry] = xyzq_at(shift, 0);
}

PHYSICS void resolve_sent_slots(const ts_domain *d, const ts_layout *l, int32_t entry)
{
    (void)l;
    d->sent_slot[entry] = d->slot_of[d->sent_slot[entry]];
}

/* `launch->buffer` lists the places of the messages. */
PHYSICS void *packed_place(const ts_launch *launch, int32_t entry, int64_t entry_bytes)
{
    const ts_destination *destination = (const ts_destination *)launch->buffer;
    while (entry * entry_bytes >= destination->end)
        destination++;
    return destination->place + (entry * entry_bytes - destination->first);
}

PHYSICS void pack_halo_positions(const ts_domain *d, const ts_launch *launch, int32_t entry, double *sum)
{
    (void)sum;
    if (entry >= d->live->n_sent)
        return;
    const ts_xyzq xyzq = d->xyzq[d->sent_slot[entry]], shift = d->sent_shift[entry];
    const ts_halo_xyz packed = {{xyzq.x[0] + shift.x[0], xyzq.x[1] + shift.x[1], xyzq.x[2] + shift.x[2]}};
    *(ts_halo_xyz *)packed_place(launch, entry, sizeof packed) = packed;
}

PHYSICS void unpack_halo_positions(const ts_domain *d, const ts_launch *launch, int32_t entry, double *sum)
{
    (void)sum;
    if (entry >= d->live->n_halo)
        return;
    const int32_t slot = d->halo_slot[entry];
    const ts_halo_xyz packed = *(const ts_halo_xyz *)packed_place(launch, entry, sizeof packed);
    UNROLL
    for (int k = 0; k < 3; k++)
        d->xyzq[slot].x[k] = packed.x[k];
}

PHYSICS void pack_halo_forces(const ts_domain *d, const ts_launch *launch, int32_t entry, double *sum)
{
    (void)sum;
    if (entry >= d->live->n_halo)
        return;
    const ts_force force = slot_force(d, d->halo_slot[entry]);
    const ts_halo_force packed = {{force.f[0], force.f[1], force.f[2]}};
    *(ts_halo_force *)packed_place(launch, entry, sizeof packed) = packed;
    clear_slot_force(d, d->halo_slot[entry], true);
}

PHYSICS void unpack_halo_forces(const ts_domain *d, const ts_launch *launch, int32_t entry, double *sum)
{
    (void)sum;
    if (entry >= d->live->n_sent)
        return;
    const ts_halo_force force = *(const ts_halo_force *)packed_place(launch, entry, sizeof force);
    add_summed_slot_force(d, d->sent_slot[entry], force.f[0], force.f[1], force.f[2]);
}

PHYSICS void pack_halo_densities(const ts_domain *d, const ts_launch *launch, int32_t entry, double *sum)
{
    (void)sum;
    if (entry >= d->live->n_halo)
        return;
    *(ts_accumulator *)packed_place(launch, entry, sizeof(ts_accumulator)) = d->density[d->halo_slot[entry]];
    d->density[d->halo_slot[entry]] = 0;
}

PHYSICS void unpack_halo_densities(const ts_domain *d, const ts_launch *launch, int32_t entry, double *sum)
{
    (void)sum;
    if (entry < d->live->n_sent)
        ADD_SHARED(&d->density[d->sent_slot[entry]],
                   *(const ts_accumulator *)packed_place(launch, entry, sizeof(ts_accumulator)));
}

PHYSICS void pack_halo_slopes(const ts_domain *d, const ts_launch *launch, int32_t entry, double *sum)
{
    (void)sum;
    if (entry < d->live->n_sent)
        *(ts_accumulator *)packed_place(launch, entry, sizeof(ts_accumulator)) =
            d->embedding_slope[d->sent_slot[entry]];
}

PHYSICS void unpack_halo_slopes(const ts_domain *d, const ts_launch *launch, int32_t entry, double *sum)
{
    (void)sum;
    if (entry < d->live->n_halo)
        d->embedding_slope[d->halo_slot[entry]] =
            (ts_real) * (const ts_accumulator *)packed_place(launch, entry, sizeof(ts_accumulator));
}

#endif
