#include "run/cli/gpu_fit.h"

#include "run/cli/commands.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Arrays grow with room to spare. CUDA's context, cuFFT and the transport are outside the model. */
static const double HEADROOM = 1.25, LIBRARY_BYTES = 1e9;

/* A count with few factors has thicker halos than some below it, so a search goes on past this many misses. */
enum { MOST_MISSES = 8 };

static double needed_bytes(const ts_forecast *forecast, const ts_forecast_request *request)
{
    double most = 0;
    for (int rank = 0; rank < request->ranks; rank++)
        most = fmax(most, forecast->by_rank[rank][TS_DEVICE_BYTES]);
    return fmin(request->gpu_ranks, request->ranks) * (HEADROOM * most + LIBRARY_BYTES);
}

static bool fits_on(int ranks, ts_forecast_request request, ts_forecast *scratch, double gpu_bytes)
{
    request.ranks = ranks;
    return ts_foresee(&request, scratch, &(ts_error){0}) == TS_OK && needed_bytes(scratch, &request) <= gpu_bytes;
}

static int fewest_ranks(const ts_forecast_request *request, ts_forecast *scratch, double gpu_bytes)
{
    if (gpu_bytes <= LIBRARY_BYTES)
        return 0;
    int enough = 1;
    while (!fits_on(enough, *request, scratch, gpu_bytes))
        if ((enough *= 2) > TS_MOST_CHECKED_RANKS)
            return 0;
    for (int too_few = enough / 2; enough - too_few > 1;) {
        const int middle = (too_few + enough) / 2;
        *(fits_on(middle, *request, scratch, gpu_bytes) ? &enough : &too_few) = middle;
    }
    for (int ranks = enough - 2; ranks >= 1 && enough - ranks <= MOST_MISSES; ranks--)
        if (fits_on(ranks, *request, scratch, gpu_bytes))
            enough = ranks;
    return enough;
}

ts_status ts_fit_to_gpu(const ts_forecast_request *request, const ts_forecast *forecast, double gpu_bytes,
                        ts_gpu_fit *fit, ts_error *err)
{
    ts_settings settings = *request->settings;
    *fit = (ts_gpu_fit){.gpu_bytes = gpu_bytes,
                        .needed_bytes = needed_bytes(forecast, request),
                        .ranks = request->ranks,
                        .has_given_grid = settings.domains[0] || settings.pencils[0]};
    fit->fits = fit->needed_bytes <= gpu_bytes;

    memset(settings.domains, 0, sizeof settings.domains);
    memset(settings.pencils, 0, sizeof settings.pencils);
    ts_forecast_request any_count = *request;
    any_count.settings = &settings;
    ts_forecast scratch = {.by_rank = calloc(TS_MOST_CHECKED_RANKS, sizeof *scratch.by_rank)};
    if (!scratch.by_rank)
        return ts_out_of_memory(err, "the plan");
    fit->fewest_ranks = fewest_ranks(&any_count, &scratch, gpu_bytes);
    free(scratch.by_rank);
    if (fit->fits && (fit->fewest_ranks == 0 || fit->fewest_ranks > fit->ranks))
        fit->fewest_ranks = fit->ranks;
    return TS_OK;
}

json_t *ts_describe_gpu_fit(const ts_gpu_fit *fit)
{
    return json_pack("{sb sI sI so}", "fits", fit->fits, "gpu_bytes", (json_int_t)llround(fit->gpu_bytes),
                     "needed_bytes", (json_int_t)ceil(fit->needed_bytes), "fewest_ranks",
                     fit->fewest_ranks ? json_integer(fit->fewest_ranks) : json_null());
}

void ts_print_gpu_fit(const ts_gpu_fit *fit)
{
    printf(
        "\nThe plan %s a GPU of %.2f GB: it needs %.2f GB, with a quarter to spare and %g GB a rank for libraries.\n",
        fit->fits ? "fits" : "does not fit", 1e-9 * fit->gpu_bytes, 1e-9 * fit->needed_bytes, 1e-9 * LIBRARY_BYTES);
    if (fit->fewest_ranks)
        printf("The fewest ranks that fit: %d\n", fit->fewest_ranks);
}

ts_status ts_refuse_misfit(const ts_gpu_fit *fit, ts_error *err)
{
    ts_fail(err, TS_BAD_INPUT, NULL, "on %d rank%s the plan needs %.2f GB of a GPU that has %.2f GB", fit->ranks,
            fit->ranks == 1 ? "" : "s", 1e-9 * fit->needed_bytes, 1e-9 * fit->gpu_bytes);
    if (fit->fewest_ranks == 0)
        return ts_advise(err, "no count up to %d was found to fit, so use larger GPUs or a smaller system",
                         TS_MOST_CHECKED_RANKS);
    return ts_advise(err, "%suse %d rank%s", fit->has_given_grid ? "leave parallel.domains and pencils out, and " : "",
                     fit->fewest_ranks, fit->fewest_ranks == 1 ? "" : "s");
}
