/* Setting a simulation up: the device, the physics, and the state at its first step. */
#ifndef TS_RUN_STEP_SETUP_H
#define TS_RUN_STEP_SETUP_H

#include "run/step/state.h"

/* As ts_simulation_create, with the modules of this instance. */
ts_status ts_set_up_simulation(const ts_module *const *modules, const ts_comm *comm, const ts_settings *settings,
                               const ts_topology *topology, const ts_slice *slice, const ts_start *start,
                               ts_device_choice device, ts_simulation **out, ts_error *err);
void ts_engine_destroy(ts_simulation **sim);

/* Brings the atoms onto their constraints. Collective. */
ts_status ts_constrain_start(ts_simulation *sim, const ts_origin *coordinates, ts_error *err);

#endif
