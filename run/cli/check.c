/* `tessera check`: the plan of a run on any number of ranks, from one copy of its system. */
#include "io/output/final.h"
#include "io/trajectory/trajectory.h"
#include "run/cli/command_job.h"
#include "run/cli/describe_forecast.h"

#include <stdlib.h>

static ts_status check_outputs(const ts_job *job, ts_error *err)
{
    const ts_settings *settings = &job->settings;
    if (*settings->trajectory && !*settings->trajectory_atoms)
        TS_TRY(ts_check_frame_atoms(settings, ts_topology_atoms(job->topology), err));
    ts_structure final;
    ts_final_prepare(job->comm, settings, job->topology, &job->sources.data, &job->slice->box, NULL, &final, err);
    ts_final_release(&final);
    return err->status;
}

static ts_network network_of(const ts_options *options, const ts_costs *costs)
{
    return (ts_network){options->latency_us > 0 ? options->latency_us : costs->network.latency_us,
                        options->bandwidth_gb_s > 0 ? 1e3 * options->bandwidth_gb_s : costs->network.bytes_per_us};
}

static ts_status foresee(const ts_job *job, const ts_options *options, ts_density_profile *profile,
                         ts_forecast *forecast, int ranks, ts_error *err)
{
    ts_profile_count(profile, &job->settings, job->slice);
    ts_comm_sum(job->comm, (double *)profile->atoms, sizeof profile->atoms / sizeof(double));
    ts_profile_finish(profile, &job->slice->box, (double)ts_topology_atoms(job->topology));
    const bool on_gpu = ts_wants_gpu(job->comm, options->device);
    const ts_costs *costs = on_gpu ? &ts_gpu_costs : &ts_cpu_costs;
    ts_crowding crowding;
    TS_TRY(ts_measure_crowding(job->comm, &job->settings, job->topology, job->slice, &crowding, err));
    const ts_forecast_request request = {
        &job->settings, job->topology, job->slice, profile, on_gpu, ranks, network_of(options, costs), crowding};
    ts_foresee(&request, forecast, err);
    TS_TRY(ts_agree(job->comm, err));
    TS_TRY(check_outputs(job, err));
    if (options->json)
        ts_print_json(job->comm, ts_describe_forecast(job, &request, forecast));
    else if (job->comm->rank == 0)
        ts_print_forecast(job, &request, forecast);
    return TS_OK;
}

static ts_status check(ts_job *job, const ts_options *options, ts_error *err)
{
    job->copies = TS_FIRST_COPY;
    TS_TRY(ts_job_read_for_dynamics(job, err));
    TS_TRY(ts_job_keep_data_source(job, err));
    const int ranks = options->ranks ? (int)options->ranks : job->comm->size;
    ts_density_profile *profile = calloc(1, sizeof *profile);
    ts_forecast forecast = {.by_rank = calloc((size_t)ranks, sizeof *forecast.by_rank)};
    if (!profile || !forecast.by_rank)
        ts_out_of_memory(err, "the plan");
    if (ts_agree(job->comm, err) == TS_OK && profile && forecast.by_rank)
        foresee(job, options, profile, &forecast, ranks, err);
    free(profile);
    free(forecast.by_rank);
    return err->status;
}

ts_status ts_command_check(const ts_comm *comm, const ts_options *options, ts_error *err)
{
    return ts_with_job(comm, options, check, err);
}
