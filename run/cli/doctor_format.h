/* The words of doctor's report, which `check` reads back. */
#ifndef TS_RUN_CLI_DOCTOR_FORMAT_H
#define TS_RUN_CLI_DOCTOR_FORMAT_H

#include "run/doctor/route_trial.h"

#define TS_DOCTOR_FORMAT_KEY "doctor_format"
enum { TS_DOCTOR_FORMAT = 1 };

static const char *const ts_verdict_words[] = {[TS_ROUTE_WORKS] = "works",
                                               [TS_ROUTE_UNUSED] = "unused",
                                               [TS_ROUTE_UNAVAILABLE] = "unavailable",
                                               [TS_ROUTE_BROKEN] = "broken"};
static const char *const ts_distance_keys[TS_DISTANCES] = {"within_node", "between_nodes"};
static const char *const ts_distance_titles[TS_DISTANCES] = {"within a node", "between nodes"};

#endif
