#include "run/step/intervals.h"

#include "comm/totals.h"
#include "run/step/box.h"
#include "run/step/hooks.h"
#include "run/step/log.h"
#include "run/step/phases.h"
#include "run/step/queue.h"

#include <string.h>

ts_status ts_start_interval(ts_simulation *sim, ts_error *err)
{
    ts_enter_phase(sim, TS_PHASE_REBUILD);
    ts_rebuild(&sim->dd, ts_search_radius(&sim->lists), sim->lists.radius_nm[TS_PRUNED], err);
    ts_enter_phase(sim, TS_NO_PHASE);
    sim->rebuilt_at = sim->step;
    sim->redoing = false;
    ts_note_listed_box(sim);
    return err->status;
}

/* EAM's embedding goes on as in LAMMPS, and a minimisation may well start from overlaps. Nothing else can be trusted.
 */
static ts_status judge_table_range(ts_simulation *sim, ts_error *err)
{
    const ts_settings *s = sim->settings;
    if (sim->dd.topology->tabulated.kind == TS_PAIR_TABLES && s->method != TS_MINIMIZE && !s->began_in_format_2) {
        ts_fail(err, TS_FAILED, ts_setting_origin(s, "forces.table"),
                "by step %lld two atoms were closer than their table's first row", (long long)sim->step);
        return ts_advise(err, "extend the table inwards, or minimise first");
    }
    if (!sim->has_warned_of_tables && sim->comm->rank == 0)
        ts_warn(err->listener, NULL,
                "by step %lld a density or a distance was outside its table, which goes on as a "
                "straight line there",
                (long long)sim->step);
    sim->has_warned_of_tables = true;
    return TS_OK;
}

double ts_root_of_bits(int32_t bits)
{
    float square;
    memcpy(&square, &bits, sizeof square);
    return sqrt((double)square);
}

/* Also sums the entries of the pair lists. */
static ts_status read_totals(ts_simulation *sim, ts_live *live, double *listed, ts_error *err)
{
    enum { LISTED = TS_SUM_WORDS * TS_SUMS };
    ts_send_for_log(sim);
    ts_download(&sim->processor, live, sim->dd.domain.live, sizeof *live);
    ts_fabric_abort_if_stuck(&sim->dd.fabric);
    ts_has_failed(&sim->dd, err);
    double sums[LISTED + 1];
    memcpy(sums, live->sum, sizeof live->sum);
    sums[LISTED] = (double)sim->dd.listed;
    double flags[] = {(double)live->failed_atom, live->outside_tables, live->largest_force2,
                      live->largest_displacement2, live->largest_prune_displacement2};
    TS_TRY(ts_agree_on_totals(sim->comm, sums, LISTED + 1, flags, sizeof flags / sizeof *flags, err));
    memcpy(live->sum, sums, sizeof live->sum);
    take_in_carries(live->sum, TS_SUMS);
    ts_read_log(sim, live);
    *listed = sums[LISTED];
    sim->failed_id = (int64_t)flags[0] - 1;
    live->largest_force2 = (int32_t)flags[2];
    live->largest_displacement2 = (int32_t)flags[3];
    live->largest_prune_displacement2 = (int32_t)flags[4];
    return flags[1] > 0 && sim->failed_id < 0 ? judge_table_range(sim, err) : TS_OK;
}

ts_status ts_read_sums(ts_simulation *sim, ts_live *live, ts_error *err)
{
    double listed;
    return read_totals(sim, live, &listed, err);
}

/* Plans the next lists, and tells whether the last held. An interval that fails twice is shortened, and one of a single
 * step cannot fail, so redoing always ends. */
static bool review_lists(ts_simulation *sim, int steps, const ts_live *live, double listed, bool atom_failed)
{
    const bool strayed = atom_failed || (live->sum[TS_SUM_STRAYS] > 0 && steps > 1);
    const ts_list_record record = {
        steps,
        &live->sum[TS_SUM_SEARCH_DISPLACEMENT],
        listed,
        {ts_root_of_bits(live->largest_displacement2), ts_root_of_bits(live->largest_prune_displacement2)},
        {sim->box.squeeze[TS_SEARCHED], sim->box.squeeze[TS_PRUNED]}};
    const bool held = !strayed && ts_list_schedule_review(&sim->lists, &record);
    if (strayed || (!held && sim->redoing))
        ts_list_schedule_shorten(&sim->lists, steps);
    /* Nodes may round differently. */
    struct {
        ts_list_schedule lists;
        bool held;
    } review = {sim->lists, held};
    ts_comm_broadcast(sim->comm, &review, sizeof review);
    sim->lists = review.lists;
    return review.held;
}

static ts_status go_back(ts_simulation *sim, ts_error *err)
{
    sim->step = sim->rebuilt_at;
    if (sim->box.every)
        ts_install_box(sim, &sim->box.at_rebuild);
    ts_note_listed_box(sim);
    return ts_rewind(&sim->dd, ts_search_radius(&sim->lists), sim->lists.radius_nm[TS_PRUNED], err);
}

ts_status ts_end_interval(ts_simulation *sim, bool has_last_forces, ts_verdict *verdict, ts_error *err)
{
    const int steps = (int)(sim->step - sim->rebuilt_at);
    *verdict = TS_HELD;
    if (steps == 0)
        return TS_OK;
    ts_live live;
    double listed;
    if (TS_IS_REPRODUCIBLE)
        ts_find_largest_displacement(sim);
    ts_run_step_kernel(&sim->dd, TS_MAIN_STREAM, TS_KERNEL_measure_displacement, (ts_launch){0},
                       sim->dd.domain.atom_capacity);
    TS_TRY(read_totals(sim, &live, &listed, err));
    if (ts_must_go_back_for_mesh(sim, has_last_forces)) {
        *verdict = TS_REWOUND;
        return go_back(sim, err);
    }
    if (review_lists(sim, steps, &live, listed, sim->failed_id >= 0)) {
        /* Nodes may round differently, and the log had the first rank's box. */
        if (!TS_IS_REPRODUCIBLE && sim->box.every && sim->comm->size > 1)
            ts_install_box(sim, &sim->dd.box);
        ts_modules_review_state(sim, &live);
        return TS_OK;
    }

    sim->redoing = true;
    *verdict = sim->failed_id < 0 ? TS_REWOUND : steps > 1 ? TS_ATOM_FAILED : TS_BLEW_UP;
    sim->redone_intervals++;
    return go_back(sim, err);
}
