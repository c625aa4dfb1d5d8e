/* The settings as summaries and checkpoints record them, and what a restart may change. */
#include "io/input.h"

#include "io/formats/text.h"
#include "io/settings/values.h"

#include <stdio.h>
#include <string.h>

enum { SECTION_BYTES = 32 };

/* Returns the part after the dot. */
static const char *split_name(const ts_key *key, char section[SECTION_BYTES])
{
    const int length = (int)strcspn(key->name, ".");
    snprintf(section, SECTION_BYTES, "%.*s", length, key->name);
    return key->name + length + 1;
}

json_t *ts_settings_to_json(const ts_settings *settings)
{
    json_t *record = json_object();
    for (int k = 0; k < ts_n_keys; k++) {
        char text[TS_PATH_BYTES], section[SECTION_BYTES];
        ts_print_value(&ts_keys[k], settings, text);
        if (!*text)
            continue;
        const char *name = split_name(&ts_keys[k], section);
        if (!json_object_get(record, section))
            json_object_set_new(record, section, json_object());
        json_object_set_new(json_object_get(record, section), name, json_string(text));
    }
    return record;
}

static const char *recorded_value(const json_t *record, const ts_key *key)
{
    char section[SECTION_BYTES];
    const char *name = split_name(key, section);
    const char *text = json_string_value(json_object_get(json_object_get(record, section), name));
    return text ? text : "";
}

ts_status ts_settings_continue(ts_settings *settings, const json_t *earlier, ts_error *err)
{
    const ts_key *seed = ts_key_named("dynamics.seed");
    if (settings->seed < 0 && *recorded_value(earlier, seed))
        TS_TRY(ts_parse_value(seed, recorded_value(earlier, seed), NULL, settings, err));
    for (const ts_key *key = ts_keys; key < ts_keys + ts_n_keys; key++) {
        char now[TS_PATH_BYTES];
        ts_print_value(key, settings, now);
        const char *before = recorded_value(earlier, key);
        if (!key->may_change && strcmp(now, before) != 0)
            return TS_REFUSE(err, ts_setting_origin(settings, key->name),
                             "%s is %s, but was %s in the run being continued, and a restart cannot change the "
                             "physics; put it back, or start a new run in another folder",
                             key->name, *now ? now : "not given", *before ? before : "not given");
    }
    return TS_OK;
}

const char *ts_settings_replaced_file(const ts_settings *settings, const json_t *earlier)
{
    static const char *const names[] = {"forces.eam", "forces.table", "system.topology"};
    for (size_t n = 0; n < sizeof names / sizeof *names; n++) {
        const ts_key *key = ts_key_named(names[n]);
        char now[TS_PATH_BYTES];
        ts_print_value(key, settings, now);
        if (strcmp(now, recorded_value(earlier, key)) != 0)
            return names[n];
    }
    return NULL;
}
