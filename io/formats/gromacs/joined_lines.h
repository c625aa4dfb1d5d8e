/* The lines of one GROMACS topology file, without comments and with their continuations. */
#ifndef TS_IO_FORMATS_GROMACS_JOINED_LINES_H
#define TS_IO_FORMATS_GROMACS_JOINED_LINES_H

#include "io/formats/lines.h"

typedef struct {
    ts_lines lines;
    ts_list joined;      /* the owner frees its items */
    ts_origin origin;    /* of the first of the joined lines */
    const char *comment; /* on the last of them */
    bool comment_goes_on;
} ts_joined_lines;

/* Gives the next line, trimmed, or null after the last. */
ts_status ts_joined_lines_next(ts_joined_lines *file, char **joined, ts_error *err);

#endif
