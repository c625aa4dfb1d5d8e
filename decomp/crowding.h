/* How unevenly the atoms fill the box. */
#ifndef TS_DECOMP_CROWDING_H
#define TS_DECOMP_CROWDING_H

#include "comm/comm.h"
#include "src/model/report.h"
#include "src/model/settings.h"
#include "src/model/slice.h"
#include "src/model/step_state.h"

/* Collective. The slices hold all the copies, or only the first. The result is the same for any number of ranks. */
ts_status ts_measure_crowding(const ts_comm *comm, const ts_settings *settings, const ts_topology *topology,
                              const ts_slice *slice, ts_crowding *crowding, ts_error *err);

#endif
