/* A model of one rank's step and memory. docs/scaling.md has its formulas and assumptions. */
#ifndef TS_DECOMP_PLAN_STEP_MODEL_H
#define TS_DECOMP_PLAN_STEP_MODEL_H

#include "decomp/plan/rank_load.h"

/* Microseconds. The parts may overlap, so they need not add up to the step. */
typedef struct {
    double pairs, bonded, mesh, integration, lists, packing;
    double halo_messages, mesh_messages;
    double step;
} ts_step_time;

/* Raises each count to the other's. A step lasts as long as if one rank had the most of everything. */
void ts_take_most(ts_rank_load *most, const ts_rank_load *load);

ts_step_time ts_model_step(const ts_workload *work, const ts_division *division, const ts_rank_load *load,
                           ts_network network);

/* Bytes at their peak, without the program and its libraries. A CPU's are all the host's. */
typedef struct {
    double device, host;
} ts_memory;

ts_memory ts_model_memory(const ts_workload *work, const ts_division *division, const ts_rank_load *load);

#endif
