/* The cell in a NAMD extended system file. */
#ifndef TS_IO_FORMATS_CHARMM_XSC_H
#define TS_IO_FORMATS_CHARMM_XSC_H

#include "src/base/box.h"
#include "src/base/error.h"

#define TS_OWN_XSC_TITLE "# Written by Tessera"

/* NAMD's vectors may point anywhere, so the system may have to be rotated. */
typedef struct {
    ts_box box;
    bool is_turned;
    double axes[3][3];                     /* the box's x, y and z in the file's frame */
    double vectors_nm[3][3], centre_nm[3]; /* as given, in the file's frame */
} ts_xsc;

/* Takes a vector from the file's frame to the box's. */
void ts_xsc_turn(const ts_xsc *cell, double vector[3]);

/* From the three vectors, which are the rows, in any frame. Leaves the centre at zero. */
ts_status ts_cell_from_vectors(const double *vectors_nm, const ts_origin *origin, ts_xsc *cell, ts_error *err);

ts_status ts_read_xsc(const char *path, const ts_origin *named_at, ts_xsc *cell, ts_error *err);

/* Whether it has a step and an origin alone, as NAMD writes it in vacuum. */
bool ts_xsc_lacks_cell(const char *path);

#endif
