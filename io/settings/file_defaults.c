#include "io/settings/file_defaults.h"

#include "src/model/totals.h"

#include <string.h>

static bool style_has(const ts_input_survey *survey, const char *part)
{
    return strstr(survey->pair_style, part) != NULL;
}

/* Only CHARMM's styles have a second epsilon and sigma, for 1-4 pairs. */
static bool has_charmm_columns(const ts_input_survey *survey)
{
    return survey->pair_coefficients == 4;
}

static const char *lj_of_style(const ts_input_survey *survey)
{
    return style_has(survey, "lj/charmmfsw") ? "charmm-force-switch"
           : style_has(survey, "lj/charmm")  ? "charmm-switch"
                                             : NULL;
}

static bool has_charmm_switch(const ts_entries *entries)
{
    return ts_entries_say(entries, "forces.lj", "charmm-switch") ||
           ts_entries_say(entries, "forces.lj", "charmm-force-switch");
}

/* In LAMMPS, the CHARMM styles alone mix arithmetically unless they are told to. */
static const char *mixing_of_style(const ts_entries *entries, const ts_input_survey *survey)
{
    const bool is_charmm = style_has(survey, "lj/") ? style_has(survey, "lj/charmm")
                                                    : has_charmm_columns(survey) || has_charmm_switch(entries);
    return is_charmm && survey->pair_coefficients > 0 ? "arithmetic" : NULL;
}

static const char *coulomb_of_style(const ts_input_survey *survey)
{
    if (style_has(survey, "coul/long") || style_has(survey, "coul/msm"))
        return "auto";
    if (style_has(survey, "coul/cut"))
        return "truncate";
    return style_has(survey, "lj/cut") && !style_has(survey, "coul") && !style_has(survey, "tip4p") ? "none" : NULL;
}

static bool has_switch(const ts_entries *entries)
{
    return has_charmm_switch(entries) || ts_entries_say(entries, "forces.lj", "potential-switch") ||
           ts_entries_say(entries, "forces.lj", "force-switch");
}

const char *ts_file_default(const ts_entries *entries, const ts_input_survey *survey, const ts_key *key)
{
    if (strcmp(key->name, "system.units") == 0)
        return *survey->units ? survey->units : NULL;
    if (strcmp(key->name, "forces.mixing") == 0)
        return mixing_of_style(entries, survey);
    if (strcmp(key->name, "forces.lj") == 0 && lj_of_style(survey))
        return lj_of_style(survey);
    if (strcmp(key->name, "forces.coulomb") == 0 && coulomb_of_style(survey))
        return coulomb_of_style(survey);
    if (ts_preset_family(entries) != TS_NO_FAMILY || ts_entries_say(entries, "system.units", "lj"))
        return NULL;
    if (strcmp(key->name, "forces.tail_correction") == 0 && has_switch(entries)) /* as in Amber's engines */
        return NULL;
    /* A force field's cutoff is for a screened Coulomb potential. A bare one is for molecules in vacuum, with all their
     * pairs. */
    if (strcmp(key->name, "forces.cutoff") == 0 && ts_entries_say(entries, "forces.coulomb", "truncate"))
        return survey->family != TS_NO_FAMILY && ts_entries_say(entries, "system.periodic", "none") ? "none" : NULL;
    return ts_family_default(survey->family, key);
}

ts_status ts_offer_file_defaults(ts_entries *entries, const ts_input_survey *survey, ts_error *err)
{
    const ts_settings *settings = entries->settings;
    ts_unit_system units;
    if (survey->needs_units && !ts_entries_text(entries, "system.units") && !ts_find_unit_system(survey->units, &units))
        return TS_REFUSE(
            err, &settings->run_file,
            "system.units is not given, and the LAMMPS files do not say that they are in real, metal or lj "
            "units; add the units of their input script under [system], such as units = %s",
            *settings->eam ? "metal" : "real");
    for (const ts_key *key = entries->settings->keys; key < entries->settings->keys + entries->settings->n_keys; key++)
        TS_TRY(ts_entries_offer(entries, key, ts_file_default(entries, survey, key), err));
    if (has_charmm_columns(survey) && !style_has(survey, "lj/") && !ts_entries_text(entries, "forces.lj"))
        return TS_REFUSE(err, &settings->run_file,
                         "forces.lj is not given, and %s has CHARMM's pair coefficients without their style; add lj = "
                         "charmm-switch for lj/charmm, or charmm-force-switch for lj/charmmfsw",
                         settings->topology);
    return TS_OK;
}

static ts_status require_weights(const ts_entries *entries, const char *key, const char *cause, ts_error *err)
{
    const ts_settings *settings = entries->settings;
    if (ts_entries_text(entries, key))
        return TS_OK;
    return TS_REFUSE(
        err, &settings->run_file, "%s is not given, and %s has %s; add the input script's special_bonds, %s", key,
        settings->topology, cause, "which are 0 1 1 for fene, 0 0 0.5 for OPLS, and 0 0 0 where it has none");
}

/* Bead-spring chains and most force fields with dihedrals have other weights than LAMMPS's default. CHARMM has not. */
static ts_status require_special_weights(const ts_entries *entries, const ts_topology *topology, bool has_coulomb,
                                         ts_error *err)
{
    const bool has_dihedrals = ts_topology_has(topology, TS_PERIODIC_DIHEDRAL) && !has_charmm_switch(entries);
    if (!has_dihedrals && !ts_topology_has(topology, TS_FENE_BOND))
        return TS_OK;
    const char *cause = has_dihedrals ? "dihedrals" : "FENE bonds";
    if (entries->settings->lj != TS_LJ_NONE || *entries->settings->table)
        TS_TRY(require_weights(entries, "forces.special_lj", cause, err));
    return has_coulomb ? require_weights(entries, "forces.special_coulomb", cause, err) : TS_OK;
}

ts_status ts_require_lammps_keys(const ts_entries *entries, const ts_topology *topology, ts_error *err)
{
    const ts_settings *settings = entries->settings;
    if (!settings->takes_lammps_keys)
        return TS_OK;
    const bool has_charges = ts_topology_totals(topology).largest_charge > 0;
    if (has_charges && !ts_entries_text(entries, "forces.coulomb"))
        return TS_REFUSE(err, &settings->run_file,
                         "forces.coulomb is not given, and %s has charges but no pair style whose Coulomb law is "
                         "built; add coulomb = pme for coul/long, truncate for coul/cut, or none",
                         settings->topology);
    return require_special_weights(entries, topology, has_charges && settings->coulomb != TS_COULOMB_NONE, err);
}
