#include "run/step/setup.h"

#include "decomp/networks.h"
#include "decomp/plan/division.h"
#include "decomp/slices.h"
#include "gpu/backend.h"
#include "run/step/balancing.h"
#include "run/step/forces.h"
#include "run/step/freedoms.h"
#include "run/step/hooks.h"
#include "run/step/intervals.h"
#include "run/step/log.h"
#include "run/step/minimiser.h"
#include "run/step/output.h"
#include "run/step/planning.h"
#include "run/step/potentials.h"
#include "run/step/queue.h"
#include "run/step/ties.h"
#include "src/model/temperatures.h"
#include "src/tables/force32_scale.h"
#include "src/tables/spans.h"

#include <stdlib.h>
#include <string.h>

static ts_status open_backend(ts_simulation *sim, const ts_backend *backend, ts_error *err)
{
    sim->processor.backend = backend;
    if (err->status == TS_OK)
        backend->open(sim->comm->gpu >= 0 ? sim->comm->gpu : sim->comm->local_rank, &sim->processor.device, err);
    if (ts_agree(sim->comm, err) != TS_OK)
        ts_processor_close(&sim->processor);
    return err->status;
}

bool ts_wants_gpu(const ts_comm *comm, ts_device_choice choice)
{
    if (choice != TS_DEVICE_AUTO)
        return choice == TS_DEVICE_GPU;
    double is_present = 0;
#ifdef TS_WITH_CUDA
    is_present = ts_gpu_is_present();
#endif
    ts_comm_max(comm, &is_present, 1);
    return is_present > 0;
}

static ts_status open_gpu(ts_simulation *sim, ts_error *err)
{
#ifdef TS_WITH_CUDA
    const int gpus = ts_gpu_count();
    if (gpus > 0 && sim->comm->gpu >= gpus)
        ts_fail(err, TS_BAD_INPUT, NULL, "there is no GPU %d; choose one from 0 to %d", sim->comm->gpu, gpus - 1);
    return open_backend(sim, ts_gpu_backend(), err);
#else
    (void)sim;
    ts_fail(err, TS_BAD_INPUT, NULL, "no usable GPU: this program was built without CUDA");
    return ts_advise(err, "use --device cpu, or build with the CUDA toolkit");
#endif
}

ts_status ts_constrain_start(ts_simulation *sim, const ts_origin *coordinates, ts_error *err)
{
    ts_live live;
    TS_TRY(ts_start_interval(sim, err));
    ts_work_on_networks(&sim->dd, TS_PLAN_SETTLING, (ts_launch){0});
    ts_run_on_groups(sim, TS_KERNEL_satisfy_constraints, (ts_launch){0});
    TS_TRY(ts_read_sums(sim, &live, err));
    if (sim->failed_id < 0)
        return TS_OK;
    ts_fail(err, TS_BAD_INPUT, coordinates, "the atoms held to atom %lld are too far from their fixed distances",
            (long long)sim->failed_id + 1);
    const ts_domain *d = &sim->dd.domain;
    return ts_advise(err, "check that the coordinates follow the topology's order%s%s",
                     d->networks.exist ? ", and that the box fits any molecule that is joined to its own image" : "",
                     d->networks.exist && d->frozen_group ? "; freeze any atom that is held between frozen ones" : "");
}

/* From velocities at the time of the positions to the integrator's state. */
static ts_status prepare_first_step(ts_simulation *sim, bool random, bool velocities_lag, ts_error *err)
{
    const ts_processor *p = &sim->processor;
    if (sim->dd.domain.has_constraints)
        TS_TRY(ts_constrain_start(sim, ts_setting_origin(sim->settings, "system.coordinates"), err));
    if (sim->settings->method == TS_MINIMIZE || (velocities_lag && !random))
        return TS_OK;
    TS_TRY(ts_start_interval(sim, err));
    if (random) {
        ts_run_on_groups(sim, TS_KERNEL_draw_velocities, (ts_launch){0});
        ts_modules_start_velocities(sim);
        p->backend->fill(p->device, TS_MAIN_STREAM, &sim->dd.domain.live->heat, 0, sizeof(double));
    }
    ts_compute_forces(sim, false);
    ts_kick_back_half_step(sim);
    p->backend->wait(p->device, TS_MAIN_STREAM);
    ts_fabric_abort_if_stuck(&sim->dd.fabric);
    return ts_decomposition_agree(&sim->dd, err);
}

static void restore_state(ts_simulation *sim, const ts_start *start)
{
    const ts_live live = {.step = start->step,
                          .heat = QUANTISED(TS_HEAT_QUANTUM, start->state.heat_kj_mol),
                          .drawn_kt_kj_mol = TS_BOLTZMANN_KJ_MOL_K * ts_drawn_temperature_k(sim->settings)};
    sim->step = sim->box.renewed_at = sim->held.released_checkpoint = start->step;
    for (int axis = 0; axis < 3; axis++)
        if (sim->state.mesh_checked_at_nm[axis] == 0)
            sim->state.mesh_checked_at_nm[axis] = sim->dd.box.vector[axis][axis];
    ts_upload(&sim->processor, &sim->dd.domain.live, &live, sizeof live);
}

static void plan_steps(ts_simulation *sim)
{
    const ts_settings *s = sim->settings;
    const ts_list_system system = ts_list_system_of(&sim->work, &sim->dd.domain.potential, sim->comm->size);
    sim->lists = ts_list_schedule_start(&system, &sim->processor.backend->costs->lists);
    if (s->method == TS_MINIMIZE)
        ts_schedule_descent(&sim->lists);
    ts_comm_broadcast(sim->comm, &sim->lists, sizeof sim->lists);
    sim->box.every = ts_box_interval(s);
    sim->changes.every = sim->work.list_period;
    for (int k = 0; k < 3; k++)
        sim->dd.domain.origin[k] = -sim->corner[k];
    sim->dd.domain.dynamics = (ts_dynamics){.timestep_ps = s->method == TS_DYNAMICS ? s->timestep_ps : 0,
                                            .displacement_limit_nm = (ts_real)sim->lists.displacement_limit_nm,
                                            .seed = (uint64_t)s->seed ^ sim->state.stage_key,
                                            .mass_amu = sim->dd.totals.mass_amu,
                                            .averages_half_steps = ts_averages_half_steps(s),
                                            .goes_on = sim->state.began_after_half_step};
}

static ts_status set_up_forces(ts_simulation *sim, const ts_module *const *modules, const ts_slice *slice,
                               const ts_start *start, ts_error *err)
{
    sim->state = start->state;
    sim->atom_data = &start->atom_data;
    memcpy(sim->corner, slice->corner, sizeof sim->corner);
    TS_TRY(ts_plan_run(sim, slice, start, err));
    TS_TRY(ts_decomposition_open(&sim->dd, &slice->box, err));
    ts_set_pair_potential(sim);
    if (TS_GPU_SUMS_INTEGERS)
        sim->dd.domain.scale32 = ts_choose_force32_scale(sim->dd.tables, &sim->dd.domain.potential, sim->dd.topology,
                                                         sim->settings, sim->state.crowding);
    sim->tail = ts_tail_of(sim->dd.tables, sim->dd.topology, sim->settings);
    plan_steps(sim);
    restore_state(sim, start);
    ts_set_lj_scale(sim, sim->settings->lj_scale.from);
    TS_TRY(ts_create_modules(sim, modules, err));
    TS_TRY(ts_open_ties(sim, err));
    ts_open_log(sim);
    sim->degrees_of_freedom +=
        ts_total_over_group(sim, 0).degrees_of_freedom - (ts_effects_of(sim->settings).breaks_momentum ? 0 : 3);
    TS_TRY(ts_divide_atoms_evenly(sim, slice, err));
    TS_TRY(ts_pme_create(&sim->dd, &sim->pme, err));
    return ts_pme_set_plan(sim->pme, &sim->ewald, err);
}

static ts_status set_up(ts_simulation *sim, const ts_module *const *modules, const ts_slice *slice,
                        const ts_start *start, ts_device_choice device, ts_error *err)
{
    const bool resumed = start->kind == TS_START_RESUMED;
    TS_TRY(ts_wants_gpu(sim->comm, device) ? open_gpu(sim, err) : open_backend(sim, &ts_cpu_backend, err));
    TS_TRY(set_up_forces(sim, modules, slice, start, err));
    if (!resumed && sim->dd.tables->system_terms)
        ts_check_spans(sim->dd.topology, slice, &sim->dd.geometry.cell,
                       ts_setting_origin(sim->settings, "system.coordinates"), err);
    const ts_loading anew = start->kind == TS_START_AS_READ ? TS_LOAD_AS_READ : TS_LOAD_TO_CONSTRAIN;
    TS_TRY(ts_load_slice(&sim->dd, slice, resumed ? TS_LOAD_TO_RESUME : anew, &start->atom_data, err));
    if (start->kind == TS_START_AS_READ)
        return TS_OK;
    TS_TRY(ts_divide_pairs_evenly(sim, err));
    if (!resumed)
        TS_TRY(prepare_first_step(sim, start->kind == TS_START_RANDOM_VELOCITIES, slice->velocities_lag, err));
    sim->clock.seconds[TS_PHASE_REBUILD] = 0;
    return TS_OK;
}

ts_status ts_set_up_simulation(const ts_module *const *modules, const ts_comm *comm, const ts_settings *settings,
                               const ts_topology *topology, const ts_slice *slice, const ts_start *start,
                               ts_device_choice device, ts_simulation **out, ts_error *err)
{
    ts_simulation *sim = calloc(1, sizeof *sim);
    if (!sim)
        ts_out_of_memory(err, "the simulation");
    if (ts_agree(comm, err) == TS_OK && sim) {
        sim->comm = comm;
        sim->settings = settings;
        sim->listener = err->listener;
        sim->dd =
            (ts_decomposition){.comm = comm, .settings = settings, .topology = topology, .processor = &sim->processor};
        sim->clock.phase = TS_NO_PHASE;
        set_up(sim, modules, slice, start, device, err);
    }
    if (err->status != TS_OK)
        ts_engine_destroy(&sim);
    *out = sim;
    return err->status;
}

void ts_engine_destroy(ts_simulation **sim)
{
    if (!*sim)
        return;
    ts_free_output(&(*sim)->held);
    ts_destroy_modules(*sim);
    ts_rank_sums_close(&(*sim)->tied_positions);
    ts_balance_release(&(*sim)->balancing.balance);
    ts_pme_destroy(&(*sim)->pme);
    ts_decomposition_close(&(*sim)->dd);
    ts_processor_close(&(*sim)->processor);
    free(*sim);
    *sim = NULL;
}
