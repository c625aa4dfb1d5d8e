/* The settings of a run file alone, without what its input files imply. */
#ifndef TS_TESTS_READ_SETTINGS_H
#define TS_TESTS_READ_SETTINGS_H

#include "io/input.h"
#include "run/modules/list.h"

static inline ts_status ts_read_settings(const ts_comm *ranks, const char *path, const char *const *overrides,
                                         int n_overrides, ts_settings *into, ts_error *err)
{
    return ts_read_recorded_settings(ranks, ts_modules, path, NULL, overrides, n_overrides, into, err);
}

#endif
