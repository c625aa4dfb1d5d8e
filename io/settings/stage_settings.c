#include "io/settings/stage_settings.h"

#include "io/formats/extensions.h"
#include "io/settings/settle.h"
#include "io/settings/values.h"

#include <stdio.h>
#include <string.h>

/* These are applied as a topology is read, and cannot be undone. */
static const char *const shaping_keys[] = {"system.define",
                                           "system.mass",
                                           "system.atom_style",
                                           "system.bond_style",
                                           "system.angle_style",
                                           "system.dihedral_style",
                                           "system.improper_style",
                                           "forces.mixing",
                                           "forces.special_lj",
                                           "forces.special_coulomb",
                                           "dynamics.constraints",
                                           "dynamics.hydrogen_mass",
                                           NULL};
static const char *const potential_keys[] = {"forces.eam", "forces.elements", "forces.table", "forces.table_pairs",
                                             NULL};

bool ts_starts_new_stage(const ts_settings *settings)
{
    return ts_is_checkpoint(settings->coordinates);
}

bool ts_keeps_topology(const ts_settings *settings)
{
    return ts_starts_new_stage(settings) && !*settings->topology && settings->lattice == TS_NO_LATTICE;
}

static ts_status inherit(ts_settings *settings, const json_t *record, const char *const *names, ts_error *err)
{
    for (; *names; names++) {
        const ts_key *key = ts_key_named(*names);
        char text[TS_VALUE_BYTES];
        snprintf(text, sizeof text, "%s", ts_recorded_setting(record, *names));
        for (char *blank = text; key->kind == TS_KEY_PATHS && (blank = strchr(blank, ' '));)
            *blank = '\n'; /* The files are not opened; this only keeps the next record the same. */
        if (*text && !ts_setting_is_given(settings, *names))
            TS_TRY(ts_parse_value(key, text, ts_setting_origin(settings, "system.coordinates"), settings, err));
    }
    return TS_OK;
}

ts_status ts_inherit_settings(ts_settings *settings, const json_t *record, ts_error *err)
{
    if (ts_starts_new_stage(settings))
        TS_TRY(inherit(settings, record, (const char *[]){"system.replicate", NULL}, err));
    if (!ts_keeps_topology(settings))
        return TS_OK;
    TS_TRY(inherit(settings, record, shaping_keys, err));
    if (!*settings->eam && !*settings->table)
        TS_TRY(inherit(settings, record, potential_keys, err));
    return ts_settle_settings(settings, err);
}

/* The defaults of these two suit few systems that had other values. */
static ts_status check_not_forgotten(const ts_settings *settings, const json_t *record, ts_error *err)
{
    const ts_origin *origin = ts_setting_origin(settings, "system.coordinates");
    const char *units = ts_recorded_setting(record, "system.units"),
               *periodic = ts_recorded_setting(record, "system.periodic");
    if ((strcmp(units, "lj") == 0) != (settings->units == TS_UNITS_LJ))
        return TS_REFUSE(err, origin,
                         "the checkpoint was made under units = %s, and reduced and physical units do not mix; set "
                         "system.units = %s",
                         units, units);
    if (!ts_setting_is_given(settings, "system.periodic") && !ts_is_as_recorded(settings, record, "system.periodic"))
        return TS_REFUSE(err, origin,
                         "the checkpoint was made with periodic = %s, and this stage does not say; set system.periodic",
                         periodic);
    return TS_OK;
}

ts_status ts_check_stage_settings(const ts_settings *settings, const json_t *record, ts_error *err)
{
    TS_TRY(check_not_forgotten(settings, record, err));
    for (const char *const *name = shaping_keys; *name && ts_keeps_topology(settings); name++) {
        const char *before = ts_recorded_setting(record, *name);
        if (ts_setting_is_given(settings, *name) && !ts_is_as_recorded(settings, record, *name))
            return TS_REFUSE(err, ts_setting_origin(settings, *name),
                             "%s was %s for the checkpoint's own topology, which cannot be changed; give "
                             "system.topology, or remove the key",
                             *name, *before ? before : "not given");
    }
    return TS_OK;
}

/* The others change no force, or go with one of these. */
static const char *const noted_keys[] = {"forces.cutoff",
                                         "forces.lj",
                                         "forces.tail_correction",
                                         "forces.lj_scale",
                                         "forces.coulomb",
                                         "forces.epsilon_r",
                                         "forces.eam",
                                         "forces.table",
                                         "forces.mixing",
                                         "forces.special_lj",
                                         "forces.special_coulomb",
                                         "forces.switch_from",
                                         "forces.precision",
                                         NULL};

static bool differs_by_omission(const ts_settings *settings, const json_t *record, const char *name)
{
    const bool is_still_pme = settings->coulomb == TS_COULOMB_AUTO && strcmp(name, "forces.coulomb") == 0 &&
                              strcmp(ts_recorded_setting(record, name), "pme") == 0;
    const bool has_no_switch = settings->switch_from_nm == 0 && strcmp(name, "forces.switch_from") == 0;
    return !ts_setting_is_given(settings, name) && ts_key_applies(ts_key_named(name), settings) && !is_still_pme &&
           !has_no_switch && !ts_is_as_recorded(settings, record, name);
}

void ts_note_forces_left_out(const ts_settings *settings, const json_t *record)
{
    int noted = 0;
    for (const char *const *name = noted_keys; *name; name++) {
        if (!differs_by_omission(settings, record, *name))
            continue;
        char now[TS_VALUE_BYTES];
        ts_print_value(ts_key_named(*name), settings, now);
        const char *before = ts_recorded_setting(record, *name);
        fprintf(stderr, "%s %s is %s (was %s)", noted++ ? "," : "tessera: note: a stage does not inherit [forces], so",
                strchr(*name, '.') + 1, *now ? now : "not given", *before ? before : "not given");
    }
    if (noted > 0)
        fputc('\n', stderr);
}
