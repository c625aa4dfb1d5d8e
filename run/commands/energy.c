/* `tessera energy`: the energy terms, virial and forces of the coordinates as read. */
#include "io/output/forces.h"
#include "run/commands/describe.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const term_names[TS_ENERGY_TERMS] = {TS_ENERGY_TERM_NAMES};
static const int component[3][3] = {{TS_XX, TS_XY, TS_XZ}, {TS_XY, TS_YY, TS_YZ}, {TS_XZ, TS_YZ, TS_ZZ}};

static json_t *describe_report(const ts_job *job, const ts_report *report)
{
    json_t *energy = json_object(), *virial = json_array();
    for (int t = 0; t < TS_ENERGY_TERMS; t++)
        json_object_set_new(energy, term_names[t], json_real(report->term[t]));
    json_object_set_new(energy, "potential", json_real(report->potential));
    for (int i = 0; i < 3; i++)
        json_array_append_new(virial, json_pack("[fff]", report->virial[component[i][0]],
                                                report->virial[component[i][1]], report->virial[component[i][2]]));
    json_t *out = ts_describe_job(job);
    json_object_set_new(out, "energy", energy);
    json_object_set_new(out, "virial", virial);
    return out;
}

static void print_report(const ts_job *job, const ts_report *report)
{
    ts_print_plan(job);
    puts("\nenergy (kJ/mol)");
    for (int t = 0; t < TS_ENERGY_TERMS; t++)
        printf("  %-10s %18.4f\n", term_names[t], report->term[t]);
    printf("  %-10s %18.4f\n\nvirial (kJ/mol)\n", "potential", report->potential);
    for (int i = 0; i < 3; i++)
        printf("  %18.4f %18.4f %18.4f\n", report->virial[component[i][0]], report->virial[component[i][1]],
               report->virial[component[i][2]]);
}

static ts_status evaluate_and_write_forces(const ts_job *job, ts_report *report, ts_error *err)
{
    double *forces = calloc(3 * (size_t)job->share->count + 1, sizeof *forces);
    if (!forces)
        ts_out_of_memory(err, "the forces");
    ts_status status = ts_agree(job->comm, err);
    if (status == TS_OK)
        status = ts_simulation_evaluate(job->sim, report, forces, err);
    if (status == TS_OK)
        status = ts_write_forces(job->comm, job->options->forces, forces, job->share->count, err);
    free(forces);
    return status;
}

static ts_status report_energy(ts_job *job, ts_error *err)
{
    TS_TRY(ts_job_read_at_rest(job, err));
    TS_TRY(ts_job_create_simulation(job, err));
    ts_report report;
    if (job->options->forces)
        TS_TRY(evaluate_and_write_forces(job, &report, err));
    else
        TS_TRY(ts_simulation_evaluate(job->sim, &report, NULL, err));
    if (job->options->json)
        ts_print_json(job->comm, describe_report(job, &report));
    else if (job->comm->rank == 0)
        print_report(job, &report);
    return TS_OK;
}

ts_status ts_command_energy(const ts_comm *comm, const ts_options *options, ts_error *err)
{
    return ts_with_job(comm, options, report_energy, err);
}
