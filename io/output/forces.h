/* Forces as text. */
#ifndef TS_IO_OUTPUT_FORCES_H
#define TS_IO_OUTPUT_FORCES_H

#include "comm/comm.h"

#include <stdint.h>

/* One line "fx fy fz" for each of the `count` atoms of each rank, in the order of the ranks. Collective. */
ts_status ts_write_forces(const ts_comm *comm, const char *path, const double *forces, int64_t count, ts_error *err);

#endif
