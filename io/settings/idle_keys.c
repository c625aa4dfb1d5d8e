/* Keys that state physics and would not act. A restart does not ask, since it can change no physics anyway. */
#include "io/settings/reconcile.h"

#include "io/formats/extensions.h"
#include "io/settings/values.h"
#include "src/model/elements.h"

#include <string.h>

static bool is_from_set(const ts_settings *settings, const char *name)
{
    return strcmp(ts_setting_origin(settings, name)->file, "--set") == 0;
}

/* To restate a default asks for nothing. */
static bool asks_for_something(const ts_settings *settings, const char *name)
{
    const ts_key *key = ts_key_named(settings, name);
    char text[TS_VALUE_BYTES];
    ts_print_value(key, settings, text);
    return ts_setting_is_given(settings, name) && *text && (!key->fallback || strcmp(text, key->fallback) != 0);
}

/* --set may switch something off with `main_key`, and leave the keys that go with it in the run file. */
static bool is_switched_off(const ts_settings *settings, const char *name, const char *main_key)
{
    return main_key && is_from_set(settings, main_key) && !is_from_set(settings, name);
}

static ts_status refuse_if_idle(const ts_settings *settings, const char *name, bool acts, const char *main_key,
                                const char *cause_and_remedy, ts_error *err)
{
    return acts || ts_may_be_idle(settings, name) || is_switched_off(settings, name, main_key) ||
                   !asks_for_something(settings, name)
               ? TS_OK
               : ts_refuse_key(settings, name, cause_and_remedy, err);
}

static ts_status check_system_keys(const ts_settings *settings, ts_error *err)
{
    const ts_file_format format = *settings->parameters ? ts_format_of(settings->topology) : TS_FORMAT_PSF;
    TS_TRY(refuse_if_idle(settings, "system.parameters",
                          format == TS_FORMAT_PSF || (format == TS_FORMAT_UNKNOWN && *settings->topology), NULL,
                          "is for a .psf topology alone; remove the key", err));
    for (const char *const *name = TS_WORDS("system.include", "dynamics.water_angle"); *name; name++)
        TS_TRY(refuse_if_idle(settings, *name,
                              !*settings->topology || ts_format_of(settings->topology) == TS_FORMAT_TOP, NULL,
                              "is for a GROMACS topology alone; remove the key", err));
    for (const char *const *name =
             TS_WORDS("system.atom_style", "system.bond_style", "system.angle_style", "system.dihedral_style",
                      "system.improper_style", "forces.mixing", "forces.special_lj", "forces.special_coulomb");
         *name; name++)
        TS_TRY(refuse_if_idle(settings, *name, settings->lattice == TS_NO_LATTICE, NULL,
                              "has no effect on a lattice, which has one type of atom and no bonds; remove the key",
                              err));
    return TS_OK;
}

static ts_status check_force_keys(const ts_entries *entries, ts_error *err)
{
    const ts_settings *settings = entries->settings;
    const bool has_lj = settings->lj != TS_LJ_NONE, has_coulomb = settings->coulomb != TS_COULOMB_NONE;
    if (*settings->eam && !has_lj && !has_coulomb && ts_setting_is_given(settings, "forces.cutoff"))
        return ts_refuse_key(settings, "forces.cutoff", "has no effect on EAM, whose file gives it; remove the key",
                             err);
    TS_TRY(refuse_if_idle(settings, "forces.distance_restraint_k", settings->distance_restraints,
                          "forces.distance_restraints",
                          "has no effect with distance_restraints = no; remove either key", err));
    static const char without_lj[] = "has no effect without Lennard-Jones forces; set forces.lj, or remove the key";
    TS_TRY(refuse_if_idle(settings, "forces.preset", has_lj || !(*settings->eam || *settings->table), NULL, without_lj,
                          err));
    for (const char *const *name = TS_WORDS("forces.switch_from", "forces.mixing"); *name; name++)
        TS_TRY(refuse_if_idle(settings, *name, has_lj, "forces.lj", without_lj, err));
    if (!has_lj && !ts_entries_say(entries, "forces.tail_correction", "no") &&
        ts_setting_is_given(settings, "forces.tail_correction") &&
        !is_switched_off(settings, "forces.tail_correction", "forces.lj"))
        return ts_refuse_key(settings, "forces.tail_correction", without_lj, err);
    for (const char *const *name = TS_WORDS("forces.tail_covers", "forces.tail_pairs"); *name; name++)
        TS_TRY(refuse_if_idle(settings, *name, settings->tail_correction, "forces.tail_correction",
                              "has no effect without tail_correction = yes; set that, or remove the key", err));
    for (const char *const *name =
             TS_WORDS("forces.coulomb_cutoff", "forces.epsilon_r", "forces.epsilon_rf", "forces.slab_correction");
         *name; name++)
        TS_TRY(refuse_if_idle(settings, *name, has_coulomb, "forces.coulomb",
                              "has no effect without Coulomb forces; set forces.coulomb, or remove the key", err));
    return TS_OK;
}

ts_status ts_refuse_idle_keys(const ts_entries *entries, ts_error *err)
{
    TS_TRY(check_system_keys(entries->settings, err));
    return check_force_keys(entries, err);
}

static bool has_named_thermostat(const ts_settings *settings)
{
    for (const ts_section *section = settings->sections; section < settings->sections + settings->n_sections; section++)
        if (section->is_named && section->effects.holds_temperature)
            return true;
    return false;
}

/* An explicit thermostat = none says that none is wanted. Without it, these suggest that one was forgotten. */
static ts_status check_thermostat_keys(const ts_settings *settings, bool draws_velocities, ts_error *err)
{
    const ts_effects all = ts_effects_of(settings);
    const bool has_barostat = ts_any_axis(all.holds_pressure);
    TS_TRY(refuse_if_idle(settings, "dynamics.velocity_temperature", draws_velocities, "dynamics.velocities",
                          "has no effect, since the velocities are the file's; add velocities = random, or remove "
                          "the key",
                          err));
    const bool sets_velocities = draws_velocities && settings->velocity_temperature_k < 0;
    TS_TRY(refuse_if_idle(
        settings, "dynamics.temperature", sets_velocities || has_barostat || all.holds_temperature, NULL,
        draws_velocities ? "has no effect beside velocity_temperature without a thermostat; add thermostat = bussi, or "
                           "remove the key"
                         : "has no effect, since there is no thermostat and the velocities are the file's; add "
                           "thermostat = bussi or velocities = random, or remove the key",
        err));
    const bool is_stated = ts_setting_is_given(settings, "dynamics.thermostat");
    const bool has_time = ts_setting_is_given(settings, "dynamics.thermostat_time");
    if (has_time && has_named_thermostat(settings) &&
        !is_switched_off(settings, "dynamics.thermostat_time", "dynamics.thermostat"))
        return ts_refuse_key(settings, "dynamics.thermostat_time",
                             "has no effect on a [thermostat NAME] section; give that a time, and remove the key", err);
    if (is_stated)
        return TS_OK;
    if (has_time)
        return ts_refuse_key(
            settings, "dynamics.thermostat_time",
            "has no effect without a thermostat; add one, such as thermostat = bussi, or remove the key", err);
    return has_barostat && !all.holds_temperature
               ? ts_refuse_key(settings, "dynamics.barostat",
                               "does not hold the temperature; add a thermostat, such as thermostat = bussi, "
                               "or say thermostat = none",
                               err)
               : TS_OK;
}

typedef struct {
    bool has_rigid_water, has_rigid_group, has_hydrogen_outside_water;
} census;

static census take_census(const ts_topology *topology)
{
    census found = {0};
    for (const ts_molecule_type *type = topology->types; type < topology->types + topology->n_types; type++) {
        int32_t hydrogens = 0, waters = 0;
        for (int32_t i = 0; i < type->n_atoms; i++)
            hydrogens += ts_is_hydrogen(&type->atoms[i]);
        for (int32_t g = 0; g < type->n_groups; g++)
            waters += type->groups[g].is_water != 0;
        found.has_rigid_water |= waters > 0;
        found.has_rigid_group |= type->n_groups > 0 || type->n_terms[TS_CONSTRAINT] > 0;
        found.has_hydrogen_outside_water |= hydrogens > 2 * waters && type->n_atoms > 1;
    }
    return found;
}

ts_status ts_refuse_idle_dynamics(const ts_settings *settings, const ts_topology *topology, bool draws_velocities,
                                  ts_error *err)
{
    const census found = take_census(topology);
    TS_TRY(refuse_if_idle(
        settings, "dynamics.constraints",
        settings->constraints == TS_CONSTRAIN_NONE ||
            (settings->constraints == TS_CONSTRAIN_WATER ? found.has_rigid_water : found.has_rigid_group),
        NULL,
        "finds nothing to hold; remove the key, or correct the atoms' elements or names, by which hydrogens are told",
        err));
    TS_TRY(refuse_if_idle(settings, "dynamics.hydrogen_mass", found.has_hydrogen_outside_water, NULL,
                          "finds no bonded hydrogen outside water; remove the key", err));
    if (settings->method == TS_MINIMIZE)
        return TS_OK;
    const ts_effects all = ts_effects_of(settings);
    TS_TRY(refuse_if_idle(settings, "dynamics.held_atoms", all.holds_atoms, "dynamics.barostat",
                          "has no effect without restraints or frozen atoms; remove the key", err));
    return check_thermostat_keys(settings, draws_velocities, err);
}
