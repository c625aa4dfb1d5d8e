/* GROMACS topologies. */
#ifndef TS_IO_FORMATS_GROMACS_TOP_H
#define TS_IO_FORMATS_GROMACS_TOP_H

#include "src/model/settings.h"
#include "src/model/topology.h"

/* Fills a zeroed topology, except for `copies`. The caller owns it, even half built. */
ts_status ts_read_top(const ts_settings *settings, ts_topology *topology, ts_error *err);

#endif
