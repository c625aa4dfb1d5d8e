/* Stops the centres of mass of groups of atoms. Each [com_motion NAME] is one, and com_motion = remove makes one more
 * of the other atoms. Where the total momentum is conserved anyway, the whole system's thermostat does that instead. */
#include "run/modules/com_motion.h"

#include "decomp/slices.h"
#include "run/modules/rescaling.h"
#include "run/modules/thermostat_kernels.h"
#include "run/step/freedoms.h"
#include "run/step/services.h"
#include "src/base/divisor.h"

#include <string.h>

static const char NAME[] = "com_motion";

typedef struct {
    char atoms[TS_SELECTION_BYTES];
} com_options;

static const ts_key KEYS[] = {
    {"", TS_KEY_SELECTION, .option = "atoms", TS_MEMBER(com_options, atoms),
     .help = "those whose centre of mass is stopped"},
    TS_END_OF_KEYS,
};

static ts_status check(ts_section *section, ts_settings *settings, ts_error *err)
{
    (void)err;
    const com_options *options = ts_options_of(settings, section);
    if (*options->atoms && settings->method != TS_MINIMIZE)
        section->effects = (ts_effects){.acts = true, .breaks_momentum = true};
    return TS_OK;
}

/* The modules before this one know by now whether they conserve the momentum. */
static ts_status check_system(ts_section *section, const ts_settings *settings, const ts_topology *topology,
                              ts_error *err)
{
    (void)topology, (void)err;
    if (!section->is_named)
        section->effects.acts = settings->com_motion == TS_COM_REMOVE && ts_effects_of(settings).breaks_momentum;
    return TS_OK;
}

/* Of the group's atoms that move, and are in the bath too. `bath` is a bit, or 0 for all atoms. Collective. */
static double mass_within(const ts_active_module *m, uint32_t bath)
{
    const ts_simulation *sim = m->sim;
    const bool takes_rest = ((const thermostat_parameters *)m->parameters)->takes_rest;
    const ts_id_range ids = ts_ids_of_slice(&sim->dd);
    const uint32_t frozen = sim->dd.domain.frozen_group;
    int64_t quanta = 0;
    for (int64_t i = 0; i < ids.count; i++) {
        const uint32_t mask = m->group || bath || frozen ? sim->atom_data->mask[i] : 0;
        if (is_taken(mask, m->group, takes_rest) && is_taken(mask, bath, false) && !(mask & frozen))
            quanta += llround(ts_topology_atom(sim->dd.topology, ids.first + i)->mass_amu / TS_MASS_QUANTUM_AMU);
    }
    ts_comm_sum_integers(sim->comm, &quanta, 1);
    return (double)quanta * TS_MASS_QUANTUM_AMU;
}

static uint32_t named_groups(const ts_active_module *m)
{
    const ts_settings *s = m->sim->settings;
    uint32_t groups = 0;
    for (const ts_section *other = m->section + 1; other < s->sections + s->n_sections && other->is_named; other++)
        groups |= ts_group_bit(m->sim->atom_data, ts_name_in(other->name, "atoms").text);
    return groups;
}

static ts_status create(ts_active_module *m, ts_error *err)
{
    thermostat_parameters *p = m->parameters;
    p->takes_rest = !m->section->is_named;
    p->sets_centre_apart = p->removes_drift = true;
    if (p->takes_rest)
        m->group = named_groups(m);
    else
        TS_TRY(ts_find_group_bit(m, "atoms", &m->group, err));
    p->mass_amu = mass_within(m, 0);
    if (p->mass_amu == 0)
        return TS_OK;
    m->every = ts_round_interval(INFINITY);
    m->sums_over_ranks = true;
    m->sim->degrees_of_freedom -= 3;
    return ts_claim_sums(m, MOTION_SUMS, err);
}

static void stop_centre(ts_active_module *m)
{
    if (m->every)
        ts_rescale_velocities(m, 0);
}

static void measure(ts_active_module *m)
{
    if (m->every)
        ts_sum_motion(m);
}

/* What a centre has gained since it was last stopped is no part of the temperature. */
static void discount_centre(const ts_active_module *m, const double *momentum, ts_report *report)
{
    const thermostat_parameters *p = m->parameters;
    const double freedoms = m->sim->degrees_of_freedom;
    for (int k = 0; k < 3 && m->every && freedoms > 0; k++)
        report->temperature_k -= momentum[k] * momentum[k] / (p->mass_amu * freedoms * TS_BOLTZMANN_KJ_MOL_K);
}

/* A stopped centre takes its three freedoms from its atoms in proportion to their masses. */
ts_stopped_centres ts_share_stopped_centres(const ts_active_module *bath, double mass_amu)
{
    ts_stopped_centres found = {.centre_freedoms = 3};
    for (ts_active_module *m = bath->sim->modules.list; m < bath; m++) {
        if (strcmp(m->hooks->name, NAME) != 0 || !m->every)
            continue;
        const double shared_amu = mass_within(m, bath->group);
        const double part = shared_amu / ((const thermostat_parameters *)m->parameters)->mass_amu;
        found.groups++;
        found.lost_freedoms += 3 * part;
        found.centre_freedoms -= shared_amu > 0 ? 3 * part * shared_amu / mass_amu : 0;
        if (shared_amu > 0 && shared_amu < mass_amu * (1 - 1e-6))
            m->every = (int)ts_common_divisor(m->every, bath->every);
    }
    return found;
}

const ts_module ts_com_motion_module = {
    .name = NAME,
    .keys = KEYS,
    .may_repeat = true,
    .options_bytes = sizeof(com_options),
    .parameter_bytes = sizeof(thermostat_parameters),
    .check = check,
    .check_system = check_system,
    .select = ts_select_own_atoms,
    .create = create,
    .after_drawing_velocities = stop_centre,
    .before_move = stop_centre,
    .measure = measure,
    .report = discount_centre,
};
