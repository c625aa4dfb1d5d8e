#include "io/settings/restart_settings.h"

#include "io/formats/extensions.h"
#include "io/formats/text.h"
#include "io/settings/groups.h"
#include "io/settings/layers.h"
#include "io/settings/presets.h"
#include "io/settings/reconcile.h"
#include "io/settings/stage_settings.h"
#include "io/settings/values.h"
#include "src/model/trajectories.h"

#include <stdio.h>
#include <string.h>

static void mark_named_groups(const ts_settings *settings, const char *selection, bool is_named[TS_MAX_GROUPS])
{
    char copy[TS_SELECTION_BYTES], *rest;
    snprintf(copy, sizeof copy, "%s", selection);
    for (const char *word = strtok_r(copy, " ,()", &rest); word; word = strtok_r(NULL, " ,()", &rest)) {
        const int g = ts_find_group(settings, word);
        if (g >= 0)
            is_named[g] = true;
    }
}

/* The first of the groups that `selection` rests on whose text is not the record's, or null. */
static const ts_named_group *changed_group(const ts_settings *settings, const char *selection, const json_t *record)
{
    bool is_named[TS_MAX_GROUPS] = {false};
    mark_named_groups(settings, selection, is_named);
    for (int pass = 0; pass < settings->n_groups; pass++)
        for (int g = 0; g < settings->n_groups; g++)
            if (is_named[g])
                mark_named_groups(settings, settings->groups[g].selection, is_named);
    for (int g = 0; g < settings->n_groups; g++)
        if (is_named[g] &&
            strcmp(settings->groups[g].selection, ts_recorded_group(record, settings->groups[g].name)) != 0)
            return &settings->groups[g];
    return NULL;
}

bool ts_settings_same_trajectory_atoms(const ts_settings *settings, int which, const json_t *earlier)
{
    const char *atoms = settings->trajectories[which].atoms;
    return strcmp(atoms, ts_recorded_setting(earlier, ts_names_of_trajectory(which)->atoms_key)) == 0 &&
           !changed_group(settings, atoms, earlier);
}

static ts_status refuse_change(const ts_origin *origin, const char *section, const char *name, const char *now,
                               const char *before, ts_error *err)
{
    return TS_REFUSE(
        err, origin,
        "%s%s is %.300s, but was %.300s in the run being continued, and a restart cannot change the physics; "
        "%s, or start a new stage in another folder with coordinates = checkpoint.h5",
        section, name, *now ? now : "not given", *before ? before : "not given", *before ? "put it back" : "remove it");
}

static ts_status check_unchanged(const ts_settings *settings, const ts_key *key, const json_t *earlier, ts_error *err)
{
    char now[TS_VALUE_BYTES];
    ts_print_value(key, settings, now);
    if (!ts_is_as_recorded(settings, earlier, key->name))
        return refuse_change(ts_setting_origin(settings, key->name), "", key->name, now,
                             ts_recorded_setting(earlier, key->name), err);
    const ts_named_group *group = key->kind == TS_KEY_SELECTION ? changed_group(settings, now, earlier) : NULL;
    return group ? refuse_change(&group->origin, "groups.", group->name, group->selection,
                                 ts_recorded_group(earlier, group->name), err)
                 : TS_OK;
}

const char *ts_key_of_length(const ts_settings *settings)
{
    return ts_setting_is_given(settings, "dynamics.time") ? "dynamics.time" : "dynamics.steps";
}

static ts_status check_ramp_keeps_its_length(const ts_settings *settings, const json_t *earlier, ts_error *err)
{
    const int64_t steps = ts_recorded_steps(earlier);
    if (!ts_ramped_key(settings) || steps < 0 || steps == settings->steps)
        return TS_OK;
    const char *key = ts_key_of_length(settings);
    return TS_REFUSE(err, ts_setting_origin(settings, key),
                     "%s cannot change, since the ramp of %s spans the run's %lld steps; put it back, or start a new "
                     "stage in another folder with coordinates = checkpoint.h5",
                     key, ts_ramped_key(settings), (long long)steps);
}

/* The first key of a record that the settings lack. False if there is none. */
static bool find_foreign_key(const ts_settings *settings, const json_t *record, char name[2 * TS_KEY_NAME_BYTES])
{
    const char *section, *bare_name;
    json_t *keys, *value;
    json_object_foreach ((json_t *)record, section, keys)
        json_object_foreach (keys, bare_name, value) {
            snprintf(name, (size_t)2 * TS_KEY_NAME_BYTES, "%s.%s", section, bare_name);
            if (!ts_group_name_in(name) && strcmp(section, TS_HISTORY_SECTION) != 0 && !ts_key_named(settings, name))
                return true;
        }
    return false;
}

/* A section that is left out goes on, as a key does. */
static ts_status resume_sections(ts_settings *settings, const json_t *earlier, ts_error *err)
{
    char name[2 * TS_KEY_NAME_BYTES];
    while (find_foreign_key(settings, earlier, name))
        TS_TRY(ts_find_recorded_key(settings, name, &settings->run_file, err));
    return TS_OK;
}

ts_status ts_settings_continue(const ts_settings *settings, const json_t *earlier, ts_error *err)
{
    char name[2 * TS_KEY_NAME_BYTES];
    if (find_foreign_key(settings, earlier, name))
        return refuse_change(&settings->run_file, "", name, "", "given", err);
    for (const ts_key *key = settings->keys; key < settings->keys + settings->n_keys; key++)
        if (!key->may_change)
            TS_TRY(check_unchanged(settings, key, earlier, err));
    return check_ramp_keeps_its_length(settings, earlier, err);
}

static bool is_resumed(const ts_entries *entries, const json_t *earlier, const ts_key *key)
{
    const char *name = key->name;
    if (strstr(name, "output.") == name || strstr(name, "parallel.") == name || strcmp(name, "forces.pair_kernel") == 0)
        return false;
    if (strcmp(name, "system.lattice") == 0 || strcmp(name, "system.topology") == 0)
        return !ts_entries_text(entries, "system.lattice") && !ts_entries_text(entries, "system.topology");
    return !ts_new_preset_sets(entries, earlier, key);
}

/* A selection that is left out may rest on groups that are left out with it. */
static ts_status resume_groups(ts_settings *settings, const json_t *earlier, ts_error *err)
{
    const char *name;
    json_t *selection;
    json_object_foreach (json_object_get(earlier, "groups"), name, selection)
        if (ts_find_group(settings, name) < 0 && settings->n_groups < TS_MAX_GROUPS)
            TS_TRY(ts_set_group(settings, name, ts_recorded_group(earlier, name), &settings->run_file, err));
    return TS_OK;
}

ts_status ts_resume_settings(ts_entries *entries, const json_t *earlier, ts_error *err)
{
    ts_settings *settings = entries->settings;
    TS_TRY(resume_sections(settings, earlier, err));
    settings->takes_lammps_keys = ts_records_lammps_system(earlier);
    settings->began_in_format_2 = ts_began_in_format_2(earlier);
    /* A stage stays one, without its coordinates being named again. */
    if (ts_is_checkpoint(ts_recorded_setting(earlier, "system.coordinates")) && !ts_starts_new_stage(settings))
        ts_entries_forget(entries, ts_key_named(settings, "system.coordinates"));
    if (ts_entries_say(entries, "dynamics.com_motion", "auto")) /* The record has what became of it. */
        ts_entries_forget(entries, ts_key_named(settings, "dynamics.com_motion"));
    const bool has_new_preset = ts_new_preset_sets(entries, earlier, ts_key_named(settings, "forces.lj"));
    for (const ts_key *key = settings->keys; key < settings->keys + settings->n_keys; key++)
        if (is_resumed(entries, earlier, key))
            TS_TRY(ts_entries_offer(entries, key, ts_recorded_setting(earlier, key->name), err));
    if (has_new_preset)
        TS_TRY(ts_offer_preset(entries, err));
    TS_TRY(resume_groups(settings, earlier, err));
    TS_TRY(ts_resolve_settings(entries, err));
    return ts_settings_continue(settings, earlier, err);
}

const char *ts_settings_replaced_file(const ts_settings *settings, const json_t *earlier)
{
    static const char *const names[] = {"forces.eam",         "forces.table",  "system.parameters",
                                        "system.extra_bonds", "system.disang", "system.topology"};
    for (size_t n = 0; n < sizeof names / sizeof *names; n++) {
        const ts_key *key = ts_key_named(settings, names[n]);
        char now[TS_VALUE_BYTES];
        ts_print_value(key, settings, now);
        if (strcmp(now, ts_recorded_setting(earlier, key->name)) != 0)
            return names[n];
    }
    return NULL;
}
