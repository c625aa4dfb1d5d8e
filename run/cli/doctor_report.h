/* What `doctor` has found. Each finding is printed and flushed as it comes, so that a crash shows where it was, and is
 * added to the JSON. */
#ifndef TS_RUN_CLI_DOCTOR_REPORT_H
#define TS_RUN_CLI_DOCTOR_REPORT_H

#include "run/doctor/folder_trial.h"
#include "run/doctor/route_trial.h"
#include "run/doctor/run_trial.h"
#include "run/doctor/trial_device.h"

#include <stdio.h>

typedef struct {
    FILE *text; /* null on all ranks but the first */
    json_t *json;
} ts_doctor_report;

/* `as_json`, the text goes to stderr. */
ts_doctor_report ts_begin_report(const ts_comm *comm, bool on_gpu, bool as_json);

void ts_report_line(ts_doctor_report *report, const char *format, ...) __attribute__((format(printf, 2, 3)));
void ts_report_placement(ts_doctor_report *report, const ts_comm *comm, const ts_device_survey *survey);
void ts_report_folder(ts_doctor_report *report, const char *out, const ts_folder_trial *trial);
void ts_report_route_titles(ts_doctor_report *report);
void ts_report_route(ts_doctor_report *report, ts_transport transport, const ts_route_trial *trial);
/* `system` is a run file, or null for the built-in one. */
void ts_report_run(ts_doctor_report *report, const char *system, const ts_run_trial *trial);

/* Kept for the end. */
void ts_add_advice(ts_doctor_report *report, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Prints the advice, and the JSON if it was asked for, and releases the report. */
void ts_end_report(ts_doctor_report *report, bool is_healthy);

#endif
