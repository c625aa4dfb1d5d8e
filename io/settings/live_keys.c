#include "io/settings/live_keys.h"

#include "io/formats/text.h"
#include "io/settings/reconcile.h"
#include "io/settings/values.h"

#include <stdlib.h>
#include <string.h>

/* The one live key outside the modules is the temperature. */
static bool acts(const ts_settings *settings, const ts_key *key)
{
    for (const ts_section *section = settings->sections; section < settings->sections + settings->n_sections; section++)
        if (key >= settings->keys + section->first_key && key < settings->keys + section->first_key + section->n_keys)
            return section->effects.acts;
    return ts_effects_of(settings).follows_temperature;
}

static ts_status refuse_fixed(const ts_settings *settings, const ts_key *key, ts_error *err)
{
    char live[512] = "";
    for (const ts_key *other = settings->keys; other < settings->keys + settings->n_keys; other++)
        if (other->is_live)
            ts_append_text(live, sizeof live, "%s%s", *live ? ", " : "", other->name);
    return TS_REFUSE(err, NULL, "%s is fixed once a simulation exists; create another, or change one of %s", key->name,
                     live);
}

static ts_status change(ts_settings *settings, const char *name, const char *text, ts_error *err)
{
    const ts_key *key;
    const ts_origin nowhere = {0};
    TS_TRY(ts_find_existing_key(settings, name, NULL, &key, err));
    if (!key->is_live)
        return refuse_fixed(settings, key, err);
    if (!acts(settings, key))
        return TS_REFUSE(err, NULL, "%s has nothing to act on; create the simulation with the keys that it belongs to",
                         key->name);
    const ts_effects before = ts_effects_of(settings);
    const bool had_ramp = ts_ramped_key(settings);
    char trimmed[TS_VALUE_BYTES] = "";
    ts_append_text(trimmed, sizeof trimmed, "%s", text);
    TS_TRY(ts_parse_value(key, ts_trim(trimmed), &nowhere, settings, err));
    settings->keys[key - settings->keys].is_unused = false;
    ts_note_given(settings, key->name, &nowhere);
    TS_TRY(ts_check_modules(settings, err));
    const ts_effects after = ts_effects_of(settings);
    if (memcmp(before.holds_pressure, after.holds_pressure, sizeof before.holds_pressure) != 0)
        return ts_refuse_key(settings, key->name, "must keep its axes; give none for those that had it, and no others",
                             err);
    if (!had_ramp && ts_ramped_key(settings))
        return ts_refuse_key(settings, key->name, "cannot become a ramp; set one value after another", err);
    return TS_OK;
}

ts_status ts_change_setting(ts_settings *settings, const char *name, const char *text, ts_error *err)
{
    ts_settings *before = malloc(sizeof *before);
    if (!before)
        return ts_out_of_memory(err, "the settings");
    *before = *settings;
    const ts_status status = change(settings, name, text, err);
    if (status != TS_OK)
        *settings = *before;
    free(before);
    return status;
}
