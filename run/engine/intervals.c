/* The life of a pair list: built, used for an interval of steps, and then checked against what the atoms really did. */
#include "run/engine/state.h"

ts_status ts_start_interval(ts_simulation *sim, ts_error *err)
{
    ts_enter_phase(sim, TS_PHASE_REBUILD);
    ts_rebuild(&sim->dd, sim->lists.radius_nm[TS_SEARCHED], sim->lists.radius_nm[TS_PRUNED], err);
    ts_enter_phase(sim, TS_NO_PHASE);
    sim->rebuilt_at = sim->step;
    return err->status;
}

ts_status ts_read_sums(ts_simulation *sim, ts_live *live, int64_t *id, ts_error *err)
{
    ts_download(&sim->processor, live, sim->dd.domain.live, sizeof *live);
    TS_TRY(ts_decomposition_agree(&sim->dd, err));
    double failed = (double)live->failed_atom;
    ts_comm_sum(sim->comm, live->sum, TS_SUMS);
    ts_comm_max(sim->comm, &failed, 1);
    *id = (int64_t)failed - 1;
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
    if (failed_id >= 0 || (live.sum[TS_SUM_STRAYS] > 0 && steps > 1))
        ts_list_schedule_shorten(&sim->lists, steps);
    else if (ts_list_schedule_review(&sim->lists, steps, &live.sum[TS_SUM_SEARCH_TRAVEL]))
        return TS_OK;

    *rewound = true;
    sim->redone_intervals++;
    sim->step = sim->rebuilt_at;
    ts_drop_output(sim);
    return ts_rewind(&sim->dd, sim->lists.radius_nm[TS_SEARCHED], sim->lists.radius_nm[TS_PRUNED], err);
}
