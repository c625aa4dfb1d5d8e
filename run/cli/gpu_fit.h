/* Whether a plan fits a GPU of a given size, with one rank on each. */
#ifndef TS_RUN_CLI_GPU_FIT_H
#define TS_RUN_CLI_GPU_FIT_H

#include "run/forecast.h"

#include <jansson.h>

typedef struct {
    double gpu_bytes, needed_bytes; /* the latter by the fullest rank, with headroom */
    bool fits;
    int ranks, fewest_ranks; /* the latter 0 if no count was found to fit */
    bool has_given_grid;     /* which the other counts do without */
} ts_gpu_fit;

/* `forecast` is that of the request. Not collective. */
ts_status ts_fit_to_gpu(const ts_forecast_request *request, const ts_forecast *forecast, double gpu_bytes,
                        ts_gpu_fit *fit, ts_error *err);

json_t *ts_describe_gpu_fit(const ts_gpu_fit *fit);
void ts_print_gpu_fit(const ts_gpu_fit *fit);
ts_status ts_refuse_misfit(const ts_gpu_fit *fit, ts_error *err);

#endif
