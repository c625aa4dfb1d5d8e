/* A job's plan and speed, as JSON and as text. */
#ifndef TS_RUN_CLI_DESCRIBE_H
#define TS_RUN_CLI_DESCRIBE_H

#include "run/api/job.h"
#include "src/model/unit_systems.h"

#include <jansson.h>

/* JSON's null where there is no PME. */
json_t *ts_describe_ewald(const ts_ewald_plan *ewald, ts_unit_system units);

/* Its vectors as rows. */
json_t *ts_describe_box(const ts_box *box, ts_unit_system units);

/* Of a figure that each rank has. Collective. */
json_t *ts_describe_mean_and_most(const ts_comm *comm, double own);

/* How many atoms each selection took. */
json_t *ts_describe_roles(const ts_roles *roles);

/* The part of a plan that is known before a device is opened. */
json_t *ts_describe_division(const ts_plan *plan, ts_unit_system units);

/* {"atoms", "ranks", "device", "units", "plan"}, for a command to add its results to. */
json_t *ts_describe_job(const ts_job *job);

/* Adds "steps", "seconds", the rates that follow from them, and "phases". Collective. */
void ts_describe_speed(const ts_job *job, int64_t steps, double seconds, json_t *into);

/* A few lines on stdout. */
void ts_print_plan(const ts_job *job);
/* Those of them that tell of the pairs and the mesh. */
void ts_print_pairs_and_mesh(const ts_job *job, const ts_plan *plan);

/* Prints `report` on stdout from rank 0, and releases it. */
void ts_print_json(const ts_comm *comm, json_t *report);

/* The same under --json, and otherwise through `print_text`. */
void ts_print_report(const ts_job *job, json_t *report, void (*print_text)(const ts_job *, const json_t *));

#endif
