/* The constants of the integrator and its baths, and the first schedule of the lists. */
#include "decomp/plan/division.h"
#include "run/step/state.h"

int ts_round_interval(double most_steps)
{
    static const int INTERVALS[] = {100, 50, 20, 10, 5, 2, 1};
    const int *interval = INTERVALS;
    while (*interval > 1 && *interval > most_steps * (1 + 1e-9))
        interval++;
    return *interval;
}

/* Ten times or more within the coupling time. Without a thermostat only the drift is taken out; Langevin's friction
 * sees to that itself. */
static int coupling_interval(const ts_settings *settings, bool removes_drift)
{
    if (settings->thermostat == TS_THERMOSTAT_NONE)
        return removes_drift ? ts_round_interval(INFINITY) : 0;
    return settings->thermostat == TS_THERMOSTAT_LANGEVIN
               ? 0
               : ts_round_interval(settings->thermostat_time_ps / (10 * settings->timestep_ps));
}

static int frozen_constraints(const ts_rigid_group *group, const uint8_t *marks)
{
    int frozen = 0;
    for (int i = 0; i < group->n_atoms; i++)
        frozen += marks[group->atom[i]] & TS_FROZEN;
    if (group->is_water)
        return frozen * (frozen - 1) / 2;
    return marks[group->atom[0]] & TS_FROZEN ? frozen - 1 : 0;
}

/* A constraint between two frozen atoms takes no freedom away. Collective. */
static double count_freedoms(const ts_simulation *sim, const ts_slice *slice, const ts_roles *roles)
{
    const ts_totals *totals = &sim->dd.totals;
    double idle_constraints = 0;
    for (int64_t i = 0; roles->n_frozen > 0 && i < slice->count;) {
        const ts_topology *topology = sim->dd.topology;
        const ts_molecule_type *type = &topology->types[ts_topology_molecule_of(topology, slice->first_id + i).type];
        for (int32_t g = 0; g < type->n_groups; g++)
            idle_constraints += frozen_constraints(&type->groups[g], roles->marks + i);
        i += type->n_atoms;
    }
    ts_comm_sum(sim->comm, &idle_constraints, 1);
    return 3 * (totals->atoms - totals->sites - (double)roles->n_frozen) - totals->constraints + idle_constraints;
}

static void schedule_lists(ts_simulation *sim)
{
    const ts_list_system system = ts_list_system_of(&sim->work, &sim->dd.domain.potential, sim->comm->size);
    sim->lists = ts_list_schedule_start(&system, &sim->processor.backend->costs->lists);
    if (sim->settings->method == TS_MINIMIZE)
        ts_schedule_descent(&sim->lists);
    ts_comm_broadcast(sim->comm, &sim->lists, sizeof sim->lists);
}

void ts_plan_dynamics(ts_simulation *sim, const ts_slice *slice, const ts_start *start)
{
    const ts_settings *s = sim->settings;
    const bool moves = s->method == TS_DYNAMICS;
    const double kt_change = TS_BOLTZMANN_KJ_MOL_K * (s->last_temperature_k - s->temperature_k);
    const double step_in_tau = s->thermostat == TS_THERMOSTAT_NONE ? 0 : s->timestep_ps / s->thermostat_time_ps;
    const bool conserves_momentum =
        s->thermostat != TS_THERMOSTAT_LANGEVIN && !start->roles.n_frozen && !start->roles.reference;
    const bool removes_drift = conserves_momentum && (s->com_motion == TS_COM_AUTO ? s->thermostat != TS_THERMOSTAT_NONE
                                                                                   : s->com_motion == TS_COM_REMOVE);
    ts_dynamics *dynamics = &sim->dd.domain.dynamics;
    sim->adjustments.every = sim->work.list_period;
    sim->couple_every = moves ? coupling_interval(s, removes_drift) : 0;
    sim->dd.domain.has_frozen = start->roles.n_frozen > 0;
    schedule_lists(sim);
    *dynamics =
        (ts_dynamics){.timestep_ps = moves ? s->timestep_ps : 0,
                      .kt_kj_mol = sim->work.kt_kj_mol,
                      .kt_rise = s->steps > 0 ? kt_change / (double)s->steps : 0,
                      .ramp_steps = (double)s->steps,
                      .degrees_of_freedom = count_freedoms(sim, slice, &start->roles) - (conserves_momentum ? 3 : 0),
                      .total_mass_amu = sim->dd.totals.mass_amu,
                      .coupling_in_tau = sim->couple_every * step_in_tau,
                      .thermostat = (int)s->thermostat,
                      .conserves_momentum = conserves_momentum,
                      .removes_drift = removes_drift,
                      .friction = (ts_real)-expm1(-step_in_tau),
                      .noise_fraction = (ts_real)-expm1(-2 * step_in_tau),
                      .displacement_limit_nm = (ts_real)sim->lists.displacement_limit_nm,
                      .group_radius_nm = (ts_real)sim->dd.totals.group_radius_nm,
                      .seed = (uint64_t)s->seed ^ start->baths.stage_key};
    for (int axis = 0; axis < 3; axis++)
        dynamics->restraint_k[axis] = s->restraint_axes[axis] ? (ts_real)s->restraint_k_kj_mol_nm2 : 0;
}
