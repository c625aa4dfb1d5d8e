/* Numbers in fields of fixed width, which may touch. */
#ifndef TS_IO_FORMATS_COLUMNS_H
#define TS_IO_FORMATS_COLUMNS_H

#include <stdbool.h>
#include <stddef.h>

enum { TS_WIDEST_COLUMN = 40 };

/* Reads `n` fields. Fails unless each number ends at its field's last column and has a decimal point, which detects
 * shifted columns. */
bool ts_parse_columns(const char *fields, size_t width, size_t n, double *values);

#endif
