#include "decomp/halo.h"

#include "decomp/partition.h"

_Static_assert(sizeof(ts_halo_site) == sizeof(ts_halo_force), "sites and forces share one exchange");

typedef struct {
    ts_halo_link link[TS_MAX_LINKS];
    int to[TS_MAX_LINKS], from[TS_MAX_LINKS];
    int32_t sent[TS_MAX_LINKS], received[TS_MAX_LINKS];
} link_plan;

/* Groups reach out of their domains on both sides. Returns the number of links. */
static double count_shells(ts_decomposition *dd, double reach_nm, int shells[3])
{
    ts_layout *l = &dd->layout;
    double domains = 1;
    for (int axis = 0; axis < 3; axis++) {
        const double depth =
            (reach_nm + 2 * dd->totals.group_radius_nm) * l->domains[axis] / ts_box_width(&dd->box, axis);
        l->wraps[axis] = l->domains[axis] == 1 && !l->loopback && depth < 1;
        shells[axis] = l->wraps[axis] ? 0 : (int)fmin(ceil(depth), TS_MAX_LINKS + 1);
        domains *= shells[axis] + 1;
    }
    return domains - 1;
}

static void plan_link(const ts_decomposition *dd, double reach_nm, const int offset[3], link_plan *plan, int index)
{
    const int *domains = dd->layout.domains;
    ts_halo_link link = {0};
    int below[3], above[3];
    for (int axis = 0; axis < 3; axis++) {
        below[axis] = dd->cell[axis] - offset[axis];
        above[axis] = dd->cell[axis] + offset[axis];
        link.zone |= (offset[axis] > 0) << axis;
        link.limit[axis] = offset[axis] ? (below[axis] + 1.0) / domains[axis] +
                                              (reach_nm + dd->totals.group_radius_nm) / ts_box_width(&dd->box, axis)
                                        : INFINITY;
        const int boxes = (ts_wrap_index(below[axis], domains[axis]) - below[axis]) / domains[axis];
        for (int k = 0; k < 3; k++)
            link.shift[k] += boxes * dd->domain.lattice[axis][k];
    }
    plan->link[index] = link;
    plan->to[index] = ts_rank_of_domain(domains, below);
    plan->from[index] = ts_rank_of_domain(domains, above);
}

static void count_halo_atoms(ts_decomposition *dd, link_plan *plan)
{
    ts_layout *l = &dd->layout;
    int32_t borders[TS_MAX_LINKS + 1];
    ts_run_rebuild_kernel(dd, TS_KERNEL_flag_halo_atoms, l->n_links * l->n_home);
    dd->processor->backend->scan(dd->processor->device, l->offsets, l->n_links * l->n_home);
    ts_run_rebuild_kernel(dd, TS_KERNEL_find_link_borders, l->n_links + 1);
    ts_download(dd->processor, borders, l->borders, ((size_t)l->n_links + 1) * sizeof *borders);
    for (int i = 0; i < l->n_links; i++)
        plan->sent[i] = borders[i + 1] - borders[i];
    ts_exchange_counts(&dd->halo_atoms, l->n_links, plan->to, plan->sent, plan->from, plan->received);
}

static void list_messages(ts_exchange *exchange, const link_plan *plan, int n_links, size_t entry_bytes)
{
    for (int i = 0; i < n_links; i++) {
        ts_exchange_add(exchange, TS_OWNER_SIDE, plan->to[i], (size_t)plan->sent[i] * entry_bytes);
        ts_exchange_add(exchange, TS_HALO_SIDE, plan->from[i], (size_t)plan->received[i] * entry_bytes);
    }
    ts_exchange_reserve(exchange);
}

static ts_status send_halo_atoms(ts_decomposition *dd, const link_plan *plan, ts_error *err)
{
    ts_layout *l = &dd->layout;
    list_messages(&dd->halo_atoms, plan, l->n_links, sizeof(ts_halo_atom));
    list_messages(&dd->halo, plan, l->n_links, sizeof(ts_halo_site));
    const size_t n_halo = dd->halo.side[TS_HALO_SIDE].bytes / sizeof(ts_halo_site);
    ts_check_count((double)n_halo + l->n_home, 1 << TS_SLOT_BITS, "atoms with its halo", err);
    l->n_halo = (int32_t)n_halo;
    l->n_sent = (int32_t)(dd->halo.side[TS_OWNER_SIDE].bytes / sizeof(ts_halo_site));
    TS_RESERVE(dd->processor, dd->domain.sent_slot, l->n_sent);
    TS_RESERVE(dd->processor, dd->domain.sent_shift, l->n_sent);
    TS_RESERVE(dd->processor, dd->domain.halo_slot, n_halo);
    TS_TRY(ts_decomposition_agree(dd, err));

    l->sent_atoms = (ts_halo_atom *)dd->halo_atoms.side[TS_OWNER_SIDE].buffer;
    l->halo_atoms = (ts_halo_atom *)dd->halo_atoms.side[TS_HALO_SIDE].buffer;
    ts_run_rebuild_kernel(dd, TS_KERNEL_pack_halo_atoms, l->n_links * l->n_home);
    ts_exchange_start(&dd->halo_atoms, TS_OWNER_SIDE);
    ts_exchange_finish(&dd->halo_atoms, TS_OWNER_SIDE);
    return TS_OK;
}

ts_status ts_choose_halo(ts_decomposition *dd, double reach_nm, ts_error *err)
{
    ts_layout *l = &dd->layout;
    int shells[3];
    if (count_shells(dd, reach_nm, shells) > TS_MAX_LINKS) {
        ts_fail(err, TS_BAD_INPUT, ts_setting_origin(dd->settings, "forces.cutoff"),
                "a halo of %.3g nm spans more than %d domains", reach_nm, TS_MAX_LINKS);
        return ts_advise(err, "use fewer ranks, a shorter cutoff or a larger box");
    }
    l->n_links = (shells[0] + 1) * (shells[1] + 1) * (shells[2] + 1) - 1;
    l->n_zones = l->n_links ? TS_ZONES : 1;
    l->n_sent = l->n_halo = 0;
    if (l->n_links == 0)
        return TS_OK;

    link_plan plan;
    for (int i = 0; i < l->n_links; i++) {
        int offset[3];
        ts_domain_of_rank((int[3]){shells[0] + 1, shells[1] + 1, shells[2] + 1}, i + 1, offset);
        plan_link(dd, reach_nm, offset, &plan, i);
    }
    ts_check_count((double)l->n_links * l->n_home, INT32_MAX, "candidates for its neighbours' halos", err);
    ts_upload(dd->processor, &l->links, plan.link, (size_t)l->n_links * sizeof *plan.link);
    ts_reserve_offsets(dd, (int64_t)l->n_links * l->n_home);
    ts_exchange_reset(&dd->halo_atoms, l->n_links);
    ts_exchange_reset(&dd->halo, l->n_links);
    TS_TRY(ts_decomposition_agree(dd, err));
    count_halo_atoms(dd, &plan);
    return send_halo_atoms(dd, &plan, err);
}

static void run_on_side(ts_decomposition *dd, ts_step_kernel kernel, int side)
{
    ts_run_step_kernel(dd, TS_HALO_STREAM, kernel, (ts_stage){.buffer = dd->halo.side[side].buffer},
                       side == TS_OWNER_SIDE ? dd->layout.n_sent : dd->layout.n_halo);
}

void ts_start_halo_sites(ts_decomposition *dd)
{
    run_on_side(dd, TS_KERNEL_pack_halo_sites, TS_OWNER_SIDE);
    ts_exchange_start(&dd->halo, TS_OWNER_SIDE);
}

void ts_finish_halo_sites(ts_decomposition *dd)
{
    ts_exchange_finish(&dd->halo, TS_OWNER_SIDE);
    run_on_side(dd, TS_KERNEL_unpack_halo_sites, TS_HALO_SIDE);
}

void ts_start_halo_forces(ts_decomposition *dd)
{
    run_on_side(dd, TS_KERNEL_pack_halo_forces, TS_HALO_SIDE);
    ts_exchange_start(&dd->halo, TS_HALO_SIDE);
}

void ts_finish_halo_forces(ts_decomposition *dd)
{
    ts_exchange_finish(&dd->halo, TS_HALO_SIDE);
    run_on_side(dd, TS_KERNEL_unpack_halo_forces, TS_OWNER_SIDE);
}
