/* A run as the planner sees it, without atoms, devices or other ranks. */
#ifndef TS_DECOMP_PLAN_WORKLOAD_H
#define TS_DECOMP_PLAN_WORKLOAD_H

#include "src/lists/list_schedule.h"

typedef struct {
    const ts_settings *settings;
    const ts_tables *tables;
    const ts_costs *costs;
    ts_network network; /* that the plan is for */
    int gpu_ranks;      /* that share a rank's GPU, itself included; 1 on a CPU */
    ts_box box;
    ts_totals totals;
    ts_charge_sums charges;
    bool has_mesh;
    double mesh_stretch; /* by which the box's edges may grow before the mesh is chosen anew */
    double kt_kj_mol;
    int list_period;        /* that the searches' interval must divide, or 0 */
    double fixed_buffer_nm; /* of a minimisation's lists, or 0 */
} ts_workload;

/* How the work is divided. */
typedef struct {
    int ranks, domains[3], pencils[2];
    bool has_pencils; /* see ts_uses_pencils */
    ts_ewald_plan ewald;
    ts_list_schedule lists; /* the expected steady state */
} ts_division;

#endif
