#include "decomp/halo.h"

#include "comm/delivery.h"
#include "decomp/migration.h"
#include "src/device/box_forms.h"

#include <string.h>

typedef struct {
    ts_halo_link link[TS_MAX_LINKS];
    int to[TS_MAX_LINKS], from[TS_MAX_LINKS];
    int32_t sent[TS_MAX_LINKS], received[TS_MAX_LINKS];
} link_plan;

static void plan_links(const ts_decomposition *dd, const ts_halo_shape *halo, link_plan *plan)
{
    for (int i = 0; i < halo->n_links; i++) {
        const ts_link link = ts_link_of(halo, dd->comm->rank, i);
        plan->link[i] = (ts_halo_link){.zone = link.zone};
        for (int axis = 0; axis < 3; axis++) {
            plan->link[i].limit[axis] = link.limit[axis];
            plan->link[i].boxes.along[axis] = (int16_t)link.boxes[axis];
        }
        lattice_vector(&dd->geometry, plan->link[i].boxes, plan->link[i].shift);
        plan->to[i] = link.to == TS_NO_DOMAIN ? TS_NO_RANK : link.to;
        plan->from[i] = link.from == TS_NO_DOMAIN ? TS_NO_RANK : link.from;
    }
}

static void count_halo_atoms(ts_decomposition *dd, link_plan *plan, ts_error *err)
{
    ts_layout *l = &dd->layout;
    ts_processor *p = dd->processor;
    const size_t link_bytes = (size_t)l->n_links * sizeof *plan->link;
    int32_t borders[TS_MAX_LINKS + 1];
    memset(plan->sent, 0, (size_t)l->n_links * sizeof *plan->sent);
    ts_check_count((double)l->n_links * l->n_home, INT32_MAX, "candidates for its neighbours' halos", err);
    if (ts_has_failed(dd, err))
        return;
    ts_reserve(p, &l->links, link_bytes);
    ts_reserve_staging(p, &dd->links_staging, link_bytes);
    ts_reserve_offsets(dd, (int64_t)l->n_links * l->n_home);
    if (ts_has_failed(dd, err))
        return;
    /* From staging memory the copy needs no wait of its own. */
    memcpy(dd->links_staging, plan->link, link_bytes);
    p->backend->copy(p->device, TS_MAIN_STREAM, (void *)l->links, dd->links_staging, link_bytes);
    ts_run_rebuild_kernel(dd, TS_KERNEL_flag_halo_atoms, l->n_links * l->n_home);
    p->backend->scan(p->device, l->offsets, l->n_links * l->n_home);
    ts_run_rebuild_kernel(dd, TS_KERNEL_find_link_borders, l->n_links + 1);
    ts_download(p, borders, l->borders, ((size_t)l->n_links + 1) * sizeof *borders);
    for (int i = 0; i < l->n_links; i++)
        plan->sent[i] = borders[i + 1] - borders[i];
}

static void list_messages(ts_exchange *exchange, const link_plan *plan, int n_links, size_t entry_bytes)
{
    ts_exchange_reset(exchange, n_links);
    for (int i = 0; i < n_links; i++) {
        ts_exchange_add(exchange, TS_OWNER_SIDE, plan->to[i], (size_t)plan->sent[i] * entry_bytes);
        ts_exchange_add(exchange, TS_HALO_SIDE, plan->from[i], (size_t)plan->received[i] * entry_bytes);
    }
}

static void make_room(ts_decomposition *dd, const link_plan *plan, ts_error *err)
{
    ts_layout *l = &dd->layout;
    list_messages(&dd->halo_atoms, plan, l->n_links, sizeof(ts_halo_atom));
    list_messages(&dd->halo_vectors, plan, l->n_links, sizeof(ts_halo_xyz));
    if (dd->domain.potential.tabulated == TS_EAM)
        list_messages(&dd->halo_scalars, plan, l->n_links, sizeof(ts_accumulator));
    const size_t n_halo = dd->halo_vectors.side[TS_HALO_SIDE].bytes / sizeof(ts_halo_xyz);
    ts_check_count((double)n_halo + l->n_home, 1 << TS_SLOT_BITS, "atoms with its halo", err);
    if (ts_has_failed(dd, err))
        return;
    l->n_halo = (int32_t)n_halo;
    l->n_sent = (int32_t)(dd->halo_vectors.side[TS_OWNER_SIDE].bytes / sizeof(ts_halo_xyz));
    ts_fit_capacity(&dd->domain.sent_capacity, l->n_sent);
    ts_fit_capacity(&dd->domain.halo_capacity, l->n_halo);
    TS_RESERVE(dd->processor, dd->domain.sent_slot, l->n_sent);
    TS_RESERVE(dd->processor, dd->domain.sent_shift, l->n_sent);
    TS_RESERVE(dd->processor, dd->domain.sent_boxes, l->n_sent);
    TS_RESERVE(dd->processor, dd->domain.halo_slot, n_halo);
    ts_exchange_reserve(&dd->halo_atoms);
    ts_exchange_reserve(&dd->halo_vectors);
    if (dd->domain.potential.tabulated == TS_EAM)
        ts_exchange_reserve(&dd->halo_scalars);
}

static ts_status send_halo_atoms(ts_decomposition *dd, ts_error *err)
{
    ts_layout *l = &dd->layout;
    ts_exchange_link(&dd->halo_atoms, err);
    ts_exchange_link(&dd->halo_vectors, err);
    if (dd->domain.potential.tabulated == TS_EAM)
        ts_exchange_link(&dd->halo_scalars, err);
    if (ts_linking_can_fail(&dd->fabric))
        TS_TRY(ts_decomposition_agree(dd, err));
    dd->domain.halo_signature = dd->halo_vectors.signature + 3 * dd->halo_scalars.signature;

    l->sent_atoms = dd->halo_atoms.side[TS_OWNER_SIDE].buffer.memory;
    l->halo_atoms = dd->halo_atoms.side[TS_HALO_SIDE].buffer.memory;
    ts_run_rebuild_kernel(dd, TS_KERNEL_pack_halo_atoms, l->n_links * l->n_home);
    ts_exchange_send(&dd->halo_atoms, TS_OWNER_SIDE);
    return TS_OK;
}

ts_status ts_choose_halo(ts_decomposition *dd, double reach_nm, ts_error *err)
{
    ts_layout *l = &dd->layout;
    const ts_halo_shape halo =
        ts_shape_halo(&dd->grid, &dd->box, l->cell.periodic, reach_nm, dd->totals.group_radius_nm, l->loopback);
    if (halo.n_links > TS_MAX_LINKS) {
        ts_confirm_sent(dd);
        TS_TRY(ts_decomposition_agree(dd, err));
        ts_fail(err, TS_BAD_INPUT, ts_setting_origin(dd->settings, "forces.cutoff"),
                "a halo of %.3g nm spans more than %d domains", reach_nm, TS_MAX_LINKS);
        return ts_advise(err, "use fewer ranks, a shorter cutoff or a larger box");
    }
    memcpy(l->wraps, halo.wraps, sizeof l->wraps);
    l->n_links = halo.n_links;
    l->n_zones = l->n_links ? TS_ZONES : 1;
    l->n_sent = l->n_halo = 0;
    dd->domain.halo_signature = 0;
    if (l->n_links == 0)
        return TS_OK;

    link_plan plan;
    plan_links(dd, &halo, &plan);
    count_halo_atoms(dd, &plan, err);
    ts_confirm_sent(dd);
    ts_swap_counts(dd->comm, l->n_links, plan.to, plan.sent, plan.from, plan.received);
    if (!ts_has_failed(dd, err))
        make_room(dd, &plan, err);
    TS_TRY(ts_decomposition_agree(dd, err));
    return send_halo_atoms(dd, err);
}

static const struct {
    ts_step_kernel pack, unpack;
    int from;
    bool is_scalar;
} LOADS[] = {
    [TS_HALO_POSITIONS] = {TS_KERNEL_pack_halo_positions, TS_KERNEL_unpack_halo_positions, TS_OWNER_SIDE, false},
    [TS_HALO_DENSITIES] = {TS_KERNEL_pack_halo_densities, TS_KERNEL_unpack_halo_densities, TS_HALO_SIDE, true},
    [TS_HALO_SLOPES] = {TS_KERNEL_pack_halo_slopes, TS_KERNEL_unpack_halo_slopes, TS_OWNER_SIDE, true},
    [TS_HALO_FORCES] = {TS_KERNEL_pack_halo_forces, TS_KERNEL_unpack_halo_forces, TS_HALO_SIDE, false},
};

static ts_exchange *exchange_of(ts_decomposition *dd, ts_halo_load load)
{
    return LOADS[load].is_scalar ? &dd->halo_scalars : &dd->halo_vectors;
}

static void run_on_side(ts_decomposition *dd, ts_halo_load load, ts_step_kernel kernel, int side)
{
    const ts_exchange_side *s = &exchange_of(dd, load)->side[side];
    ts_run_step_kernel(dd, TS_HALO_STREAM, kernel,
                       (ts_launch){.buffer = side == LOADS[load].from ? s->destinations : s->arrivals},
                       side == TS_OWNER_SIDE ? dd->domain.sent_capacity : dd->domain.halo_capacity);
}

void ts_start_halo(ts_decomposition *dd, ts_halo_load load)
{
    run_on_side(dd, load, LOADS[load].pack, LOADS[load].from);
    ts_exchange_start(exchange_of(dd, load), LOADS[load].from);
}

void ts_finish_halo(ts_decomposition *dd, ts_halo_load load)
{
    ts_exchange_finish(exchange_of(dd, load), LOADS[load].from);
    run_on_side(dd, load, LOADS[load].unpack, 1 - LOADS[load].from);
}

void ts_gather_all_atoms(ts_decomposition *dd)
{
    ts_processor *p = dd->processor;
    const ts_domain *d = &dd->domain;
    const size_t bytes = (size_t)d->n_all_atoms * sizeof *d->all_atoms;
    if (dd->comm->size > 1)
        p->backend->fill(p->device, TS_MAIN_STREAM, d->all_atoms, 0, bytes);
    ts_run_step_kernel(dd, TS_MAIN_STREAM, TS_KERNEL_write_all_atoms, (ts_launch){0}, d->atom_capacity);
    if (dd->comm->size == 1)
        return;
    ts_download(p, dd->all_atoms_staging, d->all_atoms, bytes);
    ts_comm_sum_integers(dd->comm, (int64_t *)dd->all_atoms_staging, (int)(bytes / sizeof(int64_t)));
    p->backend->copy(p->device, TS_MAIN_STREAM, d->all_atoms, dd->all_atoms_staging, bytes);
}
