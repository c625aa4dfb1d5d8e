/* The settings of a simulation, as text. */
#include "io/settings/key_table.h"
#include "io/settings/live_keys.h"
#include "io/settings/record.h"
#include "run/api/handle.h"
#include "run/api/host.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

/* The record has the names that users make up, such as those of groups, and leaves out keys that have no value. */
static ts_status look_up(const ts_settings *settings, const json_t *record, const char *name, const char **text,
                         ts_error *err)
{
    const char *dot = strchr(name, '.');
    char section[TS_VALUE_BYTES];
    snprintf(section, sizeof section, "%.*s", dot ? (int)(dot - name) : 0, name);
    *text = json_string_value(json_object_get(json_object_get(record, section), dot ? dot + 1 : name));
    if (*text)
        return TS_OK;
    const ts_key *key;
    TS_TRY(ts_find_existing_key(settings, name, NULL, &key, err));
    *text = ts_recorded_setting(record, key->name);
    return TS_OK;
}

static ts_status get_setting(tessera_simulation *sim, const char *key, const char **text, ts_error *err)
{
    TS_TRY(ts_begin_call(sim, err));
    TS_TRY(ts_require_argument(sim, key, "key", err));
    TS_TRY(ts_require_argument(sim, (const void *)text, "text", err));
    const locale_t before = ts_begin_plain_numbers();
    json_decref(sim->settings);
    sim->settings = ts_settings_to_json(&sim->job.settings);
    ts_end_plain_numbers(before);
    if (sim->settings)
        look_up(&sim->job.settings, sim->settings, key, text, err);
    else
        ts_out_of_memory(err, "the settings");
    return ts_agree(&sim->comm, err);
}

tessera_status tessera_get(tessera_simulation *sim, const char *key, const char **text, tessera_error *error)
{
    ts_error err;
    get_setting(sim, key, text, &err);
    return ts_end_call(sim, &err, error);
}

static ts_status set_setting(tessera_simulation *sim, const char *key, const char *text, ts_error *err)
{
    TS_TRY(ts_begin_call(sim, err));
    TS_TRY(ts_require_argument(sim, key, "key", err));
    TS_TRY(ts_require_argument(sim, text, "text", err));
    const uLong of_key = crc32(0, (const Bytef *)key, (uInt)strlen(key));
    TS_TRY(ts_require_same(sim, (int64_t)crc32(of_key, (const Bytef *)text, (uInt)strlen(text)), "the key and its text",
                           err));
    const locale_t before = ts_begin_plain_numbers();
    ts_change_setting(&sim->job.settings, key, text, err);
    ts_end_plain_numbers(before);
    TS_TRY(ts_agree(&sim->comm, err));
    sim->is_measured = sim->has_given_velocities = false;
    return ts_simulation_update(sim->job.sim, err);
}

tessera_status tessera_set(tessera_simulation *sim, const char *key, const char *text, tessera_error *error)
{
    ts_error err;
    set_setting(sim, key, text, &err);
    return ts_end_call(sim, &err, error);
}
