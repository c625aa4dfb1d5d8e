#include "io/settings/record.h"

#include "io/formats/text.h"
#include "io/settings/key_table.h"
#include "io/settings/values.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Returns the part after the dot. */
static const char *split_name(const char *name, char section[TS_SECTION_NAME_BYTES])
{
    const int length = (int)strcspn(name, ".");
    snprintf(section, TS_SECTION_NAME_BYTES, "%.*s", length, name);
    return name + length + 1;
}

/* False for want of memory. A text that is not UTF-8 is left out. */
static bool record_value(json_t *record, const char *section, const char *name, const char *text)
{
    errno = 0;
    if (!json_object_get(record, section))
        json_object_set_new(record, section, json_object());
    return json_object_set_new(json_object_get(record, section), name, json_string(text)) == 0 || errno != ENOMEM;
}

bool ts_record_setting(json_t *record, const char *name, const char *text)
{
    char section[TS_SECTION_NAME_BYTES];
    const char *bare_name = split_name(name, section);
    return record_value(record, section, bare_name, text);
}

bool ts_record_format_2(json_t *record)
{
    return record_value(record, TS_HISTORY_SECTION, "first_checkpoint_format", "2");
}

json_t *ts_settings_to_json(const ts_settings *settings)
{
    json_t *record = json_object();
    bool is_whole = true;
    for (int k = 0; k < settings->n_keys; k++) {
        char text[TS_VALUE_BYTES];
        ts_print_value(&settings->keys[k], settings, text);
        if (*text)
            is_whole &= ts_record_setting(record, settings->keys[k].name, text);
    }
    for (int g = 0; g < settings->n_groups; g++)
        is_whole &= record_value(record, "groups", settings->groups[g].name, settings->groups[g].selection);
    if (settings->began_in_format_2)
        is_whole &= ts_record_format_2(record);
    if (!is_whole)
        json_decref(record);
    return is_whole ? record : NULL;
}

const char *ts_recorded_group(const json_t *record, const char *name)
{
    const char *text = json_string_value(json_object_get(json_object_get(record, "groups"), name));
    return text ? text : "";
}

/* A file's folder depends on where the command is given, so only its name counts. */
static const char *compared_part(const ts_key *key, const char *text)
{
    const bool is_path = key->kind == TS_KEY_PATH || key->kind == TS_KEY_BOX;
    return is_path ? ts_base_name(text) : text;
}

const char *ts_recorded_setting(const json_t *record, const char *name)
{
    char section[TS_SECTION_NAME_BYTES];
    const char *bare_name = split_name(name, section);
    const char *text = json_string_value(json_object_get(json_object_get(record, section), bare_name));
    return text ? text : "";
}

bool ts_is_as_recorded(const ts_settings *settings, const json_t *record, const char *name)
{
    const ts_key *key = ts_key_named(settings, name);
    char now[TS_VALUE_BYTES];
    ts_print_value(key, settings, now);
    const char *before = ts_recorded_setting(record, name);
    if (!*before && *now && !key->option && key->fallback) /* The record is older than the key. */
        before = key->fallback;
    return strcmp(compared_part(key, now), compared_part(key, before)) == 0;
}

bool ts_records_minimization(const json_t *record)
{
    return strcmp(ts_recorded_setting(record, "dynamics.method"), "minimize") == 0;
}

int64_t ts_recorded_steps(const json_t *record)
{
    int64_t steps;
    return ts_parse_integer(ts_recorded_setting(record, "dynamics.steps"), &steps) ? steps : -1;
}

bool ts_records_thermostat(const json_t *record)
{
    const char *section;
    json_t *keys;
    json_object_foreach ((json_t *)record, section, keys) {
        const char *method = json_string_value(json_object_get(keys, "method"));
        if (ts_starts_with(section, "thermostat ") && method && strcmp(method, "none") != 0)
            return true;
    }
    return strcmp(ts_recorded_setting(record, "dynamics.thermostat"), "none") != 0;
}

bool ts_records_lammps_system(const json_t *record)
{
    return *ts_recorded_setting(record, "forces.mixing") != '\0';
}

ts_constraints ts_recorded_constraints(const json_t *record)
{
    const char *text = ts_recorded_setting(record, "dynamics.constraints");
    return strcmp(text, "all-bonds") == 0 ? TS_CONSTRAIN_ALL_BONDS
           : strcmp(text, "h-bonds") == 0 ? TS_CONSTRAIN_H_BONDS
           : strcmp(text, "water") == 0   ? TS_CONSTRAIN_WATER
                                          : TS_CONSTRAIN_NONE;
}

/* Every later record has forces.tail_covers. */
bool ts_began_in_format_2(const json_t *record)
{
    return json_object_get(record, TS_HISTORY_SECTION) || !*ts_recorded_setting(record, "forces.tail_covers");
}
