/* A uniform electric field: E0 exp(-(t - peak)^2 / (2 width^2)) cos(2 pi (t - peak) / period). */
#include "run/modules/electric_field_kernels.h"
#include "run/step/services.h"
#include "src/model/whole_molecules.h"

#include <stdlib.h>

/* Fewer steps could not follow the field. */
enum { LEAST_STEPS_A_PERIOD = 4 };

/* Over the largest charge. Less is the rounding of a file's charges. */
static const double LEAST_NET_CHARGE = 0.01;

typedef struct {
    double field_v_nm[3];
    double period_ps, width_ps; /* 0 for a field that does not oscillate, and for one that is no pulse */
    double peak_ps;
} field_options;

static double reduced_unit_v_nm(void)
{
    return ts_unit_factor(TS_UNITS_LJ, TS_FORCE) / ts_unit_factor(TS_UNITS_LJ, TS_CHARGE) / TS_KJ_MOL_PER_EV;
}

static const ts_own_quantity FIELD_STRENGTH = {"field strength",
                                               "a number followed by V/nm, V/A or V/m",
                                               {{"V/nm", 1}, {"V/A", 10}, {"V/m", 1e-9}},
                                               reduced_unit_v_nm};

#define OPTION(name, member) .option = (name), TS_MEMBER(field_options, member)

static const ts_key KEYS[] = {
    {"forces.electric_field", TS_KEY_REALS, OPTION("field", field_v_nm), .quantity = &FIELD_STRENGTH, .count = 3,
     TS_RANGE(-1e4, 1e4), .takes_zeros = true, .is_live = true,
     .help = "a uniform [field](dynamics.md#electric-fields), or its amplitude: `0 0 0.1 V/nm`"},
    {"forces.electric_field_period", TS_KEY_QUANTITY, OPTION("period", period_ps), .dimension = TS_TIME,
     TS_RANGE(1e-9, 1e12), .help = "of the field's oscillation", .unset = "it does not oscillate"},
    {"forces.electric_field_width", TS_KEY_QUANTITY, OPTION("width", width_ps), .dimension = TS_TIME,
     TS_RANGE(1e-9, 1e12), .help = "the standard deviation of a Gaussian pulse", .unset = "it is no pulse"},
    {"forces.electric_field_peak", TS_KEY_QUANTITY, OPTION("peak", peak_ps), .dimension = TS_TIME, TS_RANGE(0, 1e12),
     .help = "when the oscillation and the pulse are at their top", .unset = "at the start"},
    TS_END_OF_KEYS,
};

static bool varies(const field_options *options)
{
    return options->period_ps > 0 || options->width_ps > 0;
}

static ts_status check(ts_section *section, ts_settings *settings, ts_error *err)
{
    const field_options *options = ts_options_of(settings, section);
    const char *in_time = options->period_ps > 0 ? "period" : options->width_ps > 0 ? "width" : "peak";
    section->effects.acts = ts_option_has_value(settings, section, "field");
    if (!ts_option_has_value(settings, section, in_time))
        return TS_OK;
    if (!section->effects.acts)
        return TS_REFUSE(err, ts_option_origin(settings, section, in_time),
                         "%s has no field to shape; add %s, or remove the key",
                         ts_option_name(settings, section, in_time), ts_option_name(settings, section, "field"));
    if (!varies(options))
        return ts_refuse_option(settings, section, "peak",
                                "has no effect on a static field; give a period or a width, or remove the key", err);
    if (settings->method == TS_MINIMIZE)
        return ts_refuse_option(settings, section, in_time, TS_NO_TIME_PASSES, err);
    section->effects.needs_time = true;
    if (options->period_ps > 0 && options->period_ps < LEAST_STEPS_A_PERIOD * settings->timestep_ps)
        return ts_refuse_option(settings, section, "period",
                                "is shorter than four steps; lengthen it, or shorten the timestep", err);
    if (options->width_ps > 0 && options->width_ps < settings->timestep_ps)
        return ts_refuse_option(settings, section, "width",
                                "is shorter than a step; lengthen it, or shorten the timestep", err);
    return TS_OK;
}

static ts_status check_system(ts_section *section, const ts_settings *settings, const ts_topology *topology,
                              ts_error *err)
{
    double charge_e = 0;
    for (int32_t t = 0; t < topology->n_types; t++)
        for (int32_t a = 0; a < topology->types[t].n_atoms; a++)
            charge_e += (double)ts_topology_molecules(topology, t) * topology->types[t].atoms[a].charge_e;
    const double largest_e = ts_topology_totals(topology).largest_charge;
    section->effects.breaks_momentum = fabs(charge_e) > LEAST_NET_CHARGE * largest_e;
    return !section->effects.acts || largest_e > 0 ||
                   ts_may_be_idle(settings, ts_option_name(settings, section, "field"))
               ? TS_OK
               : ts_refuse_option(settings, section, "field", "has no charges to act on; remove the key", err);
}

/* A topology's molecule may hold several that no bond joins. */
static ts_status list_charges(const ts_molecule_type *type, field_charges *charges, ts_error *err)
{
    int32_t *fragment = calloc((size_t)type->n_atoms, sizeof *fragment);
    struct {
        double charge_e, mass_amu;
    } *total = calloc((size_t)type->n_atoms, sizeof *total);
    const ts_status status =
        fragment && total ? ts_find_fragments(type, fragment, err) : ts_out_of_memory(err, "the electric field");
    for (int32_t a = 0; fragment && total && status == TS_OK && a < type->n_atoms; a++) {
        total[fragment[a]].charge_e += type->atoms[a].charge_e;
        total[fragment[a]].mass_amu += type->atoms[a].mass_amu;
    }
    for (int32_t a = 0; fragment && total && status == TS_OK && a < type->n_atoms; a++) {
        const ts_atom_template *atom = &type->atoms[a];
        const double part = atom->mass_amu / total[fragment[a]].mass_amu;
        charges[a] = (field_charges){atom->charge_e, atom->charge_e - part * total[fragment[a]].charge_e};
    }
    free(fragment);
    free(total);
    return status;
}

static ts_status create(ts_active_module *m, ts_error *err)
{
    const ts_decomposition *dd = &m->sim->dd;
    field_parameters *p = m->parameters;
    field_charges *by_kind = calloc((size_t)dd->tables->n_kinds, sizeof *by_kind);
    if (!by_kind)
        return ts_out_of_memory(err, "the electric field");
    for (int32_t t = 0; t < dd->topology->n_types && err->status == TS_OK; t++)
        list_charges(&dd->topology->types[t], by_kind + dd->tables->first_kind[t], err);
    ts_upload(dd->processor, &p->by_kind, by_kind, (size_t)dd->tables->n_kinds * sizeof *by_kind);
    free(by_kind);
    m->every = varies(m->options);
    return err->status == TS_OK ? ts_claim_sums(m, 1, err) : err->status;
}

static void update(ts_active_module *m)
{
    const field_options *options = m->options;
    field_parameters *p = m->parameters;
    for (int k = 0; k < 3; k++)
        p->force_kj_mol_nm[k] = options->field_v_nm[k] * TS_KJ_MOL_PER_EV;
    p->radians_per_ps = options->period_ps > 0 ? 2 * TS_PI / options->period_ps : 0;
    p->inverse_width_per_ps = options->width_ps > 0 ? 1 / options->width_ps : 0;
    p->peak_ps = options->peak_ps;
    p->before = p->now = p->next = 1;
}

static void add_forces(ts_active_module *m, bool tally)
{
    if (varies(m->options))
        ts_launch_once(m, &shape_field_kernel, 0);
    ts_launch_forces(m, tally ? &push_charges_and_tally_kernel : &push_charges_kernel);
}

static void add_work_of_strain(ts_active_module *m)
{
    ts_launch_work(m, &add_field_work_of_strain_kernel);
}

static void add_work(ts_active_module *m)
{
    ts_launch_work(m, &add_field_work_kernel);
}

static void measure(ts_active_module *m)
{
    if (varies(m->options))
        ts_launch_on_atoms(m, &sum_pending_field_work_kernel);
}

static void report_work(const ts_active_module *m, const double *sums, ts_report *report)
{
    (void)m;
    report->conserved -= sums[0];
}

const ts_module ts_electric_field_module = {
    .name = "electric_field",
    .keys = KEYS,
    .may_repeat = true,
    .title = "field",
    .energy_term = "field",
    .options_bytes = sizeof(field_options),
    .parameter_bytes = sizeof(field_parameters),
    .check = check,
    .check_system = check_system,
    .create = create,
    .update = update,
    .add_forces = add_forces,
    .before_move = add_work,
    .after_box_change = add_work_of_strain,
    .measure = measure,
    .report = report_work,
};
