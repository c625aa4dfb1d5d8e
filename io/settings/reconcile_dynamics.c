/* The method, the baths, the strain and the restraints. What is not in force is cleared, and so is not recorded. */
#include "io/settings/reconcile.h"

#include "io/settings/keys.h"

#include <math.h>

enum { MINIMIZER_STEPS = 50000 };

static bool is_strained(const ts_settings *settings)
{
    const double *rate = settings->strain_rate_per_ps;
    return rate[0] != 0 || rate[1] != 0 || rate[2] != 0;
}

bool ts_changes_box(const ts_settings *settings)
{
    return settings->barostat != TS_BAROSTAT_NONE || is_strained(settings);
}

bool ts_holds_atoms(const ts_settings *settings, const ts_topology *topology)
{
    return *settings->frozen || *settings->restrained || ts_topology_has(topology, TS_POSITION_RESTRAINT);
}

const char *ts_ramped_key(const ts_settings *settings)
{
    if (settings->temperature_k != settings->last_temperature_k)
        return "dynamics.temperature";
    return settings->lj_scale.from != settings->lj_scale.to ? "forces.lj_scale" : NULL;
}

static void clear_barostat(ts_settings *settings)
{
    settings->barostat = TS_BAROSTAT_NONE;
    settings->barostat_time_ps = settings->compressibility_per_bar = 0;
    for (int d = 0; d < 3; d++)
        settings->pressure_bar[d] = NAN;
}

/* Baths are set aside rather than refused, so that --set can make a minimisation of a run's own file. */
static ts_status reconcile_minimization(ts_settings *settings, ts_error *err)
{
    settings->thermostat = TS_THERMOSTAT_NONE;
    settings->temperature_k = settings->last_temperature_k = -1;
    settings->velocities = TS_VELOCITIES_AUTO;
    settings->com_motion = TS_COM_AUTO;
    clear_barostat(settings);
    if (settings->steps < 0)
        settings->steps = MINIMIZER_STEPS;
    if (ts_setting_is_given(settings, "dynamics.time"))
        return ts_refuse_key(settings, "dynamics.time",
                             "has no meaning with method = minimize; give the most iterations as steps", err);
    const char *in_time = is_strained(settings) ? "dynamics.strain_rate" : ts_ramped_key(settings);
    return in_time ? ts_refuse_key(settings, in_time,
                                   "cannot be honoured with method = minimize, in which no time passes; remove the key",
                                   err)
                   : TS_OK;
}

static ts_status require_temperature(const ts_settings *settings, const char *key, const char *subject, ts_error *err)
{
    if (settings->temperature_k >= 0)
        return TS_OK;
    return TS_REFUSE(err, ts_setting_origin(settings, key),
                     "%s a temperature; add one under [dynamics], such as temperature = %s", subject,
                     settings->units == TS_UNITS_LJ ? "1" : "300 K");
}

static ts_status check_coupling_time(const ts_settings *settings, const char *key, double time_ps, ts_error *err)
{
    if (time_ps >= settings->timestep_ps)
        return TS_OK;
    return TS_REFUSE(err, ts_setting_origin(settings, key), "%s is shorter than a step; use at least %g %s", key,
                     ts_in_units(settings->units, TS_TIME, settings->timestep_ps),
                     ts_unit_name(settings->units, TS_TIME));
}

static ts_status check_thermostat(const ts_settings *settings, ts_error *err)
{
    if (settings->velocities == TS_VELOCITIES_RANDOM && settings->thermostat == TS_THERMOSTAT_NONE)
        TS_TRY(require_temperature(settings, "dynamics.velocities", "random velocities need", err));
    if (settings->thermostat == TS_THERMOSTAT_NONE)
        return settings->temperature_k != settings->last_temperature_k
                   ? ts_refuse_key(settings, "dynamics.temperature",
                                   "is a ramp, which only a thermostat can follow; add one, such as thermostat = bussi",
                                   err)
                   : TS_OK;
    TS_TRY(require_temperature(settings, "dynamics.thermostat", "a thermostat needs", err));
    if (settings->thermostat == TS_THERMOSTAT_NOSE_HOOVER &&
        fmin(settings->temperature_k, settings->last_temperature_k) == 0)
        return ts_refuse_key(settings, "dynamics.temperature",
                             "must stay above zero for nose-hoover, whose masses are proportional to it; raise it, or "
                             "use bussi or langevin",
                             err);
    return check_coupling_time(settings, "dynamics.thermostat_time", settings->thermostat_time_ps, err);
}

/* An explicit barostat = none switches the other keys off. Without it, they suggest that the barostat was forgotten. */
static ts_status reconcile_fixed_box(ts_settings *settings, ts_error *err)
{
    static const char *const keys[] = {"dynamics.pressure", "dynamics.barostat_time", "dynamics.compressibility"};
    for (size_t k = 0; k < sizeof keys / sizeof *keys; k++)
        if (ts_setting_is_given(settings, keys[k]) && !ts_setting_is_given(settings, "dynamics.barostat"))
            return ts_refuse_key(
                settings, keys[k],
                "has no effect without a barostat; add one, such as barostat = isotropic, or remove the key", err);
    clear_barostat(settings);
    return TS_OK;
}

static bool differ(double a, double b)
{
    return !isnan(a) && !isnan(b) && a != b;
}

static ts_status check_pressures(const ts_settings *settings, ts_error *err)
{
    const double *p = settings->pressure_bar;
    if (isnan(p[0]) && isnan(p[1]) && isnan(p[2]))
        return ts_refuse_key(settings, "dynamics.barostat",
                             "needs a pressure on at least one axis; give dynamics.pressure a number", err);
    if (settings->barostat == TS_ISOTROPIC && (differ(p[0], p[1]) || differ(p[1], p[2]) || differ(p[0], p[2])))
        return ts_refuse_key(settings, "dynamics.pressure",
                             "differs between axes that barostat = isotropic scales together; give one value, or use "
                             "semi-isotropic or anisotropic",
                             err);
    if (settings->barostat == TS_SEMI_ISOTROPIC && (differ(p[0], p[1]) || isnan(p[0]) != isnan(p[1])))
        return ts_refuse_key(settings, "dynamics.pressure",
                             "differs between x and y, which barostat = semi-isotropic scales together; make them "
                             "equal, or use anisotropic",
                             err);
    return TS_OK;
}

static ts_status reconcile_barostat(ts_settings *settings, ts_error *err)
{
    if (settings->barostat == TS_BAROSTAT_NONE)
        return reconcile_fixed_box(settings, err);
    TS_TRY(require_temperature(settings, "dynamics.barostat", "a barostat needs", err));
    TS_TRY(check_pressures(settings, err));
    return check_coupling_time(settings, "dynamics.barostat_time", settings->barostat_time_ps, err);
}

static ts_status check_axis(const ts_settings *settings, int axis, ts_error *err)
{
    const char letter = "xyz"[axis];
    const double rate_per_ps = settings->strain_rate_per_ps[axis];
    const bool has_pressure = !isnan(settings->pressure_bar[axis]);
    const ts_origin *strain = ts_setting_origin(settings, "dynamics.strain_rate");
    if (has_pressure && !settings->periodic[axis])
        return TS_REFUSE(err, ts_setting_origin(settings, "dynamics.barostat"),
                         "dynamics.barostat cannot act along %c, which is not periodic; give a pressure for each axis, "
                         "with none for %c",
                         letter, letter);
    if (rate_per_ps != 0 && !settings->periodic[axis])
        return TS_REFUSE(err, strain,
                         "dynamics.strain_rate cannot act along %c, which is not periodic; give 0 for that axis",
                         letter);
    if (rate_per_ps != 0 && has_pressure)
        return TS_REFUSE(err, strain,
                         "dynamics.strain_rate and dynamics.pressure both set the box along %c; give a pressure for "
                         "each axis, with none for %c",
                         letter, letter);
    if (settings->steps > 0 && rate_per_ps * settings->timestep_ps * (double)settings->steps <= -1)
        return TS_REFUSE(
            err, strain,
            "dynamics.strain_rate leaves no box along %c by the last step; compress more slowly, or for fewer steps",
            letter);
    return TS_OK;
}

static ts_status check_restraints(const ts_settings *settings, ts_error *err)
{
    const bool *axes = settings->restraint_axes, has_k = ts_setting_is_given(settings, "restraints.k");
    if (!*settings->restrained)
        return has_k || ts_setting_is_given(settings, "restraints.axes")
                   ? ts_refuse_key(settings, has_k ? "restraints.k" : "restraints.axes",
                                   "has no atoms to act on; add restraints.atoms, or remove the key", err)
                   : TS_OK;
    if (settings->restraint_k_kj_mol_nm2 == 0)
        return TS_REFUSE(err, ts_setting_origin(settings, "restraints.atoms"),
                         "restraints.atoms needs a force constant; add one, such as k = %s",
                         settings->units == TS_UNITS_LJ ? "100" : "1000 kJ/mol/nm^2");
    if (!axes[0] && !axes[1] && !axes[2])
        return ts_refuse_key(settings, "restraints.axes", "restrains nothing; name an axis, or remove the section",
                             err);
    return TS_OK;
}

static ts_status reconcile_motion(ts_settings *settings, ts_error *err)
{
    if (ts_setting_is_given(settings, "dynamics.force_tolerance"))
        return ts_refuse_key(settings, "dynamics.force_tolerance",
                             "has no effect without method = minimize; set that, or remove the key", err);
    settings->force_tolerance_kj_mol_nm = 0;
    TS_TRY(check_thermostat(settings, err));
    if (ts_ramped_key(settings) && settings->steps < 1)
        return ts_refuse_key(
            settings, ts_ramped_key(settings),
            "is a ramp, which needs the run's length; give dynamics.steps or dynamics.time, above zero", err);
    TS_TRY(reconcile_barostat(settings, err));
    for (int axis = 0; axis < 3; axis++)
        TS_TRY(check_axis(settings, axis, err));
    return TS_OK;
}

ts_status ts_reconcile_dynamics(ts_settings *settings, ts_error *err)
{
    TS_TRY(settings->method == TS_MINIMIZE ? reconcile_minimization(settings, err) : reconcile_motion(settings, err));
    return check_restraints(settings, err);
}
