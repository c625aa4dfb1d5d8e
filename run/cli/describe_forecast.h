/* What `check` reports, as JSON and as text on stdout. */
#ifndef TS_RUN_CLI_DESCRIBE_FORECAST_H
#define TS_RUN_CLI_DESCRIBE_FORECAST_H

#include "run/cli/printing.h"
#include "run/forecast.h"

json_t *ts_describe_forecast(const ts_job *job, const ts_forecast_request *request, const ts_forecast *forecast);
/* The device `is_local` if it is the one that this machine has. */
void ts_print_forecast(const ts_job *job, const ts_forecast_request *request, const ts_forecast *forecast,
                       bool is_local);

#endif
