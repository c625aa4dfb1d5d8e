/* The lines of a text file, gzipped or not. */
#ifndef TS_IO_FORMATS_LINES_H
#define TS_IO_FORMATS_LINES_H

#include "io/formats/list.h"

#include <stdbool.h>
#include <zlib.h>

#define TS_BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct {
    gzFile file;
    ts_origin origin;                      /* of the line last read */
    bool ended;                            /* that line had its line end, so it was not cut short */
    bool ends_within_line, ends_in_number; /* the file ends so, without a line end */
    int64_t most_bytes;                    /* that gzip may unpack */
    ts_list text;
    const ts_listener *listener; /* of the call that opened it */
} ts_lines;

/* `named_at` is where the user gave the path, and may be null. */
ts_status ts_lines_open(ts_lines *lines, const char *path, const ts_origin *named_at, ts_error *err);

/* Also accepts zeros, and a reader that failed to open. */
void ts_lines_close(ts_lines *lines);

/* Gives the next line without its line end, or null after the last. The caller may change it until the next call. */
ts_status ts_lines_next(ts_lines *lines, char **line, ts_error *err);

/* For a reader that has all it needs: reads to the end, where gzip keeps its checksum. */
ts_status ts_lines_skip_rest(ts_lines *lines, ts_error *err);

/* For formats where a last number that has lost digits would go unnoticed. Call it after the last line. */
void ts_lines_warn_if_cut(const ts_lines *lines);

#endif
