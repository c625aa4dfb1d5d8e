/* The life of a pair list: built, used for an interval of steps, and then checked against what the atoms really did. */
#include "run/engine/state.h"

#include <stdio.h>

static double search_radius(const ts_simulation *sim)
{
    return sim->lists.cutoff_nm > 0 ? sim->lists.radius_nm[TS_SEARCHED] : 0;
}

ts_status ts_start_interval(ts_simulation *sim, ts_error *err)
{
    ts_enter_phase(sim, TS_PHASE_REBUILD);
    ts_rebuild(&sim->dd, search_radius(sim), sim->lists.radius_nm[TS_PRUNED], err);
    ts_enter_phase(sim, TS_NO_PHASE);
    sim->rebuilt_at = sim->step;
    sim->redoing = false;
    return err->status;
}

static void warn_of_tables(ts_simulation *sim)
{
    if (!sim->has_warned_of_tables && sim->comm->rank == 0)
        fprintf(stderr,
                "tessera: warning: by step %lld a density or a distance was outside its table, which goes on as a "
                "straight line "
                "there\n",
                (long long)sim->step);
    sim->has_warned_of_tables = true;
}

ts_status ts_read_sums(ts_simulation *sim, ts_live *live, int64_t *id, ts_error *err)
{
    ts_download(&sim->processor, live, sim->dd.domain.live, sizeof *live);
    TS_TRY(ts_decomposition_agree(&sim->dd, err));
    double flags[2] = {(double)live->failed_atom, live->outside_tables};
    ts_comm_sum(sim->comm, live->sum, TS_SUMS);
    ts_comm_max(sim->comm, flags, 2);
    *id = (int64_t)flags[0] - 1;
    if (flags[1] > 0 && *id < 0)
        warn_of_tables(sim);
    return TS_OK;
}

static ts_status report_blow_up(const ts_simulation *sim, int64_t id, ts_error *err)
{
    const ts_molecule molecule = ts_topology_molecule_of(sim->dd.topology, id);
    const ts_atom_template *atom = &sim->dd.topology->types[molecule.type].atoms[id - molecule.first_id];
    ts_fail(err, TS_FAILED, NULL,
            "the system blew up at step %lld: atom %lld (%s of %s) moves too fast for one step, or off its constraints",
            (long long)sim->rebuilt_at, (long long)id + 1, atom->name, atom->residue);
    return ts_advise(err, "look for overlapping atoms there, minimise the system first, or shorten the timestep");
}

/* Plans the next lists, and tells whether the last held. An interval that fails twice is shortened, and one of a single
 * step cannot fail, so redoing always ends. */
static bool review_lists(ts_simulation *sim, int steps, const ts_live *live, bool atom_failed)
{
    const bool strayed = atom_failed || (live->sum[TS_SUM_STRAYS] > 0 && steps > 1);
    double listed = (double)sim->dd.listed;
    ts_comm_sum(sim->comm, &listed, 1);
    bool held = !strayed && ts_list_schedule_review(&sim->lists, steps, &live->sum[TS_SUM_SEARCH_TRAVEL], listed);
    if (strayed || (!held && sim->redoing))
        ts_list_schedule_shorten(&sim->lists, steps);
    /* Nodes may round differently. */
    ts_comm_broadcast(sim->comm, &sim->lists, sizeof sim->lists);
    ts_comm_broadcast(sim->comm, &held, sizeof held);
    return held;
}

ts_status ts_end_interval(ts_simulation *sim, bool *rewound, ts_error *err)
{
    const int steps = (int)(sim->step - sim->rebuilt_at);
    *rewound = false;
    if (steps == 0)
        return TS_OK;
    ts_live live;
    int64_t failed_id;
    ts_run_step_kernel(&sim->dd, TS_MAIN_STREAM, TS_KERNEL_measure_travel, (ts_stage){0}, sim->dd.domain.atom_capacity);
    TS_TRY(ts_read_sums(sim, &live, &failed_id, err));
    if (failed_id >= 0 && steps == 1)
        return report_blow_up(sim, failed_id, err);
    if (review_lists(sim, steps, &live, failed_id >= 0))
        return TS_OK;

    sim->redoing = true;
    *rewound = true;
    sim->redone_intervals++;
    sim->step = sim->rebuilt_at;
    ts_drop_output(sim);
    return ts_rewind(&sim->dd, search_radius(sim), sim->lists.radius_nm[TS_PRUNED], err);
}
