#include "src/model/settings.h"

#include <string.h>

const ts_origin *ts_setting_origin(const ts_settings *settings, const char *key)
{
    for (int i = 0; i < settings->n_given; i++)
        if (strcmp(settings->given[i].key, key) == 0)
            return &settings->given[i].origin;
    return &settings->run_file;
}

bool ts_setting_is_given(const ts_settings *settings, const char *key)
{
    return ts_setting_origin(settings, key) != &settings->run_file;
}
