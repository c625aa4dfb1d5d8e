/* Thermostats. The section without a name acts on the whole system, and also stops its centre of mass and gives drawn
 * velocities their exact temperature. A named one acts on its own atoms. */
#include "io/settings/reconcile.h"
#include "run/modules/com_motion.h"
#include "run/modules/rescaling.h"
#include "run/modules/thermostat_kernels.h"
#include "run/step/freedoms.h"
#include "run/step/services.h"
#include "src/model/temperatures.h"

#include <string.h>
#include <zlib.h>

/* Fewer would distort the fluctuations. */
enum { COUPLINGS_IN_TAU = 10 };

typedef struct {
    thermostat_method method;
    double time_ps;
    char atoms[TS_SELECTION_BYTES];
    ts_temperature temperature;
} thermostat_options;

#define OPTION(name, member) .option = (name), TS_MEMBER(thermostat_options, member)

static const ts_key KEYS[] = {
    {"dynamics.thermostat", TS_KEY_WORD, OPTION("method", method), .fallback = "none",
     .words = TS_WORDS("none", "bussi", "langevin", "nose-hoover"),
     .help = "the [kind of thermostat](dynamics.md#thermostats)"},
    {"dynamics.thermostat_time", TS_KEY_QUANTITY, OPTION("time", time_ps), .fallback = "1 ps",
     .fallback_under = {[TS_UNITS_LJ] = "1"}, .dimension = TS_TIME, TS_RANGE(1e-9, 1e12),
     .help = "the thermostat's coupling time"},
    {"", TS_KEY_SELECTION, OPTION("atoms", atoms), .help = "the atoms that it acts on", .unset = "required"},
    {"", TS_KEY_TEMPERATURE, OPTION("temperature", temperature), .dimension = TS_TEMPERATURE, TS_RANGE(0, 1e9),
     .is_live = true, .help = "its target", .unset = "`dynamics.temperature`"},
    TS_END_OF_KEYS,
};

static const char *temperature_key(const ts_settings *settings, const ts_section *section)
{
    return ts_option_has_value(settings, section, "temperature") ? ts_option_name(settings, section, "temperature")
                                                                 : "dynamics.temperature";
}

static const ts_temperature *target_of(const ts_settings *settings, const ts_section *section)
{
    const thermostat_options *options = ts_options_of(settings, section);
    return ts_option_has_value(settings, section, "temperature") ? &options->temperature : &settings->temperature;
}

static ts_status check_named(const ts_section *section, const ts_settings *settings, ts_error *err)
{
    const thermostat_options *options = ts_options_of(settings, section);
    const ts_section *whole = section;
    while (whole->is_named)
        whole--;
    if (whole->effects.holds_temperature)
        return ts_refuse_key(settings, "dynamics.thermostat",
                             "acts on all atoms, so it cannot be combined with a [thermostat NAME] section; give the "
                             "other atoms such a section too",
                             err);
    return *options->atoms
               ? TS_OK
               : ts_refuse_option(settings, section, "method",
                                  "needs atoms to act on; add them to the section, such as atoms = water", err);
}

static ts_status check_method_is_named(const ts_section *section, const ts_settings *settings, ts_error *err)
{
    if (!section->is_named || ts_option_is_given(settings, section, "method"))
        return TS_OK;
    for (const char *const *option = TS_WORDS("atoms", "temperature", "time"); *option; option++)
        if (ts_option_is_given(settings, section, *option))
            return ts_refuse_option(settings, section, *option,
                                    "has no effect without a method; add one to the section, such as method = bussi",
                                    err);
    return TS_OK;
}

static ts_status check(ts_section *section, ts_settings *settings, ts_error *err)
{
    thermostat_options *options = ts_options_of(settings, section);
    if (settings->method == TS_MINIMIZE) { /* so that --set can make a minimisation of a run's own file */
        options->method = NO_THERMOSTAT;
        return TS_OK;
    }
    section->effects = (ts_effects){.acts = !section->is_named};
    if (options->method == NO_THERMOSTAT)
        return check_method_is_named(section, settings, err);

    const ts_temperature *target = target_of(settings, section);
    section->effects =
        (ts_effects){.acts = true,
                     .breaks_momentum = options->method == LANGEVIN,
                     .holds_temperature = true,
                     .follows_temperature = !ts_option_has_value(settings, section, "temperature"),
                     .ramped_key = target->ramp.from != target->ramp.to ? temperature_key(settings, section) : NULL,
                     .logs = section->is_named ? "temperature" : NULL,
                     .logged_dimension = TS_TEMPERATURE};
    if (section->is_named)
        TS_TRY(check_named(section, settings, err));
    if (target->ramp.from < 0)
        return ts_refuse_missing_temperature(settings, ts_option_name(settings, section, "method"),
                                             "a thermostat needs", err);
    if (options->method == NOSE_HOOVER && ts_lowest_temperature_k(target) == 0)
        return ts_refuse_key(settings, temperature_key(settings, section),
                             "must stay above zero for nose-hoover, whose masses are proportional to it; raise it, or "
                             "use bussi or langevin",
                             err);
    return ts_check_coupling_time(settings, ts_option_name(settings, section, "time"), options->time_ps, err);
}

static bool is_last_that_acts(const ts_settings *settings, const ts_section *section)
{
    for (const ts_section *later = section + 1; later < settings->sections + settings->n_sections; later++)
        if (later->module == section->module && later->effects.acts)
            return false;
    return true;
}

static ts_status select_atoms(const ts_section *section, ts_scope *scope, ts_error *err)
{
    const ts_selectable *system = ts_system_of(scope);
    const ts_atom_data *data = ts_atom_data_of(scope);
    TS_TRY(ts_select_own_atoms(section, scope, err));
    if (!section->is_named || system->settings->thermostats_cover != TS_COVER_ALL_ATOMS ||
        !is_last_that_acts(system->settings, section))
        return TS_OK;
    uint32_t covered = 0;
    for (const ts_section *other = section; other->is_named; other--)
        covered |= ts_group_bit(data, ts_name_in(other->name, "atoms").text);
    for (int64_t i = 0; i < system->slice->count; i++) {
        const int64_t id = system->slice->first_id + i;
        const ts_atom_template *atom = ts_topology_atom(system->topology, id);
        if (atom->mass_amu > 0 && !(data->mask[i] & covered))
            return TS_REFUSE(err, ts_setting_origin(system->settings, "dynamics.thermostats_cover"),
                             "atom %lld (%s of %s) is in no thermostat's group; add a group that has it, or set "
                             "dynamics.thermostats_cover=some",
                             (long long)id + 1, atom->name, atom->residue);
    }
    return TS_OK;
}

static bool conserves_momentum(const ts_active_module *m)
{
    return !ts_effects_of(m->sim->settings).breaks_momentum;
}

/* Where centres of mass are stopped, a bath leaves its own alone as it does where the momentum is conserved. Then it
 * does not matter how far that has drifted since. */
static ts_status count_freedoms(ts_active_module *m, ts_error *err)
{
    thermostat_parameters *p = m->parameters;
    const ts_group_totals totals = ts_total_over_group(m->sim, m->group);
    const ts_stopped_centres stopped = ts_share_stopped_centres(m, totals.mass_amu);
    p->mass_amu = totals.mass_amu;
    const bool may_be_idle =
        m->section->is_named && ts_may_be_idle(m->sim->settings, ts_option_name(m->sim->settings, m->section, "atoms"));
    p->sets_centre_apart =
        totals.degrees_of_freedom > 3 ? conserves_momentum(m) || stopped.groups : conserves_momentum(m) && !may_be_idle;
    p->degrees_of_freedom =
        totals.degrees_of_freedom - stopped.lost_freedoms - (p->sets_centre_apart ? stopped.centre_freedoms : 0);
    if (!m->section->is_named || p->degrees_of_freedom > 0)
        return TS_OK;
    if (may_be_idle) {
        p->method = NO_THERMOSTAT;
        m->every = 0;
        return TS_OK;
    }
    return ts_refuse_option(
        m->sim->settings, m->section, "atoms",
        p->sets_centre_apart
            ? "has no motion but that of its centre of mass; select more atoms, or use method = langevin"
            : "takes only frozen atoms; select some that move",
        err);
}

/* Langevin's friction sees to the drift by itself. */
static int coupling_interval(const thermostat_parameters *p, double timestep_ps)
{
    if (p->method == NO_THERMOSTAT)
        return p->removes_drift ? ts_round_interval(INFINITY) : 0;
    return p->method == LANGEVIN ? 0 : ts_round_interval(p->time_ps / (COUPLINGS_IN_TAU * timestep_ps));
}

static bool keeps_drift(const ts_active_module *m)
{
    const thermostat_parameters *p = m->parameters;
    return !m->section->is_named && conserves_momentum(m) && !p->removes_drift;
}

static ts_status create(ts_active_module *m, ts_error *err)
{
    const ts_settings *s = m->sim->settings;
    const ts_section *section = m->section;
    const ts_effects all = ts_effects_of(s);
    const thermostat_options *options = m->options;
    thermostat_parameters *p = m->parameters;
    p->method = options->method;
    p->time_ps = options->time_ps;
    p->removes_drift = conserves_momentum(m) && !section->is_named &&
                       (s->com_motion == TS_COM_AUTO ? all.holds_temperature : s->com_motion == TS_COM_REMOVE);
    p->seed = m->sim->dd.domain.dynamics.seed;
    if (section->is_named) {
        p->seed ^= (uint64_t)crc32(0, (const Bytef *)section->name, (uInt)strlen(section->name)) << 32;
        TS_TRY(ts_find_group_bit(m, "atoms", &m->group, err));
    }
    p->bath.group = m->group;
    m->every = coupling_interval(p, s->timestep_ps);
    m->sums_over_ranks = p->method != LANGEVIN;
    TS_TRY(count_freedoms(m, err));
    if (p->method == NOSE_HOOVER)
        TS_TRY(ts_claim_device_state(m, "chain_velocity", CHAIN_LINKS, &p->chain_velocity_per_ps, err));
    if (p->method == LANGEVIN)
        TS_TRY(ts_add_langevin_bath(m, err));
    TS_TRY(ts_claim_sums(m, MOTION_SUMS, err));
    if (keeps_drift(m))
        ts_declare_drift(m);
    return TS_OK;
}

static void update(ts_active_module *m)
{
    const ts_settings *s = m->sim->settings;
    thermostat_parameters *p = m->parameters;
    const double step_in_tau = p->method == NO_THERMOSTAT ? 0 : s->timestep_ps / p->time_ps;
    p->target = ts_target_kt_of(s, target_of(s, m->section));
    p->bath.kt = p->target.ramp;
    p->drawn_kt = m->section->is_named && s->velocity_temperature_k < 0
                      ? p->target.ramp.first_kj_mol
                      : TS_BOLTZMANN_KJ_MOL_K * ts_drawn_temperature_k(s);
    if (p->method == LANGEVIN)
        m->every = p->target.schedule.n_points > 0;
    p->bath.friction = (ts_real)-expm1(-step_in_tau);
    p->bath.noise_fraction = (ts_real)-expm1(-2 * step_in_tau);
    p->interval_in_tau = m->every * step_in_tau;
}

static void give_exact_temperature(ts_active_module *m)
{
    ts_rescale_velocities(m, EXACT_RESCALING);
}

static void couple(ts_active_module *m)
{
    if (((const thermostat_parameters *)m->parameters)->method == LANGEVIN)
        ts_launch_once(m, &follow_schedule_kernel, 0);
    else
        ts_rescale_velocities(m, 0);
}

static void measure(ts_active_module *m)
{
    if (m->section->is_named || keeps_drift(m))
        ts_sum_motion(m);
}

/* The motion of the whole system is neither heat nor pressure. */
static void discount_drift(const thermostat_parameters *p, const double momentum[3], ts_report *report)
{
    double drift[TS_TENSOR];
    for (int k = 0; k < 3; k++)
        drift[TS_XX + k] = momentum[k] * momentum[k];
    drift[TS_XY] = momentum[0] * momentum[1];
    drift[TS_XZ] = momentum[0] * momentum[2];
    drift[TS_YZ] = momentum[1] * momentum[2];
    for (int k = 0; k < TS_TENSOR; k++)
        report->pressure_bar[k] -= drift[k] / p->mass_amu / ts_box_volume(&report->box) * TS_BAR_PER_KJ_MOL_NM3;
}

static void report_temperature(const ts_active_module *m, const double *sums, ts_report *report)
{
    const thermostat_parameters *p = m->parameters;
    if (!m->section->is_named && !keeps_drift(m))
        return;
    double twice_thermal = sums[TWICE_KINETIC_SUM] + sums[HALF_KICKS_SUM];
    for (int k = 0; k < 3 && p->sets_centre_apart; k++)
        twice_thermal -= sums[k] * sums[k] / p->mass_amu;
    const double temperature_k =
        p->degrees_of_freedom > 0 ? fmax(twice_thermal, 0) / (p->degrees_of_freedom * TS_BOLTZMANN_KJ_MOL_K) : 0;
    if (m->section->is_named) {
        report->logged[m->logged_value] = temperature_k;
    } else {
        report->temperature_k = temperature_k;
        discount_drift(p, sums, report);
    }
}

const ts_module ts_thermostat_module = {
    .name = "thermostat",
    .title = "heat",
    .keys = KEYS,
    .may_repeat = true,
    .options_bytes = sizeof(thermostat_options),
    .parameter_bytes = sizeof(thermostat_parameters),
    .check = check,
    .select = select_atoms,
    .create = create,
    .update = update,
    .after_drawing_velocities = give_exact_temperature,
    .before_move = couple,
    .measure = measure,
    .report = report_temperature,
};
