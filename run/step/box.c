#include "run/step/box.h"

#include "decomp/networks.h"
#include "run/step/queue.h"
#include "src/device/tally_log.h"

/* In a run of format 2 the host makes the changes, between intervals. */
bool ts_box_changes_after(const ts_simulation *sim, int64_t step)
{
    return sim->box.every && (step + 1) % sim->box.every == 0 && !sim->settings->began_in_format_2;
}

int ts_box_uses_of_tally(const ts_simulation *sim, int64_t step)
{
    const bool follows_change = sim->box.every && step % sim->box.every == 0;
    return (follows_change ? TS_AFTER_BOX_CHANGE : 0) | (ts_box_changes_after(sim, step) ? TS_BEFORE_BOX_CHANGE : 0);
}

void ts_queue_box_change(ts_simulation *sim, bool is_between_steps)
{
    ts_decomposition *dd = &sim->dd;
    ts_run_step_kernel(dd, TS_MAIN_STREAM, TS_KERNEL_take_next_box, (ts_launch){.buffer = ts_pme_influence(sim->pme)},
                       TS_SHIFTS);
    if (dd->layout.n_links)
        ts_run_step_kernel(dd, TS_MAIN_STREAM, TS_KERNEL_renew_halo_shifts, (ts_launch){0}, dd->domain.sent_capacity);
    ts_run_on_groups(sim,
                     TS_LEANEST_OF(&dd->domain, TS_KERNEL_follow_box_with_sites, TS_KERNEL_rigid_follow_box,
                                   TS_KERNEL_free_follow_box),
                     (ts_launch){.variant = is_between_steps});
    if (!dd->domain.networks.exist)
        return;
    ts_work_on_networks(dd, TS_PLAN_SETTLING, (ts_launch){.variant = true});
    ts_run_on_groups(sim, TS_KERNEL_take_planned_moves, (ts_launch){0});
}

void ts_note_listed_box(ts_simulation *sim)
{
    ts_changing_box *b = &sim->box;
    b->at_rebuild = b->at_pruning = sim->dd.box;
    b->squeeze[TS_SEARCHED] = b->squeeze[TS_PRUNED] = 0;
    b->outgrown_at = 0;
}

static bool has_left_mesh_range(const ts_simulation *sim)
{
    for (int axis = 0; axis < 3; axis++)
        if (fabs(sim->dd.box.vector[axis][axis] / sim->state.mesh_checked_at_nm[axis] - 1) > TS_MESH_TOLERANCE)
            return true;
    return false;
}

static void raise_squeeze(double *squeeze, const ts_box *listed, const ts_box *now)
{
    for (int axis = 0; axis < 3; axis++)
        *squeeze = fmax(*squeeze, 1 - now->vector[axis][axis] / listed->vector[axis][axis]);
}

/* A change comes just before its step's forces, so a list that is made at that step has the new box. */
void ts_note_changed_box(ts_simulation *sim, int64_t step, const ts_box *box)
{
    ts_changing_box *b = &sim->box;
    const int prune_every = sim->lists.every[TS_PRUNED];
    if (step % prune_every < b->every)
        b->at_pruning = ts_prunes_at(sim, step) ? *box : sim->dd.box;
    if (step < ts_end_of_interval(sim)) {
        raise_squeeze(&b->squeeze[TS_SEARCHED], &b->at_rebuild, box);
        raise_squeeze(&b->squeeze[TS_PRUNED], &b->at_pruning, box);
    }
    ts_note_box(&sim->dd, box);
    if (!b->outgrown_at && has_left_mesh_range(sim))
        b->outgrown_at = step;
}

void ts_install_box(ts_simulation *sim, const ts_box *box)
{
    ts_set_box(&sim->dd, box);
    ts_pme_follow_box(sim->pme);
}

bool ts_mesh_is_outgrown(const ts_simulation *sim)
{
    return sim->box.every && sim->step % sim->box.every == 0 && has_left_mesh_range(sim);
}

/* A mesh that only sorts the atoms can wait, but a checkpoint holds the box that it was chosen for. */
static bool renews_at_once(const ts_simulation *sim)
{
    return sim->ewald.order || TS_IS_REPRODUCIBLE;
}

bool ts_must_go_back_for_mesh(ts_simulation *sim, bool has_last_forces)
{
    ts_changing_box *b = &sim->box;
    if (!renews_at_once(sim) || !b->outgrown_at || (b->outgrown_at == sim->step && !has_last_forces))
        return false;
    b->stop_at = b->outgrown_at;
    return true;
}

void ts_foresee_mesh_renewal(ts_simulation *sim)
{
    ts_changing_box *b = &sim->box;
    const bool is_outgrown = ts_mesh_is_outgrown(sim);
    if (renews_at_once(sim) && (is_outgrown || sim->step == b->stop_at))
        b->stop_at = sim->step + (sim->step - b->renewed_at);
    b->renewed_at = is_outgrown ? sim->step : b->renewed_at;
}

int64_t ts_end_of_interval(const ts_simulation *sim)
{
    const int every = sim->lists.every[TS_SEARCHED];
    const int64_t step = sim->rebuilt_at, end = step + (every - step % every), stop = sim->box.stop_at;
    return stop > step && stop < end ? stop : end;
}
