/* Changes between two intervals: of the box, by the barostat and by strain, and of the Lennard-Jones scale. */
#include "run/step/state.h"

enum { RAMP_STAGES = 100 };

/* Of one adjustment */
static const double LARGEST_IMPOSED_STRAIN = 2.5e-4;

/* A grid that the user has fixed may miss pme.accuracy by this factor, or a barostat's noise could end the run. */
static const double MESH_ERROR_ALLOWANCE = 2;

static bool is_strained(const ts_settings *s)
{
    return s->strain_rate_per_ps[0] != 0 || s->strain_rate_per_ps[1] != 0 || s->strain_rate_per_ps[2] != 0;
}

bool ts_box_changes(const ts_settings *settings)
{
    return settings->method == TS_DYNAMICS && (settings->barostat != TS_BAROSTAT_NONE || is_strained(settings));
}

static bool lj_is_ramped(const ts_settings *s)
{
    return s->lj_scale.from != s->lj_scale.to && s->steps > 0;
}

int ts_adjustment_interval(const ts_settings *settings)
{
    double steps = INFINITY;
    if (settings->barostat != TS_BAROSTAT_NONE)
        steps = settings->barostat_time_ps / (TS_COUPLINGS_IN_TAU * settings->timestep_ps);
    for (int axis = 0; axis < 3; axis++)
        steps = fmin(steps, LARGEST_IMPOSED_STRAIN / fabs(settings->strain_rate_per_ps[axis] * settings->timestep_ps));
    if (lj_is_ramped(settings))
        steps = fmin(steps, (double)settings->steps / RAMP_STAGES);
    return isinf(steps) ? 0 : ts_round_interval(steps);
}

/* The run's last adjustment reaches the ramp's end. */
double ts_lj_scale_in_force(const ts_settings *s, int64_t step)
{
    const int every = ts_adjustment_interval(s);
    if (!lj_is_ramped(s) || !every)
        return s->lj_scale.from;
    const int64_t done = step / every, all = s->steps / every;
    return s->lj_scale.from + (s->lj_scale.to - s->lj_scale.from) * fmin((double)done / (double)all, 1);
}

/* Imposed strain carries the atoms along and leaves their velocities alone. */
static void rescale_box(ts_simulation *sim, const double barostat_strain[3])
{
    const ts_settings *s = sim->settings;
    const double now_ps = (double)sim->step * s->timestep_ps,
                 then_ps = now_ps - sim->adjustments.every * s->timestep_ps;
    ts_launch launch = {0};
    ts_box box = sim->dd.box;
    for (int k = 0; k < 3; k++) {
        const double strain = barostat_strain[k], rate = s->strain_rate_per_ps[k];
        launch.growth[k] = exp(strain) * (1 + rate * now_ps) / (1 + rate * then_ps) - 1;
        launch.speeding[k] = expm1(-strain);
        for (int axis = 0; axis < 3; axis++)
            box.vector[axis][k] *= 1 + launch.growth[k];
    }
    ts_run_on_groups(sim, TS_KERNEL_follow_box, launch);
    ts_set_box(&sim->dd, &box);
}

static bool mesh_is_outgrown(const ts_simulation *sim)
{
    for (int axis = 0; axis < 3; axis++)
        if (fabs(sim->dd.box.vector[axis][axis] / sim->baths.mesh_checked_at_nm[axis] - 1) > TS_MESH_TOLERANCE)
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
    } else if (refusal.status != TS_OK && !sim->adjustments.has_warned_of_mesh) {
        sim->adjustments.has_warned_of_mesh = true;
        if (sim->comm->rank == 0)
            ts_warn(sim->listener, NULL, "from step %lld the mesh stays as it is in a changing box: %s",
                    (long long)sim->step, refusal.message);
    }
    for (int axis = 0; axis < 3; axis++)
        sim->baths.mesh_checked_at_nm[axis] = sim->dd.box.vector[axis][axis];
    return ts_pme_set_plan(sim->pme, &sim->ewald, err);
}

/* The lists of the interval that has just been verified still hold for these positions. */
ts_status ts_adjust(ts_simulation *sim, ts_error *err)
{
    ts_live live;
    /* Not for the lists, but to wrap the atoms: each image would follow the box with another rounding. */
    if (TS_IS_REPRODUCIBLE)
        TS_TRY(ts_start_interval(sim, err));
    ts_compute_forces(sim, true);
    TS_TRY(ts_measure(sim, &sim->adjustments.before, &live, err));
    if (!ts_is_finite(&sim->adjustments.before))
        return TS_OK; /* The next step fails, and says why. */
    sim->adjustments.is_unsettled = true;
    if (lj_is_ramped(sim->settings))
        ts_set_lj_scale(sim, ts_lj_scale_in_force(sim->settings, sim->step));
    if (!ts_box_changes(sim->settings))
        return TS_OK;
    double strain[3] = {0, 0, 0};
    if (sim->settings->barostat != TS_BAROSTAT_NONE)
        ts_draw_barostat_strain(sim, &sim->adjustments.before, strain);
    rescale_box(sim, strain);
    if (mesh_is_outgrown(sim))
        return renew_mesh(sim, err);
    ts_pme_follow_box(sim->pme);
    return TS_OK;
}

void ts_settle(ts_simulation *sim, const ts_report *after)
{
    ts_adjustments *a = &sim->adjustments;
    a->is_unsettled = false;
    a->work_kj_mol +=
        QUANTISED(TS_HEAT_QUANTUM, (after->potential - a->before.potential) + (after->kinetic - a->before.kinetic));
    for (int axis = 0; axis < 3; axis++)
        sim->baths.settled_pressure_bar[axis] = after->pressure_bar[axis];
    if (sim->settings->barostat != TS_BAROSTAT_NONE)
        ts_tune_barostat(sim, &a->before, after);
}
