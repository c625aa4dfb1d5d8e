/* Imposed strain: an edge of the box has the length L0 (1 + rate t). Atoms are carried along, and keep their
 * velocities. */
#include "run/modules/strain_kernels.h"
#include "run/step/services.h"

/* Of one change */
static const double LARGEST_STRAIN = 2.5e-4;

static const char *const NO_BOX[3] = {"dynamics.strain_rate leaves no box along x",
                                      "dynamics.strain_rate leaves no box along y",
                                      "dynamics.strain_rate leaves no box along z"};

typedef struct {
    double rate_per_ps[3];
} strain_options;

static const ts_key KEYS[] = {
    {"dynamics.strain_rate", TS_KEY_REALS, .option = "rate", TS_MEMBER(strain_options, rate_per_ps),
     .dimension = TS_PER_TIME, .count = 3, TS_RANGE(-1000, 1000),
     .help = "engineering strain of each box edge: `0 0 1 /ns`"},
    TS_END_OF_KEYS,
};

static ts_status check_axis(const ts_settings *settings, int axis, ts_error *err)
{
    const char letter = "xyz"[axis];
    const ts_origin *origin = ts_setting_origin(settings, KEYS->name);
    if (!settings->periodic[axis])
        return TS_REFUSE(err, origin,
                         "dynamics.strain_rate cannot act along %c, which is not periodic; give 0 for that axis",
                         letter);
    if (ts_effects_of(settings).holds_pressure[axis])
        return TS_REFUSE(err, origin,
                         "dynamics.strain_rate and dynamics.pressure both set the box along %c; give a pressure for "
                         "each axis, with none for %c",
                         letter, letter);
    return TS_OK;
}

static ts_status check(ts_section *section, ts_settings *settings, ts_error *err)
{
    const double *rate = ((const strain_options *)ts_options_of(settings, section))->rate_per_ps;
    ts_effects *effects = &section->effects;
    *effects = (ts_effects){.steps_between_box_changes = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        if (rate[axis] == 0)
            continue;
        if (settings->method == TS_MINIMIZE)
            return ts_refuse_option(settings, section, "rate", TS_NO_TIME_PASSES, err);
        TS_TRY(check_axis(settings, axis, err));
        effects->acts = effects->strains[axis] = true;
        effects->steps_between_box_changes =
            fmin(effects->steps_between_box_changes, LARGEST_STRAIN / fabs(rate[axis] * settings->timestep_ps));
        const double steps_to_nothing = -1 / (rate[axis] * settings->timestep_ps);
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

static void update(ts_active_module *m)
{
    strain_parameters *p = m->parameters;
    p->every = m->sim->box.every;
    for (int k = 0; k < 3; k++)
        p->strain_a_step[k] = ((const strain_options *)m->options)->rate_per_ps[k] * m->sim->settings->timestep_ps;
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
    .check = check,
    .update = update,
    .before_box_change = stretch_box,
};
