/* What the commands print of a job. */
#ifndef TS_RUN_CLI_PRINTING_H
#define TS_RUN_CLI_PRINTING_H

#include "run/session/describe.h"

/* A few lines on stdout. */
void ts_print_plan(const ts_job *job);
/* Those of them that tell of the pairs and the mesh. */
void ts_print_pairs_and_mesh(const ts_job *job, const ts_plan *plan);

/* Prints `report` on stdout from rank 0, and releases it. */
void ts_print_json(const ts_comm *comm, json_t *report);

/* The same `as_json`, and otherwise through `print_text`. */
void ts_print_report(const ts_job *job, bool as_json, json_t *report,
                     void (*print_text)(const ts_job *, const json_t *));

#endif
