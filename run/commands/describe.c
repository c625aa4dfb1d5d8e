#include "run/commands/describe.h"

#include "io/output/progress.h"

#include <inttypes.h>
#include <stdio.h>

json_t *ts_describe_ewald(const ts_ewald_plan *ewald)
{
    if (ewald->order == 0)
        return json_null();
    return json_pack("{so si ss sf sf si}", "grid",
                     json_sprintf("%d %d %d", ewald->grid[0], ewald->grid[1], ewald->grid[2]), "order", ewald->order,
                     "split", ewald->bandwidth > 0 ? "prolate" : "gaussian", "alpha_per_nm", ewald->alpha_per_nm,
                     "bandwidth", ewald->bandwidth, "polynomial_terms", ewald->terms);
}

static json_t *describe_plan(const ts_plan *plan)
{
    json_t *out = json_object();
    json_object_set_new(out, "domains", json_sprintf("%d %d %d", plan->domains[0], plan->domains[1], plan->domains[2]));
    json_object_set_new(out, "pencils", json_sprintf("%d %d", plan->pencils[0], plan->pencils[1]));
    json_object_set_new(out, "solve_order", json_string(plan->solve_order));
    json_object_set_new(out, "transport", json_string(plan->transport));
    json_object_set_new(out, "pair_kernel", json_string(plan->pair_kernel));
    json_object_set_new(out, "precision", json_string(plan->precision));
    json_object_set_new(out, "hardware", json_string(plan->hardware));
    json_object_set_new(out, "threads", json_integer(plan->threads));
    json_object_set_new(out, "pme", ts_describe_ewald(&plan->ewald));
    json_object_set_new(out, "expected_force_error", json_real(plan->expected_force_error));
    json_object_set_new(out, "search_every", json_integer(plan->search_every));
    json_object_set_new(out, "search_radius_nm", json_real(plan->search_radius_nm));
    json_object_set_new(out, "prune_every", json_integer(plan->prune_every));
    json_object_set_new(out, "prune_radius_nm", json_real(plan->prune_radius_nm));
    json_object_set_new(out, "redone_intervals", json_integer(plan->redone_intervals));
    json_object_set_new(out, "couple_every", json_integer(plan->couple_every));
    json_object_set_new(out, "device_bytes", json_integer((json_int_t)plan->device_bytes));
    return out;
}

json_t *ts_describe_job(const ts_job *job)
{
    const ts_plan plan = ts_simulation_plan(job->sim);
    return json_pack("{sI si ss ss so}", "atoms", (json_int_t)ts_topology_atoms(job->topology), "ranks",
                     job->comm->size, "device", plan.device, "units", "md", "plan", describe_plan(&plan));
}

void ts_describe_speed(const ts_job *job, int64_t steps, double seconds, json_t *into)
{
    json_object_set_new(into, "steps", json_integer(steps));
    json_object_set_new(into, "seconds", json_real(seconds));
    json_object_set_new(into, "us_per_step", json_real(steps > 0 ? 1e6 * seconds / (double)steps : 0));
    json_object_set_new(into, "ns_per_day",
                        json_real(steps > 0 ? ts_ns_per_day(job->settings.timestep_ps, seconds / (double)steps) : 0));
    json_object_set_new(into, "atom_steps_per_second",
                        json_real((double)ts_topology_atoms(job->topology) * (double)steps / seconds));
    ts_phase_time times[TS_PHASES];
    ts_simulation_phases(job->sim, times);
    json_t *phases = json_object();
    for (int p = 0; p < TS_PHASES; p++)
        json_object_set_new(phases, times[p].name, json_real(times[p].us_per_step));
    json_object_set_new(into, "phases", phases);
}

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

void ts_print_plan(const ts_job *job)
{
    const ts_plan plan = ts_simulation_plan(job->sim);
    const ts_ewald_plan *ewald = &plan.ewald;
    printf("system   %" PRId64 " atoms\n", ts_topology_atoms(job->topology));
    printf("device   %s (%s), %d rank%s of %d thread%s\n", plan.device, plan.hardware, job->comm->size,
           plural(job->comm->size), plan.threads, plural(plan.threads));
    printf("domains  %d x %d x %d, transport %s\n", plan.domains[0], plan.domains[1], plan.domains[2], plan.transport);
    printf("pairs    cutoff %g nm, lists to %.3f nm every %d step%s\n", job->settings.cutoff_nm, plan.search_radius_nm,
           plan.search_every, plural(plan.search_every));
    if (ewald->order > 0)
        printf("PME      grid %d x %d x %d, order %d, pencils %d x %d, expected force error %.2g kJ/mol/nm\n",
               ewald->grid[0], ewald->grid[1], ewald->grid[2], ewald->order, plan.pencils[0], plan.pencils[1],
               plan.expected_force_error);
}

void ts_print_json(const ts_comm *comm, json_t *report)
{
    if (comm->rank == 0) {
        json_dumpf(report, stdout, JSON_INDENT(2));
        putchar('\n');
    }
    json_decref(report);
}
