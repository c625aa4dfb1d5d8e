/* Setting a simulation up: the device, the physics, and the state at its first step. */
#include "decomp/shares.h"
#include "gpu/backend.h"
#include "run/engine/state.h"

#include <omp.h>
#include <stdlib.h>

/* For the first lists of a run that states no temperature. */
static const double ROOM_TEMPERATURE_K = 300;

static ts_status open_backend(ts_simulation *sim, const ts_backend *backend, ts_error *err)
{
    sim->processor.backend = backend;
    backend->open(sim->comm->local_rank, &sim->processor.device, err);
    if (ts_agree(sim->comm, err) != TS_OK)
        ts_processor_close(&sim->processor);
    return err->status;
}

static ts_status open_gpu(ts_simulation *sim, ts_error *err)
{
#ifdef TS_WITH_CUDA
    return open_backend(sim, ts_gpu_backend(), err);
#else
    (void)sim;
    ts_fail(err, TS_BAD_INPUT, NULL, "no usable GPU: this program was built without CUDA");
    return ts_advise(err, "use --device cpu, or build with the CUDA toolkit");
#endif
}

static ts_status open_processor(ts_simulation *sim, ts_device_choice choice, ts_error *err)
{
    ts_error no_gpu = {0};
    if (choice == TS_DEVICE_GPU)
        return open_gpu(sim, err);
    if (choice == TS_DEVICE_AUTO && open_gpu(sim, &no_gpu) == TS_OK)
        return TS_OK;
    return open_backend(sim, &ts_cpu_backend, err);
}

static ts_status choose_electrostatics(ts_simulation *sim, const ts_start *start, bool coulomb, ts_error *err)
{
    sim->charges = ts_charge_sums_of(sim->dd.topology);
    if (start->kind == TS_START_RESUMED)
        sim->ewald = start->ewald;
    else if (coulomb)
        ts_ewald_choose(sim->settings, &sim->dd.box, &sim->charges, &sim->processor.backend->ewald_costs, &sim->ewald,
                        err);
    else
        sim->ewald.cutoff_nm = sim->settings->cutoff_nm;
    /* Nodes may round differently. */
    ts_comm_broadcast(sim->comm, &sim->ewald, sizeof sim->ewald);
    return ts_agree(sim->comm, err);
}

static ts_pair_law pair_law(const ts_simulation *sim)
{
    const double cutoff = sim->settings->cutoff_nm, shift6 = sim->settings->lj == TS_LJ_SHIFT ? pow(cutoff, -6) : 0;
    ts_pair_law law = {.cutoff2 = (ts_real)(cutoff * cutoff),
                       .half_cutoff2 = (ts_real)(cutoff * cutoff / 2),
                       .lj_shift6 = (ts_real)(shift6 / 6),
                       .lj_shift12 = (ts_real)(shift6 * shift6 / 12),
                       .ewald_terms = TS_EWALD_SHORT};
    if (sim->ewald.order)
        ts_ewald_polynomials(&sim->ewald, &law);
    return law;
}

/* Ten times or more within the coupling time, at a round number. Without a thermostat only the drift is taken out;
 * Langevin's friction sees to that itself. */
static int coupling_interval(const ts_settings *settings)
{
    static const int INTERVALS[] = {100, 50, 20, 10, 5, 2, 1};
    if (settings->thermostat == TS_THERMOSTAT_LANGEVIN)
        return 0;
    const int *interval = INTERVALS;
    while (settings->thermostat == TS_THERMOSTAT_BUSSI && *interval > 1 &&
           10 * *interval * settings->timestep_ps > settings->thermostat_time_ps * (1 + 1e-9))
        interval++;
    return *interval;
}

static void plan_dynamics(ts_simulation *sim, ts_interactions on)
{
    const ts_settings *s = sim->settings;
    const ts_totals *totals = &sim->dd.totals;
    const double kt = TS_BOLTZMANN_KJ_MOL_K * (s->temperature_k < 0 ? ROOM_TEMPERATURE_K : s->temperature_k);
    const double step_in_tau = s->thermostat == TS_THERMOSTAT_NONE ? 0 : s->timestep_ps / s->thermostat_time_ps;
    const ts_list_system system = {
        totals, &sim->dd.domain.law, on.lj, on.coulomb, ts_box_volume(&sim->dd.box), s->timestep_ps,
        kt,     sim->comm->size};
    sim->lists = ts_list_schedule_start(&system, &sim->processor.backend->list_costs);
    ts_comm_broadcast(sim->comm, &sim->lists, sizeof sim->lists);
    sim->couple_every = coupling_interval(s);
    sim->dd.domain.dynamics =
        (ts_dynamics){.timestep_ps = s->timestep_ps,
                      .kt_kj_mol = kt,
                      .degrees_of_freedom = 3 * totals->atoms - totals->constraints - (sim->couple_every ? 3 : 0),
                      .total_mass_amu = totals->mass_amu,
                      .bussi_memory = exp(-sim->couple_every * step_in_tau),
                      .friction = (ts_real)-expm1(-step_in_tau),
                      .noise_variance = (ts_real)(-kt * expm1(-2 * step_in_tau)),
                      .travel_limit_nm = (ts_real)sim->lists.travel_limit_nm,
                      .seed = (uint64_t)s->seed};
}

static void run_on_groups(ts_simulation *sim, ts_step_kernel kernel)
{
    ts_run_step_kernel(&sim->dd, TS_MAIN_STREAM, kernel, (ts_stage){0}, sim->dd.domain.group_capacity);
}

static ts_status constrain_start(ts_simulation *sim, ts_error *err)
{
    ts_live live;
    int64_t id;
    TS_TRY(ts_start_interval(sim, err));
    run_on_groups(sim, TS_KERNEL_satisfy_constraints);
    TS_TRY(ts_read_sums(sim, &live, &id, err));
    if (id < 0)
        return TS_OK;
    ts_fail(err, TS_BAD_INPUT, ts_setting_origin(sim->settings, "system.coordinates"),
            "the atoms held to atom %lld are too far from their fixed distances", (long long)id + 1);
    return ts_advise(err, "check that the coordinates follow the topology's order");
}

/* From velocities at the time of the positions to the integrator's state. */
static ts_status prepare_first_step(ts_simulation *sim, bool random, ts_error *err)
{
    const ts_processor *p = &sim->processor;
    TS_TRY(constrain_start(sim, err));
    TS_TRY(ts_start_interval(sim, err));
    if (random) {
        ts_run_step_kernel(&sim->dd, TS_MAIN_STREAM, TS_KERNEL_draw_velocities, (ts_stage){0},
                           sim->dd.domain.atom_capacity);
        ts_couple_to_baths(sim, (ts_stage){.exact_temperature = true});
        p->backend->fill(p->device, TS_MAIN_STREAM, &sim->dd.domain.live->bath_heat, 0, sizeof(double));
    }
    ts_compute_forces(sim, false);
    run_on_groups(sim, TS_KERNEL_kick_back_half_step);
    p->backend->wait(p->device, TS_MAIN_STREAM);
    return ts_decomposition_agree(&sim->dd, err);
}

static ts_status set_up(ts_simulation *sim, const ts_share *share, const ts_start *start, ts_device_choice device,
                        ts_error *err)
{
    const bool resumed = start->kind == TS_START_RESUMED;
    const ts_interactions on = {sim->settings->lj != TS_LJ_NONE,
                                sim->settings->coulomb != TS_COULOMB_NONE &&
                                    ts_topology_totals(sim->dd.topology).largest_charge > 0};
    TS_TRY(open_processor(sim, device, err));
    TS_TRY(ts_decomposition_open(&sim->dd, &share->box, on, err));
    TS_TRY(choose_electrostatics(sim, start, on.coulomb, err));
    sim->dd.domain.law = pair_law(sim);
    plan_dynamics(sim, on);
    TS_TRY(ts_pme_create(&sim->dd, &sim->ewald, &sim->pme, err));

    const ts_live live = {.step = resumed ? start->step : 0, .bath_heat = resumed ? start->heat_kj_mol : 0};
    sim->step = live.step;
    ts_upload(&sim->processor, &sim->dd.domain.live, &live, sizeof live);
    TS_TRY(ts_load_share(&sim->dd, share, resumed ? share->half_velocity_nm_ps : share->velocity_nm_ps, err));
    if (resumed || start->kind == TS_START_AS_READ)
        return TS_OK;
    TS_TRY(prepare_first_step(sim, start->kind == TS_START_RANDOM_VELOCITIES, err));
    sim->clock.seconds[TS_PHASE_REBUILD] = 0;
    return TS_OK;
}

ts_status ts_simulation_create(const ts_comm *comm, const ts_settings *settings, const ts_topology *topology,
                               const ts_share *share, const ts_start *start, ts_device_choice device,
                               ts_simulation **out, ts_error *err)
{
    ts_simulation *sim = calloc(1, sizeof *sim);
    if (!sim)
        ts_out_of_memory(err, "the simulation");
    if (ts_agree(comm, err) == TS_OK && sim) {
        sim->comm = comm;
        sim->settings = settings;
        sim->dd =
            (ts_decomposition){.comm = comm, .settings = settings, .topology = topology, .processor = &sim->processor};
        sim->clock.phase = TS_NO_PHASE;
        set_up(sim, share, start, device, err);
    }
    if (err->status != TS_OK)
        ts_simulation_destroy(&sim);
    *out = sim;
    return err->status;
}

void ts_simulation_destroy(ts_simulation **sim)
{
    if (!*sim)
        return;
    ts_share_destroy(&(*sim)->held.share);
    ts_pme_destroy(&(*sim)->pme);
    ts_decomposition_close(&(*sim)->dd);
    ts_processor_close(&(*sim)->processor);
    free(*sim);
    *sim = NULL;
}

ts_plan ts_simulation_plan(const ts_simulation *sim)
{
    const int *domains = sim->dd.layout.domains;
    ts_plan plan = {.device = sim->processor.backend->name,
                    .threads = omp_get_max_threads(),
                    .domains = {domains[0], domains[1], domains[2]},
                    .solve_order = !sim->ewald.order             ? "none"
                                   : ts_is_distributed(&sim->dd) ? "ZXY"
                                                                 : "XYZ",
                    .transport = "host",
                    .pair_kernel = "analytic",
                    .precision = "mixed",
                    .ewald = sim->ewald,
                    .search_every = sim->lists.every[TS_SEARCHED],
                    .prune_every = sim->lists.every[TS_PRUNED],
                    .couple_every = sim->couple_every,
                    .search_radius_nm = sim->lists.radius_nm[TS_SEARCHED],
                    .prune_radius_nm = sim->lists.radius_nm[TS_PRUNED],
                    .redone_intervals = sim->redone_intervals,
                    .device_bytes = ts_processor_bytes(&sim->processor)};
    sim->processor.backend->describe(sim->processor.device, plan.hardware, sizeof plan.hardware);
    ts_pme_pencils(sim->pme, plan.pencils);
    if (sim->ewald.order)
        plan.expected_force_error = ts_ewald_force_error(&sim->ewald, &sim->dd.box, &sim->charges);
    return plan;
}

int64_t ts_simulation_step(const ts_simulation *sim)
{
    return sim->step;
}
