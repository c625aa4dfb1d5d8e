#include "run/step/changes.h"

#include "run/step/forces.h"
#include "run/step/hooks.h"
#include "run/step/intervals.h"
#include "run/step/measure.h"
#include "run/step/planning.h"
#include "run/step/potentials.h"
#include "run/step/queue.h"

/* A grid that the user has fixed may miss pme.accuracy by this factor, or a barostat's noise could end the run. */
static const double MESH_ERROR_ALLOWANCE = 2;

static void rescale_box(ts_simulation *sim, const ts_box_change *change)
{
    ts_launch launch = {0};
    ts_box box = sim->dd.box;
    for (int k = 0; k < 3; k++) {
        launch.growth[k] = change->length_factor[k] - 1;
        launch.speeding[k] = change->velocity_change[k];
        for (int axis = 0; axis < 3; axis++)
            box.vector[axis][k] *= 1 + launch.growth[k];
    }
    ts_run_on_groups(sim, TS_KERNEL_follow_box, launch);
    ts_set_box(&sim->dd, &box);
}

static bool mesh_is_outgrown(const ts_simulation *sim)
{
    for (int axis = 0; axis < 3; axis++)
        if (fabs(sim->dd.box.vector[axis][axis] / sim->state.mesh_checked_at_nm[axis] - 1) > TS_MESH_TOLERANCE)
            return true;
    return false;
}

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

/* The lists of the interval that has just been verified still hold for these positions. */
ts_status ts_make_changes(ts_simulation *sim, ts_error *err)
{
    ts_live live;
    /* This wraps the atoms, since each image of an atom would follow the box with another rounding. */
    if (TS_IS_REPRODUCIBLE)
        TS_TRY(ts_start_interval(sim, err));
    ts_compute_forces(sim, true);
    TS_TRY(ts_measure(sim, &sim->changes.before, &live, err));
    if (!ts_is_finite(&sim->changes.before))
        return TS_OK; /* The next step fails, and says why. */
    sim->changes.awaits_measurement = true;
    const ts_box_change change = ts_modules_between_intervals(sim, &sim->changes.before);
    if (!ts_changes_box(sim->settings))
        return TS_OK;
    rescale_box(sim, &change);
    if (mesh_is_outgrown(sim))
        return renew_mesh(sim, err);
    ts_pme_follow_box(sim->pme);
    return TS_OK;
}
