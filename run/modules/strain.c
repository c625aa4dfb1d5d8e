/* Imposed strain: an edge of the box has the length L0 (1 + rate t). Atoms are carried along, and keep their
 * velocities. An edge's speed is the rate times L0. */
#include "run/modules/strain_kernels.h"
#include "run/step/services.h"

/* Of one change */
static const double LARGEST_STRAIN = 2.5e-4;

/* That the changes are spaced for, where only a speed is given */
static const double SHORTEST_EDGE_NM = 2;

static const char *const NO_BOX[3] = {"dynamics.strain_rate leaves no box along x",
                                      "dynamics.strain_rate leaves no box along y",
                                      "dynamics.strain_rate leaves no box along z"};

typedef struct {
    double rate_per_ps[3], speed_nm_ps[3];
} strain_options;

static double reduced_unit_nm_ps(void)
{
    return ts_unit_factor(TS_UNITS_LJ, TS_LENGTH) / ts_unit_factor(TS_UNITS_LJ, TS_TIME);
}

static const ts_own_quantity SPEED = {"speed",
                                      "a number followed by nm/ps, nm/ns, A/ps or m/s",
                                      {{"nm/ps", 1}, {"nm/ns", 1e-3}, {"A/ps", 0.1}, {"m/s", 1e-3}},
                                      reduced_unit_nm_ps};

static const ts_key KEYS[] = {
    {"dynamics.strain_rate", TS_KEY_REALS, .option = "rate", TS_MEMBER(strain_options, rate_per_ps),
     .dimension = TS_PER_TIME, .count = 3, TS_RANGE(-1000, 1000),
     .help = "engineering strain of each box edge: `0 0 1 /ns`"},
    {"dynamics.edge_speed", TS_KEY_REALS, .option = "speed", TS_MEMBER(strain_options, speed_nm_ps), .quantity = &SPEED,
     .count = 3, TS_RANGE(-1000, 1000), .help = "in place of `strain_rate`, how fast each edge grows: `0 0 1 nm/ns`"},
    TS_END_OF_KEYS,
};

static ts_status check_axis(const ts_settings *settings, const char *key, int axis, ts_error *err)
{
    const char letter = "xyz"[axis];
    const ts_origin *origin = ts_setting_origin(settings, key);
    if (!settings->periodic[axis])
        return TS_REFUSE(err, origin, "%s cannot act along %c, which is not periodic; give 0 for that axis", key,
                         letter);
    if (ts_effects_of(settings).holds_pressure[axis])
        return TS_REFUSE(err, origin,
                         "%s and dynamics.pressure both set the box along %c; give a pressure for "
                         "each axis, with none for %c",
                         key, letter, letter);
    return TS_OK;
}

static bool has_speed(const strain_options *options)
{
    return options->speed_nm_ps[0] != 0 || options->speed_nm_ps[1] != 0 || options->speed_nm_ps[2] != 0;
}

static ts_status check(ts_section *section, ts_settings *settings, ts_error *err)
{
    const strain_options *options = ts_options_of(settings, section);
    const double *rate = options->rate_per_ps;
    const bool by_speed = has_speed(options);
    const char *option = by_speed ? "speed" : "rate";
    ts_effects *effects = &section->effects;
    *effects = (ts_effects){.steps_between_box_changes = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        if (by_speed && rate[axis] != 0)
            return ts_refuse_option(settings, section, option,
                                    "cannot be combined with dynamics.strain_rate; keep one of the two", err);
        if (rate[axis] == 0 && options->speed_nm_ps[axis] == 0)
            continue;
        if (settings->method == TS_MINIMIZE)
            return ts_refuse_option(settings, section, option, TS_NO_TIME_PASSES, err);
        TS_TRY(check_axis(settings, ts_option_name(settings, section, option), axis, err));
        effects->acts = effects->needs_time = effects->strains[axis] = true;
        const double fastest_per_ps = by_speed ? options->speed_nm_ps[axis] / SHORTEST_EDGE_NM : rate[axis];
        effects->steps_between_box_changes =
            fmin(effects->steps_between_box_changes, LARGEST_STRAIN / fabs(fastest_per_ps * settings->timestep_ps));
        const double steps_to_nothing = by_speed ? 0 : -1 / (rate[axis] * settings->timestep_ps);
        if (steps_to_nothing > 0 && (!effects->limit || steps_to_nothing < effects->limiting_step)) {
            effects->limit = NO_BOX[axis];
            effects->limiting_step = steps_to_nothing;
        }
    }
    if (effects->limit && (double)settings->steps >= effects->limiting_step)
        return TS_REFUSE(err, ts_setting_origin(settings, KEYS->name),
                         "%s by the last step; compress more slowly, or for fewer steps", effects->limit);
    return TS_OK;
}

/* `self` is the edges at step 0. */
static ts_status create(ts_active_module *m, ts_error *err)
{
    const strain_options *options = m->options;
    const ts_settings *settings = m->sim->settings;
    double *edge_nm = m->self;
    if (!has_speed(options))
        return TS_OK;
    TS_TRY(ts_claim_host_state(m, "first_edges", 3, edge_nm, err));
    for (int k = 0; k < 3; k++) {
        if (edge_nm[k] == 0)
            edge_nm[k] = m->sim->dd.box.vector[k][k];
        if (edge_nm[k] + options->speed_nm_ps[k] * settings->timestep_ps * (double)settings->steps <= 0)
            return TS_REFUSE(err, ts_option_origin(settings, m->section, "speed"),
                             "dynamics.edge_speed leaves no box along %c by the last step; compress more slowly, or "
                             "for fewer steps",
                             "xyz"[k]);
    }
    return TS_OK;
}

static void update(ts_active_module *m)
{
    const strain_options *options = m->options;
    const double *edge_nm = m->self;
    strain_parameters *p = m->parameters;
    p->every = m->sim->box.every;
    for (int k = 0; k < 3; k++)
        p->strain_a_step[k] = (has_speed(options) ? options->speed_nm_ps[k] / edge_nm[k] : options->rate_per_ps[k]) *
                              m->sim->settings->timestep_ps;
}

static void stretch_box(ts_active_module *m)
{
    ts_launch_once(m, &ask_for_strain_kernel, 0);
}

const ts_module ts_strain_module = {
    .name = "strain",
    .title = "box",
    .keys = KEYS,
    .options_bytes = sizeof(strain_options),
    .parameter_bytes = sizeof(strain_parameters),
    .self_bytes = sizeof(double[3]),
    .check = check,
    .create = create,
    .update = update,
    .before_box_change = stretch_box,
};
