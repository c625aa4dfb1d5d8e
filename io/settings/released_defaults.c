#include "io/settings/released_defaults.h"

#include "io/formats/extensions.h"
#include "io/formats/text.h"
#include "io/settings/constraints.h"
#include "io/settings/file_defaults.h"
#include "io/settings/reconcile.h"
#include "io/settings/record.h"
#include "io/settings/units.h"
#include "io/settings/values.h"
#include "src/model/totals.h"

#include <string.h>

static bool says(const json_t *record, const char *name, const char *text)
{
    return strcmp(ts_recorded_setting(record, name), text) == 0;
}

static bool add(json_t *record, const char *name, const char *text)
{
    return !says(record, name, "") || ts_record_setting(record, name, text);
}

static const char *released_com_motion(const json_t *record, const ts_topology *topology)
{
    const bool holds_atoms = !says(record, "dynamics.frozen", "") || !says(record, "restraints.atoms", "") ||
                             ts_topology_has(topology, TS_POSITION_RESTRAINT);
    return holds_atoms || says(record, "dynamics.thermostat", "langevin") || ts_records_minimization(record) ? "auto"
                                                                                                             : "remove";
}

static bool add_compressibility(json_t *record)
{
    ts_unit_system units = TS_UNITS_MD;
    ts_find_unit_system(ts_recorded_setting(record, "system.units"), &units);
    const double per_bar = !says(record, "forces.eam", "") ? 1e-6
                           : units == TS_UNITS_LJ          ? 0.05 * ts_unit_factor(units, TS_PER_PRESSURE)
                                                           : 4.5e-5;
    char text[64];
    ts_print_quantity(per_bar, units, TS_PER_PRESSURE, text, sizeof text);
    return add(record, "dynamics.compressibility", text);
}

json_t *ts_spell_out_record(const json_t *record, const ts_topology *topology)
{
    json_t *copy = json_deep_copy(record);
    if (!copy || !says(record, "forces.tail_covers", ""))
        return copy;
    if (ts_record_format_2(copy) && add(copy, "forces.tail_covers", "beyond-cutoff") &&
        add(copy, "dynamics.held_atoms", "scale") &&
        add(copy, "dynamics.com_motion", released_com_motion(record, topology)) &&
        (says(record, "dynamics.barostat", "none") || add_compressibility(copy)))
        return copy;
    json_decref(copy);
    return NULL;
}

/* A checkpoint that is run alone stands in for the run file, and does not tell what that left out. */
static bool is_left_out(const ts_settings *settings, const char *name)
{
    return !ts_setting_is_given(settings, name) || ts_is_checkpoint(ts_setting_origin(settings, name)->file);
}

static void warn(const ts_settings *settings, const char *name, const char *today, const ts_listener *listener)
{
    char kept[TS_VALUE_BYTES];
    ts_print_value(ts_key_named(settings, name), settings, kept);
    if (is_left_out(settings, name))
        ts_warn(listener, NULL, "the default of %s has changed since %s began, and the run keeps %s; today it is %s",
                name, settings->began_in_format_2 ? "this run" : "the stage before", kept, today);
}

static void warn_of_file_defaults(const ts_entries *entries, const ts_input_survey *survey, bool has_charges,
                                  const ts_listener *listener)
{
    const ts_settings *settings = entries->settings;
    for (const ts_key *key = settings->keys; key < settings->keys + settings->n_keys; key++) {
        char kept[TS_VALUE_BYTES];
        ts_print_value(key, settings, kept);
        const char *today = ts_file_default(entries, survey, key);
        const bool is_of_charges = strcmp(key->name, "forces.coulomb") == 0 || strstr(key->name, "epsilon");
        if (today && key->fallback && strcmp(kept, key->fallback) == 0 && !ts_same_word(kept, today) &&
            (has_charges || !is_of_charges))
            warn(settings, key->name, today, listener);
    }
    if (survey->needs_units && !*survey->units && settings->units == TS_UNITS_MD)
        warn(settings, "system.units", "required", listener);
    if (settings->takes_lammps_keys && has_charges && settings->coulomb == TS_COULOMB_AUTO &&
        !ts_file_default(entries, survey, ts_key_named(settings, "forces.coulomb")) && survey->needs_units)
        warn(settings, "forces.coulomb", "required", listener);
}

static void warn_of_constraints(const ts_settings *settings, const ts_topology *topology, const ts_listener *listener)
{
    const ts_constraints needed = ts_needed_constraints(settings, topology, settings->timestep_ps, settings->define);
    if (needed > settings->constraints)
        warn(settings, "dynamics.constraints", ts_key_named(settings, "dynamics.constraints")->words[needed], listener);
}

static void warn_of_dynamics(const ts_settings *settings, const ts_listener *listener)
{
    const ts_effects all = ts_effects_of(settings);
    if (all.holds_atoms && ts_changes_box(settings))
        warn(settings, "dynamics.held_atoms", "keep-shape", listener);
    if (settings->com_motion == TS_COM_REMOVE && !all.holds_temperature && settings->velocities != TS_VELOCITIES_RANDOM)
        warn(settings, "dynamics.com_motion", "keep, unless the velocities are drawn", listener);
    if (ts_any_axis(all.holds_pressure))
        warn(settings, "dynamics.compressibility", "measured", listener);
}

void ts_warn_of_inherited_defaults(const ts_comm *comm, const ts_entries *entries, const ts_topology *topology,
                                   const ts_listener *listener)
{
    const ts_input_survey survey = ts_survey_inputs(comm, entries->settings);
    if (comm->rank != 0)
        return;
    warn_of_file_defaults(entries, &survey, ts_topology_totals(topology).largest_charge > 0, listener);
    if (entries->settings->method == TS_DYNAMICS)
        warn_of_constraints(entries->settings, topology, listener);
}

void ts_warn_of_changed_defaults(const ts_comm *comm, const ts_entries *entries, const ts_topology *topology,
                                 const ts_listener *listener)
{
    const ts_settings *settings = entries->settings;
    if (!settings->began_in_format_2)
        return;
    ts_warn_of_inherited_defaults(comm, entries, topology, listener);
    if (comm->rank != 0)
        return;
    if (settings->tail_correction && settings->lj != TS_LJ_TRUNCATE)
        warn(settings, "forces.tail_covers", "all", listener);
    warn_of_dynamics(settings, listener);
}
