/* Amber topologies, including those that chamber makes from CHARMM systems. */
#ifndef TS_IO_FORMATS_AMBER_PRMTOP_H
#define TS_IO_FORMATS_AMBER_PRMTOP_H

#include "src/model/settings.h"
#include "src/model/topology.h"

/* Fills a zeroed topology, except for `copies`. */
ts_status ts_read_prmtop(const ts_settings *settings, ts_topology *topology, ts_error *err);

#endif
