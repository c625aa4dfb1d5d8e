/* Atoms are matched to the topology by order alone, so differing names are the only sign of a wrong order. Another
 * spelling (OW for OH2) gets a warning, and another element a refusal. */
#ifndef TS_IO_NAME_CHECK_H
#define TS_IO_NAME_CHECK_H

#include "src/model/topology.h"

#include <stddef.h>

/* The atoms whose names differ in some way, and the first of them. */
typedef struct {
    int64_t count;
    ts_origin origin;
    char name[TS_NAME_BYTES];
    const char *expected;
} ts_name_mismatches;

/* It starts as zeros, except for the topology. */
typedef struct {
    const ts_topology *topology;
    int32_t block;
    int64_t within_block;
    ts_name_mismatches spellings, elements;
    int64_t other_types;
    uint64_t type_surplus; /* a sum of hashes, which is 0 where both files have as many atoms of each type */
} ts_name_check;

/* Takes the name of the file's next atom, in a format that keeps `width` characters of it. */
void ts_check_next_name(ts_name_check *check, const char *name, size_t width, const ts_origin *origin);

/* Likewise its type, from 1, where both files are LAMMPS's. */
void ts_check_next_type(ts_name_check *check, int32_t type_number);

/* Call one of these after the last atom. */
ts_status ts_judge_names(const ts_name_check *check, ts_error *err);
ts_status ts_judge_types(const ts_name_check *check, const char *path, ts_error *err);

#endif
