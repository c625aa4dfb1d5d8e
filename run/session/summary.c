#include "run/session/summary.h"

#include "io/settings/record.h"
#include "run/session/describe.h"

#include <H5public.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/utsname.h>

static json_t *describe_versions(void)
{
    char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
    int length;
    MPI_Get_library_version(mpi, &length);
    unsigned major, minor, release;
    H5get_libversion(&major, &minor, &release);
    return json_pack("{ss ss ss so}", "tessera", TS_VERSION, "compiler", __VERSION__, "mpi", mpi, "hdf5",
                     json_sprintf("%u.%u.%u", major, minor, release));
}

static json_t *describe_hardware(const ts_job *job)
{
    struct utsname host = {0};
    uname(&host);
    const ts_plan plan = ts_simulation_plan(job->sim);
    return json_pack("{ss ss ss ss si}", "host", host.nodename, "machine", host.machine, "kernel", host.release,
                     "processor", plan.hardware, "ranks_on_host", job->comm->local_size);
}

/* Resident, with the program, its libraries and the pages that it shares with other ranks. */
static json_t *describe_peak_memory(const ts_comm *comm)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return ts_describe_mean_and_most(comm, 1024.0 * (double)usage.ru_maxrss);
}

json_t *ts_summarise(const ts_job *job, const char *status)
{
    json_t *summary = json_pack("{ss sI sI}", "status", status, "first_step", (json_int_t)job->start.step, "step",
                                (json_int_t)ts_simulation_step(job->sim));
    json_object_update_new(summary, ts_describe_job(job));
    if (job->settings.method == TS_MINIMIZE) {
        const ts_plan plan = ts_simulation_plan(job->sim);
        json_object_set_new(summary, "has_converged", json_boolean(plan.has_converged));
        json_object_set_new(summary, "largest_force",
                            json_real(ts_in_units(job->settings.units, TS_FORCE, plan.largest_force_kj_mol_nm)));
    }
    json_object_set_new(summary, "peak_host_bytes", describe_peak_memory(job->comm));
    json_object_set_new(summary, "settings", ts_settings_to_json(&job->settings));
    json_object_set_new(summary, "versions", describe_versions());
    json_object_set_new(summary, "hardware", describe_hardware(job));
    return summary;
}
