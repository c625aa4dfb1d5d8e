/* `tessera doctor`: the trials of a cluster, from the safest to the riskiest. */
#include "run/cli/command_job.h"
#include "run/cli/doctor_advice.h"
#include "run/doctor/built_in_water.h"
#include "run/forecast.h"

#include <stdlib.h>

/* A folder holds the newest checkpoint and the one before while the next is written. */
enum { CHECKPOINTS = 3, CHECKPOINT_BYTES_AN_ATOM = 104 };

typedef struct {
    ts_job *job;
    bool on_gpu, is_built_in;
    ts_doctor_report report;
    ts_listener adviser; /* turns warnings into advice */
    ts_error fault;      /* the first finding that would spoil a run */
} examination;

static void hear(void *context, ts_news kind, const char *text)
{
    if (kind == TS_WARNING)
        ts_add_advice(context, "%s", text);
}

static void note_fault(examination *e, const char *what, const ts_error *problem)
{
    if (problem->status != TS_OK && e->fault.status == TS_OK)
        ts_fail(&e->fault, TS_FAILED, NULL, "%s failed its test: %s", what, problem->message);
}

static void examine_folder(examination *e, const char *out)
{
    if (!out) {
        ts_add_advice(&e->report, "give --out DIR to test the folder that runs will write to");
        return;
    }
    const double atoms = e->is_built_in ? 0 : (double)ts_topology_atoms(e->job->topology);
    ts_folder_trial trial;
    ts_report_line(&e->report, "\nfolder     %s", out);
    ts_try_folder(e->job->comm, out, CHECKPOINTS * CHECKPOINT_BYTES_AN_ATOM * atoms, &trial);
    ts_report_folder(&e->report, out, &trial);
    note_fault(e, "the folder", &trial.problem);
    if (trial.problem.status != TS_OK)
        ts_add_advice(&e->report, "mend the folder, or choose another --out");
}

static void try_transport(examination *e, ts_transport transport, ts_route_trial *trial)
{
    ts_settings settings = e->job->settings;
    settings.transport = transport;
    settings.n_given = 0; /* so that a refusal blames no line of the run file */
    settings.run_file = (ts_origin){0};
    /* Pairs that cannot take these would otherwise try cuda-mpi before its turn. */
    if (transport == TS_TRANSPORT_PEER || transport == TS_TRANSPORT_NCCL)
        settings.gpu_aware_mpi = TS_GPU_AWARE_NO;
    if (transport == TS_TRANSPORT_CUDA_MPI && e->on_gpu && settings.gpu_aware_mpi != TS_GPU_AWARE_NO)
        ts_report_line(&e->report, "  (cuda-mpi is next; if all ends here, set parallel.gpu_aware_mpi = no)");
    if (transport == TS_TRANSPORT_CUDA_MPI && settings.gpu_aware_mpi == TS_GPU_AWARE_NO)
        ts_fail(&trial->problem, TS_BAD_INPUT, NULL, "parallel.gpu_aware_mpi = no");
    else
        ts_try_route(e->job->comm, e->on_gpu, &settings, transport == TS_TRANSPORT_AUTO ? &e->adviser : NULL, trial);
}

/* Returns whether the run's own transport can be used. */
static bool examine_routes(examination *e)
{
    /* `auto` may take cuda-mpi, so it comes after the trial that would show why that crashed. */
    static const ts_transport ORDER[TS_TRANSPORT_CHOICES] = {TS_TRANSPORT_HOST, TS_TRANSPORT_PEER, TS_TRANSPORT_NCCL,
                                                             TS_TRANSPORT_CUDA_MPI, TS_TRANSPORT_AUTO};
    const ts_transport chosen = e->job->settings.transport;
    ts_route_trial trials[TS_TRANSPORT_CHOICES];
    ts_report_route_titles(&e->report);
    for (const ts_transport *t = ORDER; t < ORDER + TS_TRANSPORT_CHOICES; t++) {
        trials[*t] = (ts_route_trial){.verdict = TS_ROUTE_UNAVAILABLE};
        if (!e->on_gpu && *t == TS_TRANSPORT_AUTO)
            trials[*t] = trials[TS_TRANSPORT_HOST];
        else if (e->on_gpu || *t == TS_TRANSPORT_HOST || *t == chosen)
            try_transport(e, *t, &trials[*t]);
        else
            continue;
        ts_report_route(&e->report, *t, &trials[*t]);
    }
    ts_advise_on_routes(&e->report, trials, chosen);
    if (!ts_is_usable(&trials[chosen]))
        note_fault(e, "the run's transport", &trials[chosen].problem);
    return ts_is_usable(&trials[chosen]);
}

static bool examine_run(examination *e, ts_job *job, bool compares)
{
    ts_run_trial trial;
    ts_report_line(&e->report, "\nshort run  %s", job->request.file ? job->request.file : "built-in water");
    ts_try_run(job, e->on_gpu, compares, &trial);
    ts_report_run(&e->report, job->request.file, &trial);
    if (trial.problem.status == TS_BAD_INPUT && e->fault.status == TS_OK)
        ts_fail_as(&e->fault, &trial.problem);
    note_fault(e, "the short run", &trial.problem);
    ts_advise_on_run(&e->report, &trial, e->on_gpu);
    return trial.problem.status == TS_OK;
}

/* In the place of a system that is too large for one rank, and by its routes. */
static void compare_water(examination *e)
{
    const ts_settings *own = &e->job->settings;
    ts_job_request request = {.device = e->job->request.device};
    ts_built_in_water water;
    ts_error problem = {0};
    if (ts_request_water(e->job->comm, &water, &request, &problem) == TS_OK) {
        ts_job job;
        if (ts_job_open(&job, e->job->comm, &request, &problem) == TS_OK &&
            ts_job_read_for_dynamics(&job, &problem) == TS_OK) {
            job.settings.precision = own->precision;
            job.settings.reproducible = own->reproducible;
            job.settings.transport = own->transport;
            job.settings.gpu_aware_mpi = own->gpu_aware_mpi;
            job.settings.timeout_s = own->timeout_s;
            job.settings.posed_node_ranks = own->posed_node_ranks;
            examine_run(e, &job, true);
        }
        ts_job_close(&job, &problem);
    }
    ts_release_water(&water);
    note_fault(e, "the built-in system", &problem);
}

static void examine_runs(examination *e)
{
    const bool compares = ts_suits_one_rank(e->job, e->on_gpu);
    if (examine_run(e, e->job, compares) && !compares)
        compare_water(e);
}

static ts_status examine(ts_job *job, const ts_options *options, ts_error *err)
{
    TS_TRY(ts_job_read_for_dynamics(job, err));
    examination e = {.job = job, .on_gpu = ts_wants_gpu(job->comm, options->device), .is_built_in = !options->file};
    e.report = ts_begin_report(job->comm, e.on_gpu, options->json);
    e.adviser = (ts_listener){hear, &e.report};
    ts_device_survey survey;
    if (ts_survey_devices(job->comm, e.on_gpu, &e.adviser, &survey, err) != TS_OK) {
        json_decref(e.report.json);
        return err->status;
    }
    ts_report_placement(&e.report, job->comm, &survey);
    free(survey.places);
    examine_folder(&e, options->out);
    if (examine_routes(&e))
        examine_runs(&e);
    ts_end_report(&e.report, e.fault.status == TS_OK);
    if (e.fault.status != TS_OK)
        ts_fail_as(err, &e.fault);
    else if (fflush(stdout) != 0 || ferror(stdout))
        ts_fail(err, TS_FAILED, NULL, "cannot write to standard output");
    return ts_agree(job->comm, err);
}

ts_status ts_command_doctor(const ts_comm *comm, const ts_options *options, ts_error *err)
{
    ts_job_request request = ts_request_of(options);
    ts_built_in_water water = {0};
    if (request.file || ts_request_water(comm, &water, &request, err) == TS_OK) {
        ts_job job;
        if (ts_job_open(&job, comm, &request, err) == TS_OK)
            examine(&job, options, err);
        ts_job_close(&job, err);
    }
    ts_release_water(&water);
    return err->status;
}
