#include "io/settings/stage_settings.h"

#include "io/formats/extensions.h"
#include "io/settings/presets.h"
#include "io/settings/units.h"
#include "io/settings/values.h"

#include <math.h>
#include <string.h>

/* These are applied as a topology is read, and cannot be undone. */
static const char *const shaping_keys[] = {"system.define",
                                           "system.mass",
                                           "system.disang",
                                           "system.extra_bonds",
                                           "system.extra_angles",
                                           "system.atom_style",
                                           "system.bond_style",
                                           "system.angle_style",
                                           "system.dihedral_style",
                                           "system.improper_style",
                                           "forces.mixing",
                                           "forces.special_lj",
                                           "forces.special_coulomb",
                                           "forces.coulomb_14_scale",
                                           "forces.lj_14_scale",
                                           "forces.nbxmod",
                                           "forces.radius_mixing",
                                           "dynamics.hydrogen_mass",
                                           NULL};

bool ts_starts_new_stage(const ts_settings *settings)
{
    return ts_is_checkpoint(settings->coordinates);
}

bool ts_keeps_topology(const ts_settings *settings)
{
    return *settings->coordinates && !*settings->topology && settings->lattice == TS_NO_LATTICE &&
           !ts_setting_is_given(settings, "system.lattice");
}

static bool is_among(const ts_key *key, const char *const *names)
{
    for (; *names; names++)
        if (strcmp(key->name, *names) == 0)
            return true;
    return false;
}

static bool was_given(const json_t *record, const char *name)
{
    return *ts_recorded_setting(record, name) != '\0';
}

/* A Coulomb cutoff that only tuned PME, or only repeated `cutoff`, would change the physics of other forms. */
static bool changes_pair_range(const ts_entries *entries, const json_t *record)
{
    const char *cutoff = ts_entries_text(entries, "forces.cutoff");
    const ts_unit_system units = strcmp(ts_recorded_setting(record, "system.units"), "lj") ? TS_UNITS_MD : TS_UNITS_LJ;
    double now, before;
    if (ts_entries_text(entries, "forces.coulomb") &&
        !ts_entries_say(entries, "forces.coulomb", ts_recorded_setting(record, "forces.coulomb")))
        return true;
    return cutoff && !(ts_parse_quantity(cutoff, units, TS_LENGTH, &now) &&
                       ts_parse_quantity(ts_recorded_setting(record, "forces.cutoff"), units, TS_LENGTH, &before) &&
                       fabs(now - before) < 1e-12 * before);
}

static bool inherits_force_key(const ts_entries *entries, const json_t *record, const ts_key *key)
{
    const ts_settings *settings = entries->settings;
    const bool names_eam = ts_setting_is_given(settings, "forces.eam"),
               names_table = ts_setting_is_given(settings, "forces.table");
    if (ts_entries_say(entries, "system.inherit_forces", "no"))
        return ts_keeps_topology(settings) && is_among(key, shaping_keys);
    if (is_among(key, TS_WORDS("forces.eam", "forces.elements", "forces.table", "forces.table_pairs")))
        return (!names_eam && !names_table) || (*settings->eam && strcmp(key->name, "forces.elements") == 0) ||
               (*settings->table && strcmp(key->name, "forces.table_pairs") == 0);
    /* These belong to one force field, and another topology brings its own. */
    if (is_among(key,
                 TS_WORDS("forces.coulomb_14_scale", "forces.lj_14_scale", "forces.nbxmod", "forces.radius_mixing")))
        return ts_keeps_topology(settings) || ts_is_as_recorded(settings, record, "system.topology");
    if (strcmp(key->name, "forces.lj_scale") == 0)
        return !strstr(ts_recorded_setting(record, key->name), " to ");
    if (strcmp(key->name, "forces.tail_covers") == 0)
        return !ts_began_in_format_2(record);
    if (strcmp(key->name, "forces.coulomb_cutoff") == 0 && changes_pair_range(entries, record))
        return false;
    /* Another kind of potential takes the place of the earlier pair forces, and does not add to them. */
    const bool changes_eam = names_eam && was_given(record, "forces.eam") != (*settings->eam != '\0'),
               changes_table = names_table && was_given(record, "forces.table") != (*settings->table != '\0');
    if (is_among(key, TS_WORDS("forces.preset", "forces.cutoff", "forces.coulomb_cutoff", "forces.lj",
                               "forces.tail_correction")) &&
        (changes_eam || changes_table))
        return false;
    return !(changes_eam && strcmp(key->name, "forces.coulomb") == 0) && !ts_new_preset_sets(entries, record, key);
}

static bool inherits(const ts_entries *entries, const json_t *record, const ts_key *key)
{
    const ts_settings *settings = entries->settings;
    if (key->option || (key->lammps_only && !settings->takes_lammps_keys)) /* Modules are a stage's own. */
        return false;
    if (strncmp(key->name, "forces.", strlen("forces.")) == 0)
        return inherits_force_key(entries, record, key);
    if (strcmp(key->name, "system.units") == 0) /* Those of a run without LAMMPS files were only its reports'. */
        return !settings->takes_lammps_keys || ts_records_lammps_system(record);
    /* They say how the files of references are turned. */
    if (is_among(key, TS_WORDS("system.box_a", "system.box_b", "system.box_c")))
        return !ts_entries_text(entries, "system.box") && !ts_entries_text(entries, "system.box_angles");
    if (strcmp(key->name, "system.mass") == 0)
        return !*settings->topology;
    return is_among(key, TS_WORDS("system.replicate", "system.periodic", "dynamics.constraints", "dynamics.water_angle",
                                  "dynamics.hydrogen_mass")) ||
           (ts_keeps_topology(settings) && is_among(key, shaping_keys));
}

ts_status ts_inherit_settings(ts_entries *entries, const json_t *record, ts_error *err)
{
    ts_settings *settings = entries->settings;
    const char *units = ts_recorded_setting(record, "system.units");
    if (ts_entries_text(entries, "system.units") &&
        (strcmp(units, "lj") == 0) != ts_entries_say(entries, "system.units", "lj"))
        return TS_REFUSE(err, ts_setting_origin(settings, "system.units"),
                         "the checkpoint was made under units = %s, and reduced and physical units do not mix; remove "
                         "system.units",
                         units);
    if (ts_keeps_topology(settings))
        settings->takes_lammps_keys = ts_records_lammps_system(record);
    for (const ts_key *key = settings->keys; key < settings->keys + settings->n_keys; key++)
        if (inherits(entries, record, key))
            TS_TRY(ts_entries_offer(entries, key, ts_recorded_setting(record, key->name), err));
    return TS_OK;
}

static ts_status refuse_reshaping(const ts_settings *settings, const json_t *record, const char *name, ts_error *err)
{
    const char *before = ts_recorded_setting(record, name);
    return TS_REFUSE(
        err, ts_setting_origin(settings, name),
        "%s was %s for the checkpoint's own topology, which cannot be changed; name the topology too, with "
        "--topology or system.topology, or keep the key as it was",
        name, *before ? before : "not given");
}

ts_status ts_check_stage_settings(const ts_settings *settings, const json_t *record, ts_error *err)
{
    if (!ts_keeps_topology(settings))
        return TS_OK;
    for (const char *const *name = shaping_keys; *name; name++)
        if (ts_setting_is_given(settings, *name) && !ts_is_as_recorded(settings, record, *name))
            return refuse_reshaping(settings, record, *name, err);
    /* More bonds can be held, but those that were have lost their force constants. */
    return settings->constraints < ts_recorded_constraints(record)
               ? refuse_reshaping(settings, record, "dynamics.constraints", err)
               : TS_OK;
}
