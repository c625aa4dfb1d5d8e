/* A ramp of forces.lj_scale. Each change rewrites the table of Lennard-Jones coefficients. */
#include "run/step/potentials.h"
#include "run/step/services.h"

enum { LEAST_CHANGES = 100 };

static ts_status check(ts_section *section, ts_settings *settings, ts_error *err)
{
    (void)err;
    section->effects = (ts_effects){.acts = settings->lj_scale.from != settings->lj_scale.to,
                                    .ramped_key = "forces.lj_scale",
                                    .steps_between_changes = (double)settings->steps / LEAST_CHANGES};
    return TS_OK;
}

static void follow_ramp(ts_active_module *m)
{
    ts_set_lj_scale(m->sim, ts_lj_scale_at(m->sim->settings, m->sim->step));
}

static ts_status create(ts_active_module *m, ts_error *err)
{
    (void)err;
    follow_ramp(m);
    return TS_OK;
}

static void between_intervals(ts_active_module *m, const ts_report *now)
{
    (void)now;
    follow_ramp(m);
}

const ts_module ts_lj_ramp_module = {
    .name = "lj_ramp",
    .check = check,
    .create = create,
    .between_intervals = between_intervals,
};
