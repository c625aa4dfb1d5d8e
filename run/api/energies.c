/* What is measured of the whole system. */
#include "io/output/report_form.h"
#include "run/api/handle.h"

#include <string.h>

static const char potential_name[] = "potential";

static ts_report_form form_of(const tessera_simulation *sim)
{
    return ts_report_form_of(&sim->job.settings, sim->job.topology);
}

const char *tessera_units(const tessera_simulation *sim)
{
    return ts_unit_system_name(sim->job.settings.units);
}

const char *tessera_energy_name(const tessera_simulation *sim, int index)
{
    const ts_report_form form = form_of(sim);
    int shown = 0;
    for (int term = 0; term < TS_REPORT_TERMS; term++)
        if (form.term_names[term] && shown++ == index)
            return form.term_names[term];
    return index == shown ? potential_name : NULL;
}

/* Null for a name that the system has no term of. */
static const double *find_energy(const tessera_simulation *sim, const char *name)
{
    const ts_report_form form = form_of(sim);
    for (int term = 0; term < TS_REPORT_TERMS; term++)
        if (form.term_names[term] && strcmp(form.term_names[term], name) == 0)
            return &sim->report.term[term];
    return strcmp(name, potential_name) == 0 ? &sim->report.potential : NULL;
}

static ts_status get_energy(tessera_simulation *sim, const char *name, double *energy, ts_error *err)
{
    TS_TRY(ts_begin_call(sim, err));
    const double *found = name ? find_energy(sim, name) : NULL;
    if (!found)
        ts_fail(err, TS_BAD_INPUT, NULL, "this system has no energy term `%.100s`; tessera_energy_name lists them",
                name ? name : "");
    TS_TRY(ts_require_argument(sim, energy, "energy", err));
    TS_TRY(ts_ensure_measured(sim, err));
    if (found)
        *energy = ts_in_units(sim->job.settings.units, TS_ENERGY, *found);
    return TS_OK;
}

tessera_status tessera_get_energy(tessera_simulation *sim, const char *name, double *energy, tessera_error *error)
{
    ts_error err;
    get_energy(sim, name, energy, &err);
    return ts_end_call(sim, &err, error);
}

static void spell_out_tensor(const double tensor[TS_TENSOR], double unit, double rows[3][3])
{
    static const int component[3][3] = {{TS_XX, TS_XY, TS_XZ}, {TS_XY, TS_YY, TS_YZ}, {TS_XZ, TS_YZ, TS_ZZ}};
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++)
            rows[i][k] = tensor[component[i][k]] / unit;
}

static ts_status get_report(tessera_simulation *sim, tessera_report *out, ts_error *err)
{
    TS_TRY(ts_begin_call(sim, err));
    TS_TRY(ts_require_argument(sim, out, "report", err));
    TS_TRY(ts_ensure_measured(sim, err));
    const ts_report *now = &sim->report;
    const ts_settings *settings = &sim->job.settings;
    const ts_unit_system units = settings->units;
    const double *p = now->pressure_bar;
    *out = (tessera_report){.time = ts_in_units(units, TS_TIME, now->time_ps),
                            .potential = ts_in_units(units, TS_ENERGY, now->potential),
                            .kinetic = ts_in_units(units, TS_ENERGY, now->kinetic),
                            .conserved = ts_in_units(units, TS_ENERGY, now->conserved),
                            .temperature = ts_in_units(units, TS_TEMPERATURE, now->temperature_k),
                            .density = ts_in_units(units, TS_DENSITY, now->density_kg_m3),
                            .pressure = ts_in_units(units, TS_PRESSURE, (p[TS_XX] + p[TS_YY] + p[TS_ZZ]) / 3),
                            .has_converged =
                                settings->method == TS_MINIMIZE && ts_simulation_plan(sim->job.sim).has_converged};
    spell_out_tensor(p, ts_unit_factor(units, TS_PRESSURE), out->pressure_tensor);
    spell_out_tensor(now->virial, ts_unit_factor(units, TS_ENERGY), out->virial);
    return TS_OK;
}

tessera_status tessera_get_report(tessera_simulation *sim, tessera_report *report, tessera_error *error)
{
    ts_error err;
    get_report(sim, report, &err);
    return ts_end_call(sim, &err, error);
}
