/* Atoms are matched to the topology by order alone, so differing names are the only sign of a wrong order. They are
 * often harmless (OW for OH2), and so only a warning. */
#ifndef TS_IO_NAME_CHECK_H
#define TS_IO_NAME_CHECK_H

#include "src/model/topology.h"

#include <stddef.h>

/* It starts as zeros but for the topology. */
typedef struct {
    const ts_topology *topology;
    int32_t block;
    int64_t within_block, n_different;
    struct {
        ts_origin origin;
        char name[TS_NAME_BYTES];
        const char *expected;
    } first;
} ts_name_check;

/* Takes the name of the file's next atom, in a format that keeps `width` characters of it. */
void ts_check_next_name(ts_name_check *check, const char *name, size_t width, const ts_origin *origin);

/* Prints nothing where all names agreed. */
void ts_warn_of_names(const ts_name_check *check);

#endif
