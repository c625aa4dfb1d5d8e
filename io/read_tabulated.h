/* Reading the EAM files or the pair tables that a run file names. */
#ifndef TS_IO_READ_TABULATED_H
#define TS_IO_READ_TABULATED_H

#include "comm/comm.h"
#include "src/model/settings.h"
#include "src/model/topology.h"

/* Fills topology->tabulated, which stays empty where the settings name no such file. It needs the topology's
 * n_lj_types, and takes lj_type k for the user's atom type k + 1. Under EAM, atoms of mass 0 get their
 * element's. Collective, and agrees on failure. */
ts_status ts_read_tabulated(const ts_comm *comm, const ts_settings *settings, ts_topology *topology, ts_error *err);

#endif
