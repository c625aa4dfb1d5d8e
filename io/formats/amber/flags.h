/* What the name after %FLAG stands for. */
#ifndef TS_IO_FORMATS_AMBER_FLAGS_H
#define TS_IO_FORMATS_AMBER_FLAGS_H

#include "io/formats/amber/sections.h"

typedef enum {
    TS_AMBER_INTEGERS,
    TS_AMBER_REALS,
    TS_AMBER_LABELS,
    TS_AMBER_TEXT,          /* skipped */
    TS_AMBER_UNKNOWN,       /* skipped if it is empty or text, since numbers may carry energy */
    TS_AMBER_NEVER_LAST,    /* skipped, but another section always follows it */
    TS_AMBER_UNUSED_BY_ATOM /* skipped, but its count, one an atom, shows whether the file is complete */
} ts_amber_content;

typedef struct {
    ts_amber_flag flag; /* TS_FLAGS for a section that is not kept */
    ts_amber_content content;
    int64_t grid; /* the number of a CMAP_PARAMETER */
} ts_amber_meaning;

/* `name` is in capitals. Refuses a section that belongs to an unsupported feature. */
ts_status ts_amber_look_up(const char *name, const ts_origin *origin, ts_amber_meaning *meaning, ts_error *err);

#endif
