#include "io/settings/presets.h"

#include "io/formats/text.h"
#include "io/settings/record.h"

#include <string.h>

enum { FORM_KEYS = 7 };

/* clang-format off */
static const char *const form_keys[FORM_KEYS] = {
    "forces.cutoff", "forces.lj", "forces.switch_from", "forces.tail_correction",
    "forces.coulomb", "forces.epsilon_r", "forces.epsilon_rf"};

static const char *const forms[TS_FAMILIES][FORM_KEYS] = {
    [TS_FAMILY_AMBER]               = {"0.8 nm", "truncate",            NULL,   "yes"},
    [TS_FAMILY_CHARMM]              = {"1.2 nm", "charmm-force-switch", "1 nm", "no"},
    [TS_FAMILY_CHARMM_IN_GROMACS]   = {"1.2 nm", "force-switch",        "1 nm", "no"},
    [TS_FAMILY_GROMOS]              = {"1.4 nm", "shift",               NULL,   "no", "reaction-field", "1",   "61"},
    [TS_FAMILY_MARTINI]             = {"1.1 nm", "shift",               NULL,   "no", "reaction-field", "15",  "inf"},
    [TS_FAMILY_POLARIZABLE_MARTINI] = {"1.1 nm", "shift",               NULL,   "no", "reaction-field", "2.5", "inf"},
};
/* clang-format on */

const char *ts_family_default(ts_family family, const ts_key *key)
{
    for (int k = 0; k < FORM_KEYS; k++)
        if (strcmp(key->name, form_keys[k]) == 0)
            return forms[family][k];
    return NULL;
}

ts_family ts_preset_family(const ts_entries *entries)
{
    return ts_entries_say(entries, "forces.preset", "amber")      ? TS_FAMILY_AMBER
           : ts_entries_say(entries, "forces.preset", "charmm36") ? TS_FAMILY_CHARMM
                                                                  : TS_NO_FAMILY;
}

ts_status ts_offer_preset(ts_entries *entries, ts_error *err)
{
    const ts_family family = ts_preset_family(entries);
    const bool has_eam = ts_entries_have(entries, "forces.eam");
    if (family != TS_NO_FAMILY && ts_entries_say(entries, "system.units", "lj"))
        return TS_REFUSE(err, ts_setting_origin(entries->settings, "forces.preset"),
                         "forces.preset has no meaning under units = lj; remove the key");
    if (has_eam || ts_entries_have(entries, "forces.table"))
        TS_TRY(ts_entries_offer(entries, ts_key_named(entries->settings, "forces.lj"), "none", err));
    if (has_eam)
        TS_TRY(ts_entries_offer(entries, ts_key_named(entries->settings, "forces.coulomb"), "none", err));
    for (int k = 0; k < FORM_KEYS; k++)
        TS_TRY(ts_entries_offer(entries, ts_key_named(entries->settings, form_keys[k]), forms[family][k], err));
    return TS_OK;
}

bool ts_new_preset_sets(const ts_entries *entries, const json_t *record, const ts_key *key)
{
    return !ts_entries_say(entries, "forces.preset", ts_recorded_setting(record, "forces.preset")) &&
           ts_family_default(ts_preset_family(entries), key);
}
