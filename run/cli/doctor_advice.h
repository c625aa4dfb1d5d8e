/* What to change, from the trials of the transports and of a run. */
#ifndef TS_RUN_CLI_DOCTOR_ADVICE_H
#define TS_RUN_CLI_DOCTOR_ADVICE_H

#include "run/cli/doctor_format.h"
#include "run/cli/doctor_report.h"

/* Whether a run can go by it. */
bool ts_is_usable(const ts_route_trial *trial);

/* `chosen` is the run's transport. One that was not tried is given as unavailable. */
void ts_advise_on_routes(ts_doctor_report *report, const ts_route_trial trials[TS_TRANSPORT_CHOICES],
                         ts_transport chosen);

void ts_advise_on_run(ts_doctor_report *report, const ts_run_trial *trial, bool on_gpu);

#endif
