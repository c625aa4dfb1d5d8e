/* The command line, one word to a line of `arguments`; the run file; and the record of it that a checkpoint keeps. */
#include "io/settings/record.h"
#include "io/settings/restart_settings.h"
#include "run/cli/commands.h"
#include "tests/fuzz/harness.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void abort_command(void)
{
    abort();
}

static ts_status read_arguments(ts_options *options, ts_error *err)
{
    static char text[1 << 14], *words[sizeof text] = {"tessera"};
    FILE *file = fopen("arguments", "r");
    if (!file)
        return TS_OK;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    int count = 1;
    while ((words[count] = strtok(count == 1 ? text : NULL, "\n")))
        count++;
    optind = 0;
    return ts_parse_options(count, words, options, err);
}

ts_status read_input(ts_error *err)
{
    ts_options options = {0};
    TS_TRY(read_arguments(&options, err));
    TS_TRY(ts_read_settings(&comm, "run.ini", options.overrides, options.n_overrides, &settings, err));
    json_t *record = ts_settings_to_json(&settings);
    ts_status status = ts_read_recorded_settings(&comm, ts_modules, "checkpoint.h5", record, NULL, 0, &settings, err);
    if (status == TS_OK)
        status = ts_settings_continue(&settings, record, err);
    json_decref(record);
    return status;
}
