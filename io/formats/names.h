/* A hash table from names to positions in a list. It starts as zeros. */
#ifndef TS_IO_FORMATS_NAMES_H
#define TS_IO_FORMATS_NAMES_H

#include "src/base/error.h"

#include <jansson.h>
#include <stdint.h>

typedef struct {
    json_t *table;
} ts_names;

ts_status ts_names_set(ts_names *names, const char *name, int32_t position, ts_error *err);

/* -1 where the name is unknown. */
int32_t ts_names_find(const ts_names *names, const char *name);

void ts_names_clear(ts_names *names);

#endif
