#include "io/settings/settle.h"

#include "io/formats/text.h"
#include "io/settings/keys.h"
#include "src/model/totals.h"

#include <math.h>

/* Names the line of `key`. */
static ts_status refuse_key(const ts_settings *settings, const char *key, const char *cause_and_remedy, ts_error *err)
{
    return TS_REFUSE(err, ts_setting_origin(settings, key), "%s %s", key, cause_and_remedy);
}

static bool is_fully_periodic(const ts_settings *settings)
{
    return settings->periodic[0] && settings->periodic[1] && settings->periodic[2];
}

static bool is_tabulated(const ts_settings *settings)
{
    return *settings->eam || *settings->table;
}

static ts_status check_keys_apply(const ts_settings *settings, ts_error *err)
{
    for (const ts_key *key = ts_keys; key < ts_keys + ts_n_keys; key++)
        if (ts_setting_is_given(settings, key->name) && !ts_key_applies(key, settings))
            return refuse_key(settings, key->name,
                              "does not apply unless the system is a LAMMPS .data file or a lattice; remove the key",
                              err);
    return TS_OK;
}

static ts_status check_tabulated(const ts_settings *settings, ts_error *err)
{
    if (*settings->eam && *settings->table)
        return refuse_key(settings, "forces.table", "cannot be combined with forces.eam; keep one of the two", err);
    if (*settings->elements && !*settings->eam)
        return refuse_key(settings, "forces.elements", "has no file to choose from; add forces.eam", err);
    if (*settings->table_pairs && !*settings->table)
        return refuse_key(settings, "forces.table_pairs", "has no file to choose from; add forces.table", err);
    if (*settings->table && !*settings->table_pairs)
        return refuse_key(settings, "forces.table",
                          "needs the section for each pair of types; add them, such as table_pairs = 1 1 AA, 1 2 AB, "
                          "2 2 BB",
                          err);
    return TS_OK;
}

/* Each of these leaves the record of the settings saying what really runs. */
static void imply_forces(ts_settings *settings)
{
    if (is_tabulated(settings) && !ts_setting_is_given(settings, "forces.lj"))
        settings->lj = TS_LJ_NONE;
    if (*settings->eam && !ts_setting_is_given(settings, "forces.coulomb"))
        settings->coulomb = TS_COULOMB_NONE;
    if (settings->lj == TS_LJ_NONE)
        settings->tail_correction = false;
    if (settings->lj == TS_LJ_SHIFT && isinf(settings->cutoff_nm))
        settings->lj = TS_LJ_TRUNCATE;
    const bool cutoff_is_unused = settings->lj == TS_LJ_NONE && settings->coulomb == TS_COULOMB_NONE;
    if (cutoff_is_unused && (is_tabulated(settings) || isinf(settings->cutoff_nm)))
        settings->cutoff_nm = 0;
}

static ts_status settle_mass(ts_settings *settings, ts_error *err)
{
    const bool is_given = settings->lattice_mass_amu > 0, has_lattice = settings->lattice != TS_NO_LATTICE;
    if (is_given && !has_lattice)
        return refuse_key(settings, "system.mass", "is for system.lattice alone; remove the key", err);
    if (!is_given && has_lattice && settings->units == TS_UNITS_LJ)
        settings->lattice_mass_amu = ts_unit_factor(TS_UNITS_LJ, TS_MASS);
    return TS_OK;
}

static ts_status check_switch(const ts_settings *settings, ts_error *err)
{
    const bool is_given = ts_setting_is_given(settings, "forces.switch_from");
    if (settings->lj != TS_LJ_CHARMM_SWITCH)
        return is_given && settings->lj != TS_LJ_NONE
                   ? refuse_key(settings, "forces.switch_from",
                                "has no effect without a switch; set lj = charmm-switch, or remove the key", err)
                   : TS_OK;
    if (settings->cutoff_nm == 0 || isinf(settings->cutoff_nm))
        return refuse_key(settings, "forces.lj", "= charmm-switch needs a length for forces.cutoff; give one", err);
    if (!is_given)
        return refuse_key(settings, "forces.lj", "= charmm-switch needs the length where it begins; add switch_from",
                          err);
    if (settings->switch_from_nm >= settings->cutoff_nm)
        return refuse_key(settings, "forces.switch_from", "is not inside the cutoff; use a shorter length", err);
    return TS_OK;
}

static ts_status check_ranges_of_forces(const ts_settings *settings, ts_error *err)
{
    if (isinf(settings->cutoff_nm) && is_tabulated(settings))
        return refuse_key(
            settings, "forces.cutoff",
            "= none cannot be combined with EAM or tables, which bring their own; remove the key, or give a length",
            err);
    if (settings->tail_correction && isinf(settings->cutoff_nm))
        return refuse_key(settings, "forces.tail_correction", "has no tail to add with cutoff = none; remove the key",
                          err);
    if (settings->tail_correction && !is_fully_periodic(settings))
        return refuse_key(settings, "forces.tail_correction",
                          "assumes a uniform fluid, periodic along x, y and z; remove the key", err);
    return TS_OK;
}

/* `subject` says why there is PME. */
static ts_status check_pme_can_run(const ts_settings *settings, const char *subject, ts_error *err)
{
    if (!is_fully_periodic(settings))
        return TS_REFUSE(err, ts_setting_origin(settings, "system.periodic"),
                         "%s needs a box that is periodic along x, y and z; use periodic = x y z with a layer of "
                         "vacuum, or coulomb = none",
                         subject);
    if (settings->cutoff_nm == 0 || isinf(settings->cutoff_nm))
        return TS_REFUSE(err, ts_setting_origin(settings, "forces.cutoff"),
                         "%s needs a length for forces.cutoff; give one, or set coulomb = none", subject);
    return TS_OK;
}

static ts_status check_pme(const ts_settings *settings, ts_error *err)
{
    for (int d = 0; d < 3; d++)
        if (settings->pme_grid[d] > 0 && settings->pme_grid[d] < settings->pme_order)
            return TS_REFUSE(err, ts_setting_origin(settings, "pme.grid"),
                             "pme.grid has fewer points along an axis than pme.order; use at least %d",
                             settings->pme_order);
    return settings->coulomb == TS_COULOMB_PME ? check_pme_can_run(settings, "coulomb = pme", err) : TS_OK;
}

static ts_status check_dynamics(const ts_settings *settings, ts_error *err)
{
    const ts_unit_system units = settings->units;
    const bool has_thermostat = settings->thermostat != TS_THERMOSTAT_NONE;
    if (settings->temperature_k < 0 && (has_thermostat || settings->velocities == TS_VELOCITIES_RANDOM))
        return TS_REFUSE(
            err, ts_setting_origin(settings, has_thermostat ? "dynamics.thermostat" : "dynamics.velocities"),
            "%s a temperature; add one under [dynamics], such as temperature = %s",
            has_thermostat ? "a thermostat needs" : "random velocities need", units == TS_UNITS_LJ ? "1" : "300 K");
    if (has_thermostat && settings->thermostat_time_ps < settings->timestep_ps)
        return TS_REFUSE(err, ts_setting_origin(settings, "dynamics.thermostat_time"),
                         "dynamics.thermostat_time is shorter than a step; use at least %g %s",
                         ts_in_units(units, TS_TIME, settings->timestep_ps), ts_unit_name(units, TS_TIME));
    return TS_OK;
}

ts_status ts_settle_settings(ts_settings *settings, ts_error *err)
{
    TS_TRY(check_keys_apply(settings, err));
    TS_TRY(check_tabulated(settings, err));
    imply_forces(settings);
    TS_TRY(settle_mass(settings, err));
    TS_TRY(check_switch(settings, err));
    TS_TRY(check_ranges_of_forces(settings, err));
    TS_TRY(check_pme(settings, err));
    return check_dynamics(settings, err);
}

static ts_status check_lj_cutoffs(const ts_settings *settings, const ts_topology *topology, ts_error *err)
{
    const ts_lj_pair *end = topology->lj + (int64_t)topology->n_lj_types * topology->n_lj_types;
    for (const ts_lj_pair *pair = topology->lj; pair < end; pair++) {
        if (pair->c6 == 0 && pair->c12 == 0)
            continue;
        if (pair->cutoff_nm == 0 && settings->cutoff_nm == 0)
            return TS_REFUSE(err, &settings->run_file,
                             "forces.cutoff is not given; add the force field's under [forces], such as cutoff = %s",
                             settings->units == TS_UNITS_LJ ? "2.5" : "0.9 nm");
        if (pair->cutoff_nm > 0 && settings->lj == TS_LJ_CHARMM_SWITCH && pair->cutoff_nm <= settings->switch_from_nm)
            return refuse_key(settings, "forces.switch_from",
                              "is not inside every cutoff in the data file's pair coefficients; use a shorter length",
                              err);
        if (pair->cutoff_nm > 0 && isinf(settings->cutoff_nm))
            return refuse_key(settings, "forces.cutoff",
                              "= none contradicts the cutoffs in the data file's pair coefficients; remove either the "
                              "key or that column",
                              err);
    }
    return TS_OK;
}

ts_status ts_check_settings_against(const ts_settings *settings, const ts_topology *topology, ts_error *err)
{
    if (settings->lj != TS_LJ_NONE)
        TS_TRY(check_lj_cutoffs(settings, topology, err));
    if (settings->coulomb == TS_COULOMB_AUTO && ts_topology_totals(topology).largest_charge > 0)
        return check_pme_can_run(settings, "the system has charges, and PME", err);
    return TS_OK;
}
