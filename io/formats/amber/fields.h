/* Lines of numbers as Fortran writes them: in fields of one width, which may touch. */
#ifndef TS_IO_FORMATS_AMBER_FIELDS_H
#define TS_IO_FORMATS_AMBER_FIELDS_H

#include "io/formats/lines.h"

enum { TS_AMBER_WIDEST_FIELD = 63 };

/* Appends the numbers of `line`, the one last read, to `values`: as int32_t if `whole`, or else as double. A line that
 * has lost its columns is cut at its blanks. */
ts_status ts_amber_numbers(const ts_lines *lines, char *line, size_t width, bool whole, ts_list *values, ts_error *err);

#endif
