/* For tests that begin with a run file. */
#ifndef TS_TESTS_RUN_FILE_FIXTURE_H
#define TS_TESTS_RUN_FILE_FIXTURE_H

#include "io/settings/layers.h"
#include "io/settings/restart_settings.h"
#include "tests/unit/input_fixture.h"

#define CUTOFF "[forces]\ncutoff = 1 nm\n"
#define REDUCED "[system]\nunits = lj\n"

static inline ts_status read_run_file(const char *text, const char *override)
{
    error = (ts_error){0};
    write_file("run.ini", text);
    return ts_read_settings(&comm, "run.ini", &override, override ? 1 : 0, &settings, &error);
}

/* The stored value of a module's key. */
static inline const double *value_of(const char *key)
{
    return (const double *)((const char *)&settings + ts_key_named(&settings, key)->offset);
}

/* As a restart of the run that `earlier` records would. */
static inline ts_status resume_run_file(const char *text, const char *override, const json_t *earlier)
{
    error = (ts_error){0};
    write_file("run.ini", text);
    ts_entries entries = {.settings = &settings, .modules = ts_modules};
    assert_read(ts_read_stated(&comm, "run.ini", NULL, &override, override ? 1 : 0, &entries, &error));
    const ts_status status = ts_resume_settings(&entries, earlier, &error);
    ts_entries_clear(&entries);
    return status;
}

static inline void assert_record_reads_back(const char *run_file, const char *override)
{
    assert_read(read_run_file(run_file, override));
    const ts_settings original = settings;
    json_t *record = ts_settings_to_json(&settings), *keys, *value;
    const char *section, *key;
    char text[4096];
    size_t used = 0;
    json_object_foreach (record, section, keys)
        json_object_foreach (keys, key, value)
            used += (size_t)snprintf(text + used, sizeof text - used, "[%s]\n%s = %s\n", section, key,
                                     json_string_value(value));
    json_decref(record);
    assert_read(read_run_file(text, NULL));
    for (int g = 0; g < settings.n_groups; g++)
        settings.groups[g].origin = original.groups[g].origin;
    assert_memory_equal(&settings, &original, offsetof(ts_settings, given));
}

#endif
