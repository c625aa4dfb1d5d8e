#include "io/input.h"

#include "io/formats/text.h"
#include "io/settings/entries.h"
#include "io/settings/values.h"

static ts_status interpret(const ts_entries *entries, ts_settings *settings, ts_error *err)
{
    for (int k = 0; k < ts_n_keys; k++) {
        const ts_key *key = &ts_keys[k];
        if (entries->text[k]) {
            TS_TRY(ts_parse_value(key, entries->text[k], &entries->origin[k], settings, err));
            settings->given[settings->n_given].key = key->name;
            settings->given[settings->n_given++].origin = entries->origin[k];
        } else if (key->fallback) {
            TS_TRY(ts_parse_value(key, key->fallback, &settings->run_file, settings, err));
        }
    }
    return TS_OK;
}

static ts_status check_forces(const ts_settings *settings, ts_error *err)
{
    if (settings->cutoff_nm == 0)
        return TS_REFUSE(err, &settings->run_file,
                         "forces.cutoff is not given; add the force field's under [forces], such as cutoff = 0.9 nm");
    for (int d = 0; d < 3; d++)
        if (settings->pme_grid[d] > 0 && settings->pme_grid[d] < settings->pme_order)
            return TS_REFUSE(err, ts_setting_origin(settings, "pme.grid"),
                             "pme.grid has fewer points along an axis than pme.order; use at least %d",
                             settings->pme_order);
    return TS_OK;
}

static ts_status check_dynamics(const ts_settings *settings, ts_error *err)
{
    const bool has_thermostat = settings->thermostat != TS_THERMOSTAT_NONE;
    if (settings->temperature_k < 0 && (has_thermostat || settings->velocities == TS_VELOCITIES_RANDOM))
        return TS_REFUSE(err,
                         ts_setting_origin(settings, has_thermostat ? "dynamics.thermostat" : "dynamics.velocities"),
                         "%s a temperature; add one under [dynamics], such as temperature = 300 K",
                         has_thermostat ? "a thermostat needs" : "random velocities need");
    if (has_thermostat && settings->thermostat_time_ps < settings->timestep_ps)
        return TS_REFUSE(err, ts_setting_origin(settings, "dynamics.thermostat_time"),
                         "dynamics.thermostat_time is shorter than a step; use at least %g ps", settings->timestep_ps);
    return TS_OK;
}

static ts_status read_on_this_rank(ts_entries *entries, const char *path, const char *const *overrides, int n_overrides,
                                   ts_settings *settings, ts_error *err)
{
    *settings = (ts_settings){.steps = -1, .temperature_k = -1, .seed = -1};
    if (path) {
        settings->run_file = ts_origin_at(path, 0);
        TS_TRY(ts_entries_read_file(entries, path, err));
    }
    for (int o = 0; o < n_overrides; o++)
        TS_TRY(ts_entries_override(entries, overrides[o], err));
    TS_TRY(interpret(entries, settings, err));
    TS_TRY(check_forces(settings, err));
    return check_dynamics(settings, err);
}

ts_status ts_read_settings(const ts_comm *comm, const char *path, const char *const *overrides, int n_overrides,
                           ts_settings *settings, ts_error *err)
{
    ts_entries entries = {0};
    err->status = read_on_this_rank(&entries, path, overrides, n_overrides, settings, err);
    ts_entries_clear(&entries);
    return ts_agree(comm, err);
}
