/* The barostat's strains, and its speed.
 *
 * Its gain is the part of an excess pressure that one change of the box takes back. Above 1 it overshoots, and far
 * below it hardly moves. The gain depends on the system's stiffness, which each change measures at no cost. */
#include "run/step/state.h"
#include "src/kernels/baths.h"
#include "src/model/unit_systems.h"
#include "src/physics/cell_rescaling.h"

/* A compressibility is left alone between the limits, so that a system in equilibrium has a constant one. */
static const double LEAST_GAIN = 0.012, USUAL_GAIN = 0.1, MOST_GAIN = 0.5, MOST_GIVEN_GAIN = 1;
/* What is left of the earlier measurements at each new one. */
static const double MEMORY = 0.75;
/* Rounding may swamp the response to a smaller strain, unless there are several. */
static const double CLEAR_STRAIN2 = 1e-6;
enum { ENOUGH_CHANGES = 8 };
/* The first change is made blind, and must not crush a stiff solid. */
static const double LARGEST_DRIFT = 0.005, LARGEST_FIRST_DRIFT = 0.001;

/* Until the stiffness is known, that of a metal, of a dense simple liquid or of water will do. */
static double compressibility_per_bar(const ts_simulation *sim)
{
    const ts_settings *s = sim->settings;
    if (sim->baths.compressibility_per_bar > 0)
        return sim->baths.compressibility_per_bar;
    if (s->compressibility_per_bar > 0)
        return s->compressibility_per_bar;
    return *s->eam ? 1e-6 : s->units == TS_UNITS_LJ ? 0.05 * ts_unit_factor(TS_UNITS_LJ, TS_PER_PRESSURE) : 4.5e-5;
}

static double interval_in_tau(const ts_simulation *sim)
{
    return sim->adjustments.every * sim->settings->timestep_ps / sim->settings->barostat_time_ps;
}

static double kt_over_volume_bar(const ts_simulation *sim)
{
    return bath_kt(&sim->dd.domain.dynamics, sim->step) / ts_box_volume(&sim->dd.box) * TS_BAR_PER_KJ_MOL_NM3;
}

void ts_draw_barostat_strain(const ts_simulation *sim, const ts_report *now, double strain[3])
{
    const ts_settings *s = sim->settings;
    const int every = sim->adjustments.every;
    cell_rescaling cell = {.barostat = s->barostat,
                           .mobility_per_bar = compressibility_per_bar(sim) * interval_in_tau(sim),
                           .kt_over_volume_bar = kt_over_volume_bar(sim),
                           .largest_drift =
                               sim->step > every || s->began_in_format_2 ? LARGEST_DRIFT : LARGEST_FIRST_DRIFT};
    /* Each Gaussian acts twice, the second time in a volume that it has changed itself, and so with another spread.
     * That is worth a pressure of -kT / (4 V), which is given back. */
    const double bias_bar = s->began_in_format_2 ? 0 : cell.kt_over_volume_bar / 4;
    for (int axis = 0; axis < 3; axis++) {
        const double settled = sim->step > every ? sim->baths.settled_pressure_bar[axis] : now->pressure_bar[axis];
        cell.excess_bar[axis] = (settled + now->pressure_bar[axis]) / 2 + bias_bar - s->pressure_bar[axis];
    }
    draw_cell_strain(&cell, sim->dd.domain.dynamics.seed, sim->step, every, strain);
    ts_comm_broadcast(sim->comm, strain, 3 * sizeof *strain);
}

/* The bulk modulus under a sudden strain, by least squares. It is at least an ideal gas's. */
static double measure_stiffness_bar(ts_simulation *sim, const ts_report *before, const ts_report *after)
{
    double *sums = sim->baths.stiffness_sums;
    sums[0] *= MEMORY;
    sums[1] *= MEMORY;
    for (int axis = 0; axis < 3; axis++) {
        const double strain = log(after->box.vector[axis][axis] / before->box.vector[axis][axis]);
        sums[0] += (before->pressure_bar[axis] - after->pressure_bar[axis]) * strain;
        sums[1] += strain * strain;
    }
    return fmax(sums[0] / (3 * sums[1]), sim->dd.domain.dynamics.degrees_of_freedom / 3 * kt_over_volume_bar(sim));
}

static void warn_of_given_value(const ts_simulation *sim)
{
    const ts_unit_system units = sim->settings->units;
    if (sim->comm->rank == 0)
        ts_warn(sim->listener, ts_setting_origin(sim->settings, "dynamics.compressibility"),
                "dynamics.compressibility would make the barostat overshoot, so from step %lld it is %.2g %s",
                (long long)sim->step, ts_in_units(units, TS_PER_PRESSURE, sim->baths.compressibility_per_bar),
                ts_unit_name(units, TS_PER_PRESSURE));
}

void ts_tune_barostat(ts_simulation *sim, const ts_report *before, const ts_report *after)
{
    const ts_settings *s = sim->settings;
    const bool is_given = s->compressibility_per_bar > 0, is_first = sim->baths.compressibility_per_bar == 0;
    const int64_t changes = sim->step / sim->adjustments.every;
    const double stiffness_bar = measure_stiffness_bar(sim, before, after);
    /* A longer barostat_time asks for a slower barostat, and not for another compressibility. */
    const double interval = is_given ? interval_in_tau(sim) : fmax(interval_in_tau(sim), 1.0 / TS_COUPLINGS_IN_TAU);
    const double gain = compressibility_per_bar(sim) * interval * stiffness_bar;
    const bool is_known = sim->baths.stiffness_sums[1] > CLEAR_STRAIN2 || changes >= ENOUGH_CHANGES;
    /* Ever more rarely, or a speed that followed the volume would bias it. A ramp changes the pressure by itself. */
    const bool may_rise =
        !is_given && changes >= ENOUGH_CHANGES && !(changes & (changes - 1)) && s->lj_scale.from == s->lj_scale.to;
    const bool is_off = gain > (is_given ? MOST_GIVEN_GAIN : MOST_GAIN) || (may_rise && gain < LEAST_GAIN);
    if (!is_known || !is_off || !isnormal(gain) || s->began_in_format_2)
        return;
    sim->baths.compressibility_per_bar = USUAL_GAIN / (interval * stiffness_bar);
    if (is_given && is_first)
        warn_of_given_value(sim);
}
