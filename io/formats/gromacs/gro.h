/* GROMACS coordinates, read in order: the header, each atom, and the box. */
#ifndef TS_IO_FORMATS_GROMACS_GRO_H
#define TS_IO_FORMATS_GROMACS_GRO_H

#include "io/formats/lines.h"
#include "src/base/box.h"

enum { TS_GRO_NAME_COLUMNS = 5 };

typedef struct {
    ts_lines lines;
    int64_t n_atoms, n_read, n_with_velocity;
    size_t field_width;
    char name[TS_GRO_NAME_COLUMNS + 1]; /* of the atom last read, with its padding */
} ts_gro;

/* Refuses a file that does not announce `n_atoms`. Close it either way. */
ts_status ts_gro_open(ts_gro *gro, const char *path, const ts_origin *named_at, int64_t n_atoms, ts_error *err);
void ts_gro_close(ts_gro *gro);

/* The velocity is zero where the line has none. */
ts_status ts_gro_read_atom(ts_gro *gro, double position_nm[3], double velocity_nm_ps[3], ts_error *err);

ts_status ts_gro_read_box(ts_gro *gro, ts_box *box, ts_error *err);

#endif
