#include "run/doctor/run_trial.h"

#include "comm/delivery.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Past the longest interval between list rebuilds, so that atoms migrate, and short of where chaos parts two runs. */
enum { STEPS = 110 };
enum { MOST_CPU_ATOMS = 200000, MOST_GPU_ATOMS = 2000000, NAP_US = 2000 };

const double ts_difference_limits[TS_DIFFERENCES] = {1e-5, 1e-4, 1e-2};

/* In a perfect crystal at rest, forces and displacements are themselves rounding errors. */
static const double LEAST_FORCE_KJ_MOL_NM = 100, LEAST_DISPLACEMENT_NM = 1e-3;

enum { FIRST_FORCES, FIRST_POSITIONS, LAST_POSITIONS, ARRAYS };

typedef struct {
    ts_report start;
    ts_ewald_plan ewald;
    double *array[ARRAYS]; /* three numbers for each atom of a rank's slice */
} outcome;

bool ts_suits_one_rank(const ts_job *job, bool on_gpu)
{
    return ts_topology_atoms(job->topology) <= (on_gpu ? MOST_GPU_ATOMS : MOST_CPU_ATOMS);
}

static void release_outcome(outcome *result)
{
    for (int a = 0; a < ARRAYS; a++)
        free(result->array[a]);
}

static ts_status reserve_outcome(const ts_comm *comm, int64_t atoms, outcome *result, ts_error *err)
{
    for (int a = 0; a < ARRAYS; a++) {
        result->array[a] = calloc(3 * (size_t)atoms + 1, sizeof(double));
        if (!result->array[a])
            ts_out_of_memory(err, "the comparison");
    }
    return ts_agree(comm, err);
}

static void unwrap(const ts_slice *slice, double *position_nm)
{
    for (int64_t i = 0; i < slice->count; i++)
        for (int d = 0; d < 3; d++) {
            position_nm[3 * i + d] = slice->position_nm[3 * i + d];
            for (int axis = 0; axis < 3; axis++)
                position_nm[3 * i + d] += slice->image[3 * i + axis] * slice->box.vector[axis][d];
        }
}

static ts_status take_steps(ts_job *job, int64_t steps, outcome *result, ts_error *err)
{
    result->ewald = ts_simulation_plan(job->sim).ewald;
    TS_TRY(reserve_outcome(job->comm, job->slice->count, result, err));
    TS_TRY(ts_simulation_measure(job->sim, &result->start, err));
    TS_TRY(ts_simulation_fetch(job->sim, job->slice, NULL, NULL, result->array[FIRST_FORCES], err));
    unwrap(job->slice, result->array[FIRST_POSITIONS]);
    TS_TRY(ts_simulation_run(job->sim, ts_simulation_step(job->sim) + steps, &(ts_observer){0}, err));
    TS_TRY(ts_simulation_fetch(job->sim, job->slice, NULL, NULL, NULL, err));
    unwrap(job->slice, result->array[LAST_POSITIONS]);
    return TS_OK;
}

static ts_status create_simulation(ts_job *job, bool on_gpu, ts_error *err)
{
    return ts_simulation_create(job->comm, &job->settings, job->topology, job->slice, &job->start,
                                on_gpu ? TS_DEVICE_GPU : TS_DEVICE_CPU, &job->sim, err);
}

static ts_status run_together(ts_job *job, bool on_gpu, ts_run_trial *trial, outcome *result, ts_error *err)
{
    job->settings.loopback |= job->comm->size == 1;
    TS_TRY(create_simulation(job, on_gpu, err));
    const ts_plan plan = ts_simulation_plan(job->sim);
    trial->has_pme = plan.ewald.order > 0;
    memcpy(trial->domains, plan.domains, sizeof trial->domains);
    snprintf(trial->transport, sizeof trial->transport, "%s", plan.transport);
    take_steps(job, trial->steps, result, err);
    ts_simulation_destroy(&job->sim);
    return err->status;
}

/* With the others' mesh, which one rank might not choose, their seed and their arithmetic. */
static void make_plain(ts_job *job, const ts_settings *others, const ts_ewald_plan *ewald)
{
    ts_settings *settings = &job->settings;
    memset(settings->domains, 0, sizeof settings->domains);
    memset(settings->pencils, 0, sizeof settings->pencils);
    settings->transport = TS_TRANSPORT_AUTO;
    settings->loopback = false;
    settings->posed_node_ranks = 0;
    settings->seed = others->seed;
    settings->precision = others->precision;
    settings->reproducible = others->reproducible;
    job->start.ewald = *ewald;
}

static ts_status run_alone(const ts_job *together, bool on_gpu, const ts_ewald_plan *ewald, int64_t steps,
                           outcome *result, ts_error *err)
{
    ts_comm alone = ts_comm_create(MPI_COMM_SELF);
    ts_job job;
    if (ts_job_open(&job, &alone, &together->request, err) == TS_OK && ts_job_read_for_dynamics(&job, err) == TS_OK) {
        make_plain(&job, &together->settings, ewald);
        if (create_simulation(&job, on_gpu, err) == TS_OK)
            take_steps(&job, steps, result, err);
    }
    ts_job_close(&job, err);
    ts_comm_destroy(&alone);
    return err->status;
}

/* MPI's own waits spin, and would take the core of a rank that shares it. */
static void await_first_rank(const ts_comm *comm)
{
    MPI_Request barrier;
    int has_arrived = 0;
    MPI_Ibarrier(comm->world, &barrier);
    while (MPI_Test(&barrier, &has_arrived, MPI_STATUS_IGNORE) == MPI_SUCCESS && !has_arrived)
        usleep(NAP_US);
}

/* Gives each rank its slice of what rank 0 has found alone. */
static ts_status share_out(const ts_job *job, const outcome *whole, outcome *own, ts_error *err)
{
    const ts_comm *comm = job->comm;
    const int count = (int)job->slice->count;
    int counts[comm->size];
    TS_TRY(reserve_outcome(comm, count, own, err));
    ts_gather_counts(comm, count, counts);
    for (int a = 0; a < ARRAYS; a++)
        ts_scatter_from_first(comm, 3 * sizeof(double), own->array[a], count, whole->array[a], counts);
    own->start = whole->start;
    ts_comm_broadcast(comm, &own->start, sizeof own->start);
    return TS_OK;
}

/* Over all atoms, of a - b, or of a alone. */
static double root_mean_square(const ts_job *job, const double *a, const double *b_or_null)
{
    double sum = 0;
    for (int64_t i = 0; i < 3 * job->slice->count; i++)
        sum += pow(a[i] - (b_or_null ? b_or_null[i] : 0), 2);
    ts_comm_sum(job->comm, &sum, 1);
    return sqrt(sum / (double)ts_topology_atoms(job->topology));
}

static double energy_difference(const ts_report *found, const ts_report *expected)
{
    double size = expected->kinetic, difference = fabs(found->kinetic - expected->kinetic);
    for (int term = 0; term < TS_REPORT_TERMS; term++) {
        size += fabs(expected->term[term]);
        difference += fabs(found->term[term] - expected->term[term]);
    }
    return size > 0 ? difference / size : difference;
}

static void compare(const ts_job *job, const outcome *found, const outcome *expected, ts_run_trial *trial)
{
    static const char *const NAMES[TS_DIFFERENCES] = {"energies at the start", "forces at the start",
                                                      "positions at the end"};
    double *const *a = found->array, *const *b = expected->array;
    const double force = fmax(root_mean_square(job, b[FIRST_FORCES], NULL), LEAST_FORCE_KJ_MOL_NM);
    const double path = fmax(root_mean_square(job, b[LAST_POSITIONS], b[FIRST_POSITIONS]), LEAST_DISPLACEMENT_NM);
    trial->difference[TS_ENERGY_DIFFERENCE] = energy_difference(&found->start, &expected->start);
    trial->difference[TS_FORCE_DIFFERENCE] = root_mean_square(job, a[FIRST_FORCES], b[FIRST_FORCES]) / force;
    trial->difference[TS_POSITION_DIFFERENCE] = root_mean_square(job, a[LAST_POSITIONS], b[LAST_POSITIONS]) / path;
    trial->is_compared = true;
    for (int d = 0; d < TS_DIFFERENCES && trial->problem.status == TS_OK; d++)
        if (!(trial->difference[d] <= ts_difference_limits[d]))
            ts_fail(&trial->problem, TS_FAILED, NULL, "the %s differ from one rank's by %.1e, and the limit is %.0e",
                    NAMES[d], trial->difference[d], ts_difference_limits[d]);
    ts_agree(job->comm, &trial->problem);
}

static void compare_with_one_rank(const ts_job *job, bool on_gpu, const outcome *found, ts_run_trial *trial)
{
    outcome whole = {0}, expected = {0};
    ts_error failure = {0};
    if (job->comm->rank == 0 && run_alone(job, on_gpu, &found->ewald, trial->steps, &whole, &failure) != TS_OK)
        ts_fail(&trial->problem, TS_FAILED, NULL, "on one rank: %s", failure.message);
    await_first_rank(job->comm);
    if (ts_agree(job->comm, &trial->problem) == TS_OK && share_out(job, &whole, &expected, &trial->problem) == TS_OK)
        compare(job, found, &expected, trial);
    release_outcome(&whole);
    release_outcome(&expected);
}

void ts_try_run(ts_job *job, bool on_gpu, bool compares, ts_run_trial *trial)
{
    const ts_settings *settings = &job->settings;
    /* A minimiser's path turns on comparisons of energies, which rounding can tip. */
    const int64_t steps = settings->method == TS_MINIMIZE ? 0 : settings->steps < STEPS ? settings->steps : STEPS;
    outcome found = {0};
    *trial = (ts_run_trial){.atoms = ts_topology_atoms(job->topology), .steps = steps};
    if (run_together(job, on_gpu, trial, &found, &trial->problem) == TS_OK && compares)
        compare_with_one_rank(job, on_gpu, &found, trial);
    release_outcome(&found);
}
