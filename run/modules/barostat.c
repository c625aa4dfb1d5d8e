/* The barostat, and its speed.
 *
 * Its gain is the part of an excess pressure that one change of the box takes back. Above 1 it overshoots, and far
 * below it hardly moves. The gain depends on the system's stiffness, which each change measures at no cost. */
#include "io/settings/reconcile.h"
#include "run/step/services.h"
#include "src/physics/cell_rescaling.h"

/* The box changes at least so often in barostat_time. */
enum { CHANGES_IN_TAU = 25 };

/* A compressibility is left alone between the limits, so that a system in equilibrium has a constant one. */
static const double LEAST_GAIN = 0.012, USUAL_GAIN = 0.1, MOST_GAIN = 0.5, MOST_GIVEN_GAIN = 1;
/* What is left of the earlier measurements at each new one. */
static const double MEMORY = 0.75;
/* Rounding may swamp the response to a smaller strain, unless there are several. */
static const double CLEAR_STRAIN2 = 1e-6;
enum { ENOUGH_CHANGES = 8 };
/* The first change knows nothing of the stiffness, and must not crush a stiff solid. */
static const double LARGEST_DRIFT = 0.005, LARGEST_FIRST_DRIFT = 0.001;

typedef struct {
    cell_coupling coupling;
    double pressure_bar[3]; /* NaN leaves an axis alone */
    double time_ps, compressibility_per_bar;
} barostat_options;

typedef struct {
    double pressure_after_change_bar[3];
    double compressibility_per_bar; /* that it has found, or 0 */
    double stiffness_sums[2];       /* of the response in bar times the strain, and of the squared strain */
} barostat_state;

#define OPTION(name, member) .option = (name), TS_MEMBER(barostat_options, member)

static const ts_key KEYS[] = {
    {"dynamics.barostat", TS_KEY_WORD, OPTION("coupling", coupling), .fallback = "none",
     .words = TS_WORDS("none", "isotropic", "semi-isotropic", "anisotropic"),
     .help = "`semi-isotropic` scales x and y together"},
    {"dynamics.pressure", TS_KEY_PRESSURES, OPTION("pressure", pressure_bar), .fallback = "1 bar",
     .fallback_under = {[TS_UNITS_LJ] = "none"}, .dimension = TS_PRESSURE, .count = 3, TS_RANGE(-1e9, 1e9),
     .is_live = true, .help = "the barostat's target; `none` leaves an axis alone: `0 0 none bar`",
     .unset = "required there by a barostat"},
    {"dynamics.barostat_time", TS_KEY_QUANTITY, OPTION("time", time_ps), .fallback = "5 ps",
     .fallback_under = {[TS_UNITS_LJ] = "5"}, .dimension = TS_TIME, TS_RANGE(1e-9, 1e12),
     .help = "the barostat's coupling time"},
    {"dynamics.compressibility", TS_KEY_QUANTITY, OPTION("compressibility", compressibility_per_bar),
     .dimension = TS_PER_PRESSURE, TS_RANGE(1e-12, 1e6), .help = "sets the barostat's speed, and not its ensemble",
     .unset = "[by the kind of system](dynamics.md#barostats)"},
    TS_END_OF_KEYS,
};

/* An explicit barostat = none switches the other keys off. Without it, they suggest that the barostat was forgotten. */
static ts_status check_fixed_box(const ts_section *section, const ts_settings *settings, ts_error *err)
{
    for (const ts_key *key = KEYS + 1; key->option; key++)
        if (ts_option_is_given(settings, section, key->option) && !ts_option_is_given(settings, section, "coupling"))
            return ts_refuse_option(
                settings, section, key->option,
                "has no effect without a barostat; add one, such as barostat = isotropic, or remove the key", err);
    return TS_OK;
}

static bool differ(double a, double b)
{
    return !isnan(a) && !isnan(b) && a != b;
}

static ts_status check_pressures(const barostat_options *options, const ts_settings *settings, ts_error *err)
{
    const double *p = options->pressure_bar;
    if (isnan(p[0]) && isnan(p[1]) && isnan(p[2]))
        return ts_refuse_key(settings, "dynamics.barostat",
                             "needs a pressure on at least one axis; give dynamics.pressure a number", err);
    if (options->coupling == ISOTROPIC && (differ(p[0], p[1]) || differ(p[1], p[2]) || differ(p[0], p[2])))
        return ts_refuse_key(settings, "dynamics.pressure",
                             "differs between axes that barostat = isotropic scales together; give one value, or use "
                             "semi-isotropic or anisotropic",
                             err);
    if (options->coupling == SEMI_ISOTROPIC && (differ(p[0], p[1]) || isnan(p[0]) != isnan(p[1])))
        return ts_refuse_key(settings, "dynamics.pressure",
                             "differs between x and y, which barostat = semi-isotropic scales together; make them "
                             "equal, or use anisotropic",
                             err);
    for (int axis = 0; axis < 3; axis++)
        if (!isnan(p[axis]) && !settings->periodic[axis])
            return TS_REFUSE(err, ts_setting_origin(settings, "dynamics.barostat"),
                             "dynamics.barostat cannot act along %c, which is not periodic; give a pressure for each "
                             "axis, with none for %c",
                             "xyz"[axis], "xyz"[axis]);
    return TS_OK;
}

static ts_status check(ts_section *section, ts_settings *settings, ts_error *err)
{
    barostat_options *options = ts_options_of(settings, section);
    if (settings->method == TS_MINIMIZE || options->coupling == FIXED_CELL) {
        *options = (barostat_options){.pressure_bar = {NAN, NAN, NAN}}; /* so that they are not recorded */
        return settings->method == TS_MINIMIZE ? TS_OK : check_fixed_box(section, settings, err);
    }
    section->effects =
        (ts_effects){.acts = true,
                     .follows_temperature = true,
                     .steps_between_changes = options->time_ps / (CHANGES_IN_TAU * settings->timestep_ps)};
    for (int axis = 0; axis < 3; axis++)
        section->effects.holds_pressure[axis] = !isnan(options->pressure_bar[axis]);
    TS_TRY(ts_require_temperature(settings, "dynamics.barostat", "a barostat needs", err));
    TS_TRY(check_pressures(options, settings, err));
    return ts_check_coupling_time(settings, "dynamics.barostat_time", options->time_ps, err);
}

static ts_status create(ts_active_module *m, ts_error *err)
{
    barostat_state *state = m->self;
    TS_TRY(ts_claim_host_state(m, "pressure_after_change", 3, state->pressure_after_change_bar, err));
    TS_TRY(ts_claim_host_state(m, "compressibility", 1, &state->compressibility_per_bar, err));
    return ts_claim_host_state(m, "stiffness_sums", 2, state->stiffness_sums, err);
}

/* Until the stiffness is known, that of a metal, of a dense simple liquid or of water will do. */
static double compressibility_per_bar(const ts_active_module *m)
{
    const ts_settings *s = m->sim->settings;
    const barostat_options *options = m->options;
    const barostat_state *state = m->self;
    if (state->compressibility_per_bar > 0)
        return state->compressibility_per_bar;
    if (options->compressibility_per_bar > 0)
        return options->compressibility_per_bar;
    return *s->eam ? 1e-6 : s->units == TS_UNITS_LJ ? 0.05 * ts_unit_factor(TS_UNITS_LJ, TS_PER_PRESSURE) : 4.5e-5;
}

static double interval_in_tau(const ts_active_module *m)
{
    const barostat_options *options = m->options;
    return m->sim->changes.every * m->sim->settings->timestep_ps / options->time_ps;
}

static double kt_over_volume_bar(const ts_simulation *sim)
{
    return kt_at(&sim->kt, sim->step) / ts_box_volume(&sim->dd.box) * TS_BAR_PER_KJ_MOL_NM3;
}

static void draw_strain(ts_active_module *m, const ts_report *now, ts_box_change *change)
{
    const ts_simulation *sim = m->sim;
    const barostat_options *options = m->options;
    const barostat_state *state = m->self;
    const int every = sim->changes.every;
    const bool is_of_format_2 = sim->settings->began_in_format_2;
    cell_rescaling cell = {.coupling = options->coupling,
                           .mobility_per_bar = compressibility_per_bar(m) * interval_in_tau(m),
                           .kt_over_volume_bar = kt_over_volume_bar(sim),
                           .largest_drift = sim->step > every || is_of_format_2 ? LARGEST_DRIFT : LARGEST_FIRST_DRIFT};
    /* Each Gaussian acts twice, the second time in a volume that it has changed itself, and so with another spread.
     * That is worth a pressure of -kT / (4 V), which is given back. */
    const double bias_bar = is_of_format_2 ? 0 : cell.kt_over_volume_bar / 4;
    for (int axis = 0; axis < 3; axis++) {
        const double earlier = sim->step > every ? state->pressure_after_change_bar[axis] : now->pressure_bar[axis];
        cell.excess_bar[axis] = (earlier + now->pressure_bar[axis]) / 2 + bias_bar - options->pressure_bar[axis];
    }
    double strain[3];
    draw_cell_strain(&cell, sim->dd.domain.dynamics.seed, sim->step, every, strain);
    for (int axis = 0; axis < 3; axis++) {
        change->length_factor[axis] *= exp(strain[axis]);
        change->velocity_change[axis] += expm1(-strain[axis]);
    }
}

/* The bulk modulus under a sudden strain, by least squares. It is at least an ideal gas's. */
static double measure_stiffness_bar(ts_active_module *m, const ts_report *before, const ts_report *after)
{
    double *sums = ((barostat_state *)m->self)->stiffness_sums;
    sums[0] *= MEMORY;
    sums[1] *= MEMORY;
    for (int axis = 0; axis < 3; axis++) {
        const double strain = log(after->box.vector[axis][axis] / before->box.vector[axis][axis]);
        sums[0] += (before->pressure_bar[axis] - after->pressure_bar[axis]) * strain;
        sums[1] += strain * strain;
    }
    return fmax(sums[0] / (3 * sums[1]), m->sim->degrees_of_freedom / 3 * kt_over_volume_bar(m->sim));
}

static void warn_of_given_value(const ts_simulation *sim, double found_per_bar)
{
    const ts_unit_system units = sim->settings->units;
    if (sim->comm->rank == 0)
        ts_warn(sim->listener, ts_setting_origin(sim->settings, "dynamics.compressibility"),
                "dynamics.compressibility would make the barostat overshoot, so from step %lld it is %.2g %s",
                (long long)sim->step, ts_in_units(units, TS_PER_PRESSURE, found_per_bar),
                ts_unit_name(units, TS_PER_PRESSURE));
}

static void note_pressure(ts_active_module *m, const ts_report *now)
{
    barostat_state *state = m->self;
    for (int axis = 0; axis < 3; axis++)
        state->pressure_after_change_bar[axis] = now->pressure_bar[axis];
}

static void tune_speed(ts_active_module *m, const ts_report *before, const ts_report *after)
{
    const ts_settings *s = m->sim->settings;
    barostat_state *state = m->self;
    note_pressure(m, after);
    const bool is_given = ((const barostat_options *)m->options)->compressibility_per_bar > 0;
    const bool is_first = state->compressibility_per_bar == 0;
    const int64_t changes = m->sim->step / m->sim->changes.every;
    const double stiffness_bar = measure_stiffness_bar(m, before, after);
    /* A longer barostat_time asks for a slower barostat, and not for another compressibility. */
    const double interval = is_given ? interval_in_tau(m) : fmax(interval_in_tau(m), 1.0 / CHANGES_IN_TAU);
    const double gain = compressibility_per_bar(m) * interval * stiffness_bar;
    const bool is_known = state->stiffness_sums[1] > CLEAR_STRAIN2 || changes >= ENOUGH_CHANGES;
    /* The speed may rise only at changes 8, 16, 32 and so on, since one that followed the volume would bias it. Under a
     * ramp of lj_scale the response is not the strain's alone. */
    const bool may_rise =
        !is_given && changes >= ENOUGH_CHANGES && !(changes & (changes - 1)) && s->lj_scale.from == s->lj_scale.to;
    const bool is_off = gain > (is_given ? MOST_GIVEN_GAIN : MOST_GAIN) || (may_rise && gain < LEAST_GAIN);
    if (!is_known || !is_off || !isnormal(gain) || s->began_in_format_2)
        return;
    state->compressibility_per_bar = USUAL_GAIN / (interval * stiffness_bar);
    if (is_given && is_first)
        warn_of_given_value(m->sim, state->compressibility_per_bar);
}

const ts_module ts_barostat_module = {
    .name = "barostat",
    .title = "box",
    .keys = KEYS,
    .options_bytes = sizeof(barostat_options),
    .self_bytes = sizeof(barostat_state),
    .check = check,
    .create = create,
    .between_intervals = draw_strain,
    .after_change = tune_speed,
    .after_replacement = note_pressure,
};
