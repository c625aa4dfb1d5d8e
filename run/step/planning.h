/* The plan of a run, as `run` takes it and as `check` foresees it. */
#ifndef TS_RUN_STEP_PLANNING_H
#define TS_RUN_STEP_PLANNING_H

#include "run/step/state.h"

/* Collective. The first gives the decomposition what it opens with; the second chooses the Ewald plan and
 * the pencils for the present box. */
ts_status ts_plan_run(ts_simulation *sim, const ts_slice *slice, const ts_start *start, ts_error *err);
ts_status ts_replan_mesh(ts_simulation *sim, ts_error *err);

/* Whether the [pme] keys allow a mesh with so many times the error that was asked for. Collective. */
bool ts_mesh_is_within(const ts_simulation *sim, double times_accuracy);

/* Not collective. The part of a plan that needs no device and no steps. */
ts_plan ts_plan_of_division(const ts_workload *work, const ts_division *division);
ts_status ts_engine_foresee(const ts_forecast_request *request, ts_forecast *forecast, ts_error *err);

#endif
