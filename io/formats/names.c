#include "io/formats/names.h"

ts_status ts_names_set(ts_names *names, const char *name, int32_t position, ts_error *err)
{
    if (!names->table)
        names->table = json_object();
    if (json_object_set_new_nocheck(names->table, name, json_integer(position)) != 0)
        return ts_out_of_memory(err, "the input");
    return TS_OK;
}

int32_t ts_names_find(const ts_names *names, const char *name)
{
    const json_t *position = json_object_get(names->table, name);
    return position ? (int32_t)json_integer_value(position) : -1;
}

void ts_names_clear(ts_names *names)
{
    json_decref(names->table);
    names->table = NULL;
}
