/* The plan of a run on some number of ranks: its domains, its mesh and its pencils. */
#ifndef TS_DECOMP_PLAN_DIVISION_H
#define TS_DECOMP_PLAN_DIVISION_H

#include "decomp/plan/workload.h"

/* Completes a division that is zeroed but for `ranks`, and for the domains, the Ewald plan or only its cutoff where a
 * run has those already. What the settings leave open is chosen by the model of a step, for the workload's network,
 * which is assumed and never measured, so that plans repeat. Not collective. */
ts_status ts_divide_work(const ts_workload *work, ts_division *division, ts_error *err);

/* What the lists are scheduled from. It borrows the workload and the potential. */
ts_list_system ts_list_system_of(const ts_workload *work, const ts_pair_potential *potential, int ranks);

#endif
