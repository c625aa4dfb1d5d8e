#include "run/step/measure.h"

#include "decomp/slices.h"
#include "run/step/blame.h"
#include "run/step/forces.h"
#include "run/step/hooks.h"
#include "run/step/intervals.h"
#include "run/step/potentials.h"
#include "run/step/queue.h"

#include <string.h>

static void fill_report(const ts_simulation *sim, const double *sum, const double mvv[TS_TENSOR], ts_report *report)
{
    const ts_dynamics *dynamics = &sim->dd.domain.dynamics;
    double tail_virial;
    const double volume = ts_box_volume(&sim->dd.box), tail = ts_tail_energy(sim, &tail_virial);
    *report = (ts_report){.step = sim->step, .time_ps = (double)sim->step * dynamics->timestep_ps, .box = sim->dd.box};
    report->term[TS_REPORTED(TS_E_COULOMB)] = ts_constant_coulomb(sim, &sim->work.charges, report->virial);
    report->term[TS_REPORTED(TS_E_LJ)] = tail;
    for (int k = TS_XX; k <= TS_ZZ; k++)
        report->virial[k] += tail_virial;
    double virial[TS_TENSOR];
    memcpy(virial, sum + TS_SUM_VIRIAL, sizeof virial);
    ts_add_module_tallies(sim, sum, report, virial);
    for (int term = 0; term < TS_ENERGY_TERMS; term++)
        report->term[TS_REPORTED(term)] += sum[TS_SUM_ENERGY + term];
    for (int term = 0; term < TS_REPORT_TERMS; term++)
        report->potential += report->term[term];
    for (int k = 0; k < TS_TENSOR; k++) {
        report->virial[k] += virial[k];
        report->pressure_bar[k] = (mvv[k] + report->virial[k]) / volume * TS_BAR_PER_KJ_MOL_NM3;
    }
    report->kinetic = (mvv[TS_XX] + mvv[TS_YY] + mvv[TS_ZZ]) / 2;
    report->conserved = report->potential + report->kinetic;
    if (sim->degrees_of_freedom > 0)
        report->temperature_k = 2 * report->kinetic / (sim->degrees_of_freedom * TS_BOLTZMANN_KJ_MOL_K);
    report->density_kg_m3 = sim->dd.totals.mass_amu / volume * TS_KG_M3_PER_AMU_NM3;
}

static void complete_change(ts_simulation *sim, const ts_report *after)
{
    ts_changes *c = &sim->changes;
    c->awaits_measurement = false;
    c->work_kj_mol +=
        QUANTISED(TS_HEAT_QUANTUM, (after->potential - c->before.potential) + (after->kinetic - c->before.kinetic));
    ts_modules_after_change(sim, &c->before, after);
}

static const double AT_REST[TS_TENSOR] = {0};

ts_status ts_measure(ts_simulation *sim, ts_report *report, ts_live *live, ts_error *err)
{
    const bool minimises = sim->settings->method == TS_MINIMIZE;
    ts_run_on_groups(sim, minimises ? TS_KERNEL_probe_slope : TS_KERNEL_observe_motion,
                     (ts_launch){.step_offset = (int32_t)sim->step, .component = sim->product_exponent});
    if (!minimises)
        ts_modules_measure(sim);
    TS_TRY(ts_read_sums(sim, live, err));
    ts_clear_sums(sim, TS_SUM_MODULES, TS_SUM_MODULES + sim->modules.n_sums);
    fill_report(sim, live->sum, minimises ? AT_REST : &live->sum[TS_SUM_KINETIC], report);
    if (!minimises)
        ts_modules_report(sim, live->sum, report);
    if (sim->changes.awaits_measurement)
        complete_change(sim, report);
    live->heat += live->sum[TS_SUM_HEAT] + sim->changes.work_kj_mol;
    report->conserved -= live->heat;
    return TS_OK;
}

bool ts_is_finite(const ts_report *report)
{
    return isfinite(report->conserved + report->virial[TS_XX] + report->virial[TS_YY] + report->virial[TS_ZZ]);
}

ts_status ts_engine_evaluate(ts_simulation *sim, ts_report *report, double *forces, ts_error *err)
{
    ts_live live;
    TS_TRY(ts_start_interval(sim, err));
    ts_compute_forces(sim, true);
    TS_TRY(ts_read_sums(sim, &live, err));
    fill_report(sim, live.sum, AT_REST, report);
    if (!ts_is_finite(report))
        return ts_report_non_finite(sim, err);
    return forces ? ts_collect_exported(&sim->dd, TS_KERNEL_export_forces, 3 * sizeof *forces, forces, err) : TS_OK;
}
