/* A crystal of one element in place of input files: one cubic cell, which `replicate` repeats. */
#ifndef TS_IO_LATTICE_H
#define TS_IO_LATTICE_H

#include "src/base/box.h"
#include "src/model/settings.h"
#include "src/model/topology.h"

enum { TS_MAX_CELL_ATOMS = 4 };

/* Fills a zeroed topology, except for `copies`. The mass is 0 where it is left to an EAM file. */
ts_status ts_lattice_topology(const ts_settings *settings, ts_topology *topology, ts_error *err);

/* Sets the positions of the cell's atoms, and gives the cell. */
ts_box ts_lattice_cell(const ts_settings *settings, double position_nm[TS_MAX_CELL_ATOMS][3]);

#endif
