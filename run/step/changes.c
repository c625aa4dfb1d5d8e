#include "run/step/changes.h"

#include "run/step/box.h"
#include "run/step/forces.h"
#include "run/step/hooks.h"
#include "run/step/intervals.h"
#include "run/step/log.h"
#include "run/step/measure.h"
#include "run/step/planning.h"
#include "run/step/potentials.h"

/* A grid that the user has fixed may miss pme.accuracy by this factor, or a barostat's noise could end the run. */
static const double MESH_ERROR_ALLOWANCE = 2;

static ts_status renew_mesh(ts_simulation *sim, ts_error *err)
{
    ts_error refusal = {0};
    if (sim->ewald.order && ts_replan_mesh(sim, &refusal) == TS_OK) {
        ts_set_pair_potential(sim);
    } else if (refusal.status != TS_OK && !sim->settings->began_in_format_2 &&
               !ts_mesh_is_within(sim, MESH_ERROR_ALLOWANCE)) {
        return ts_fail(err, TS_FAILED, NULL, "at step %lld the box has outgrown its mesh: %s", (long long)sim->step,
                       refusal.message);
    } else if (refusal.status != TS_OK && !sim->changes.has_warned_of_mesh) {
        sim->changes.has_warned_of_mesh = true;
        if (sim->comm->rank == 0)
            ts_warn(sim->listener, NULL, "from step %lld the mesh stays as it is in a changing box: %s",
                    (long long)sim->step, refusal.message);
    }
    for (int axis = 0; axis < 3; axis++)
        sim->state.mesh_checked_at_nm[axis] = sim->dd.box.vector[axis][axis];
    return ts_pme_set_plan(sim->pme, &sim->ewald, err);
}

/* The lists of the interval that has just been verified still hold for these positions, but not for a new box. */
static ts_status measure_before_change(ts_simulation *sim, int box_uses, ts_error *err)
{
    ts_changes *c = &sim->changes;
    ts_live live;
    if (TS_IS_REPRODUCIBLE || sim->box.every)
        TS_TRY(ts_start_interval(sim, err));
    ts_compute_forces(sim, true);
    TS_TRY(ts_measure(sim, box_uses, &c->before, &live, err));
    c->heat_before_kj_mol = live.heat;
    c->awaits_measurement = ts_is_finite(&c->before);
    return TS_OK;
}

/* A run of format 2 takes the pressure at the very positions that are scaled. */
static ts_status change_box_between_steps(ts_simulation *sim, ts_error *err)
{
    ts_live live;
    sim->steps_ahead = -1; /* The modules' kernels expect to come a step before the change. */
    measure_before_change(sim, TS_BEFORE_BOX_CHANGE, err);
    sim->steps_ahead = 0;
    if (err->status != TS_OK || !sim->changes.awaits_measurement)
        return err->status;
    ts_queue_box_change(sim, true);
    ts_expect_in_log(sim, (ts_log_entry){.kind = TS_LOGGED_BOX, .step = sim->step});
    return ts_read_sums(sim, &live, err);
}

ts_status ts_make_changes(ts_simulation *sim, ts_error *err)
{
    const bool is_due = sim->changes.every && sim->step % sim->changes.every == 0;
    const bool changes_energy = is_due || (sim->ewald.order && ts_mesh_is_outgrown(sim));
    if (is_due && sim->box.every && sim->settings->began_in_format_2)
        TS_TRY(change_box_between_steps(sim, err));
    else if (changes_energy)
        TS_TRY(measure_before_change(sim, ts_box_uses_of_tally(sim, sim->step) & TS_AFTER_BOX_CHANGE, err));
    if (changes_energy && !sim->changes.awaits_measurement)
        return TS_OK; /* The next step fails, and says why. */
    if (is_due)
        ts_modules_between_intervals(sim, &sim->changes.before);
    ts_foresee_mesh_renewal(sim);
    return ts_mesh_is_outgrown(sim) ? renew_mesh(sim, err) : TS_OK;
}
