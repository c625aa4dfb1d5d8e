/* The engine's table, and what it tells about a simulation. */
#include "run/step/access.h"
#include "run/step/state.h"

#include <omp.h>
#include <string.h>

static ts_plan plan_of(const ts_simulation *sim)
{
    const ts_decomposition *dd = &sim->dd;
    ts_workload work = sim->work;
    work.box = dd->box;
    ts_division division = {.has_pencils = ts_uses_pencils(dd), .ewald = sim->ewald, .lists = sim->lists};
    memcpy(division.domains, dd->layout.domains, sizeof division.domains);
    memcpy(division.pencils, dd->pencils, sizeof division.pencils);

    ts_plan plan = ts_plan_of_division(&work, &division);
    sim->processor.backend->describe(sim->processor.device, plan.hardware, sizeof plan.hardware);
    plan.threads = omp_get_max_threads();
    plan.transport = dd->fabric.name;
    plan.borders = dd->borders;
    plan.border_moves = sim->balancing.balance.moves;
    plan.pair_imbalance = sim->balancing.pair_imbalance;
    plan.time_imbalance = sim->balancing.time_imbalance;
    plan.couple_every = sim->couple_every;
    plan.redone_intervals = sim->redone_intervals;
    plan.has_converged = sim->has_converged;
    plan.largest_force_kj_mol_nm = sim->largest_force_kj_mol_nm;
    plan.sent_bytes_a_step =
        ts_exchange_traffic(&dd->halo_vectors) + ts_exchange_traffic(&dd->halo_scalars) + ts_pme_traffic(sim->pme);
    plan.device_bytes = ts_processor_bytes(&sim->processor);
    return plan;
}

static int64_t step_of(const ts_simulation *sim)
{
    return sim->step;
}

static void sample_phases(ts_simulation *sim, bool every_step)
{
    sim->clock.always = every_step;
}

const ts_engine TS_THIS_ENGINE = {
    .create = ts_engine_create,
    .destroy = ts_engine_destroy,
    .plan = plan_of,
    .step = step_of,
    .evaluate = ts_engine_evaluate,
    .per_atom = ts_engine_per_atom,
    .run = ts_engine_run,
    .phases = ts_engine_phases,
    .sample_phases = sample_phases,
    .foresee = ts_engine_foresee,
    .enter = ts_engine_enter,
    .measure = ts_engine_measure,
    .fetch = ts_engine_fetch,
    .replace = ts_engine_replace,
};
