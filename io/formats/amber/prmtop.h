/* Amber topologies, those that chamber makes of CHARMM systems too. */
#ifndef TS_IO_FORMATS_AMBER_PRMTOP_H
#define TS_IO_FORMATS_AMBER_PRMTOP_H

#include "src/model/settings.h"
#include "src/model/topology.h"

/* Fills a zeroed topology, but for `copies`. */
ts_status ts_read_prmtop(const ts_settings *settings, ts_topology *topology, ts_error *err);

#endif
