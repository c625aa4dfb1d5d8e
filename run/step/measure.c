#include "run/step/measure.h"

#include "decomp/slices.h"
#include "run/step/blame.h"
#include "run/step/forces.h"
#include "run/step/intervals.h"
#include "run/step/log.h"

/* What the device has counted in the meantime is a part of the same work. */
static void complete_change(ts_simulation *sim, const ts_report *after, const ts_live *live)
{
    ts_changes *c = &sim->changes;
    const double gained = (after->potential - c->before.potential) + (after->kinetic - c->before.kinetic);
    c->awaits_measurement = false;
    c->work_kj_mol += QUANTISED(TS_HEAT_QUANTUM, gained) - (ts_heat_and_work(sim, live) - c->heat_before_kj_mol);
}

ts_status ts_measure(ts_simulation *sim, int box_uses, ts_report *report, ts_live *live, ts_error *err)
{
    ts_close_tally(sim, TS_FOR_REPORT | box_uses);
    ts_expect_in_log(sim, (ts_log_entry){TS_LOGGED_FOR_CALLER, sim->step, box_uses});
    TS_TRY(ts_read_sums(sim, live, err));
    if (sim->settings->method == TS_MINIMIZE)
        ts_report_at_rest(sim, live->sum, report);
    else
        ts_report_in_motion(sim, sim->step, live->sum, report);
    if (sim->changes.awaits_measurement)
        complete_change(sim, report, live);
    live->heat = ts_heat_and_work(sim, live);
    report->conserved -= live->heat;
    return TS_OK;
}

ts_status ts_engine_evaluate(ts_simulation *sim, ts_report *report, double *forces, ts_error *err)
{
    ts_live live;
    TS_TRY(ts_start_interval(sim, err));
    ts_compute_forces(sim, true);
    TS_TRY(ts_read_sums(sim, &live, err));
    ts_drop_tally(sim);
    ts_report_at_rest(sim, live.sum, report);
    if (!ts_is_finite(report))
        return ts_report_non_finite(sim, err);
    return forces ? ts_collect_exported(&sim->dd, TS_KERNEL_export_forces, 3 * sizeof *forces, forces, err) : TS_OK;
}
