/* Limits that several readers share. docs/limits.md states every limit. */
#ifndef TS_IO_FORMATS_LIMITS_H
#define TS_IO_FORMATS_LIMITS_H

#include "io/formats/names.h"

enum {
    TS_MIB = 1 << 20,
    TS_LONGEST_LINE = 64 * TS_MIB,    /* with its continuations, and with its macros put in */
    TS_MOST_ADDED_TEXT = 64 * TS_MIB, /* that gzip, macros or repeated files may always add, */
    TS_MOST_TEXT_FOR_A_BYTE = 200     /* and that the first two may add for each byte that they start from */
};

/* The most text that `bytes` may be unpacked or expanded to. */
int64_t ts_most_text_from(int64_t bytes);

ts_status ts_check_line_length(int64_t length, const ts_origin *origin, ts_error *err);

/* Bounds repeated reading: files that each include the next twice take exponential time. It starts as zeros. */
typedef struct {
    ts_names seen;          /* the owner clears it */
    int64_t distinct_bytes; /* on the disk, with each file once */
    int64_t repeated_bytes; /* of the text that was read again */
} ts_readings;

/* Call it before each reading of a file that may name others, or be named by them. */
ts_status ts_count_reading(ts_readings *readings, const char *path, const ts_origin *named_at, ts_error *err);

/* Refuses a file that is too small for that many atoms in any format, before memory is taken for them. */
ts_status ts_check_room_for_atoms(const char *path, int64_t n_atoms, ts_error *err);

#endif
