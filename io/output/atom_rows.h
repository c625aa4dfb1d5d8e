/* Numbers for each atom as text, such as its force. */
#ifndef TS_IO_OUTPUT_ATOM_ROWS_H
#define TS_IO_OUTPUT_ATOM_ROWS_H

#include "comm/comm.h"

#include <stdint.h>

/* This rank's atoms. */
typedef struct {
    double *values; /* `columns` for each atom */
    int64_t atoms;
    int columns;
    double unit; /* what is printed as 1 */
} ts_atom_rows;

/* One line an atom, in the order of the ranks. Collective. */
ts_status ts_write_atom_rows(const ts_comm *comm, const char *path, ts_atom_rows rows, ts_error *err);

/* Keeps what the file holds. Collective. */
ts_status ts_check_rows_can_be_written(const ts_comm *comm, const char *path, ts_error *err);

#endif
