#include "run/step/services.h"

#include "run/step/queue.h"

#include <string.h>

static ts_status refuse_absent(const ts_active_module *m, const char *what, ts_error *err)
{
    return TS_REFUSE(err, NULL, "the checkpoint lacks %s, or has it in another shape; start a new stage from it",
                     ts_name_in(m->section->name, what).text);
}

static ts_status refuse_too_many(const ts_active_module *m, ts_error *err)
{
    return TS_REFUSE(err, &m->sim->settings->run_file, "there is no room for [%s]; use fewer named sections",
                     m->section->name);
}

ts_status ts_find_group_bit(const ts_active_module *m, const char *what, uint32_t *bit, ts_error *err)
{
    *bit = ts_group_bit(m->sim->atom_data, ts_name_in(m->section->name, what).text);
    return *bit ? TS_OK : refuse_absent(m, what, err);
}

int32_t ts_optional_column(const ts_active_module *m, const char *what, int width)
{
    const ts_atom_column *column = ts_find_atom_column(m->sim->atom_data, ts_name_in(m->section->name, what).text);
    return column && column->width == width ? ts_column_start(m->sim->atom_data, column) : -1;
}

ts_status ts_find_column(const ts_active_module *m, const char *what, int width, int32_t *start, ts_error *err)
{
    *start = ts_optional_column(m, what, width);
    return *start >= 0 ? TS_OK : refuse_absent(m, what, err);
}

ts_status ts_claim_sums(ts_active_module *m, int n, ts_error *err)
{
    ts_active_modules *all = &m->sim->modules;
    m->first_sum = TS_SUM_MODULES + all->n_sums;
    m->n_sums = n;
    all->n_sums += n;
    return m->first_sum + n <= TS_SUM_HEAT ? TS_OK : refuse_too_many(m, err);
}

/* Lists the array, and fills `values` from the checkpoint if that has it. */
static ts_status claim_state(ts_active_module *m, const char *what, ts_claimed_state claim, double *values,
                             ts_error *err)
{
    ts_active_modules *all = &m->sim->modules;
    const ts_step_state *saved = &m->sim->state;
    if (all->n_claimed == TS_MAX_STATE_ARRAYS || claim.length > TS_LONGEST_STATE_ARRAY)
        return refuse_too_many(m, err);
    claim.name = ts_name_in(m->section->name, what);
    all->claimed[all->n_claimed++] = claim;
    for (const ts_state_array *array = saved->arrays; array < saved->arrays + saved->n_arrays; array++) {
        if (strcmp(array->name.text, claim.name.text) != 0)
            continue;
        if (array->length != claim.length)
            return refuse_absent(m, what, err);
        memcpy(values, array->values, (size_t)claim.length * sizeof *values);
    }
    return TS_OK;
}

ts_status ts_claim_host_state(ts_active_module *m, const char *what, int length, double *values, ts_error *err)
{
    return claim_state(m, what, (ts_claimed_state){.length = length, .on_host = values}, values, err);
}

ts_status ts_claim_device_state(ts_active_module *m, const char *what, int length, double **on_device, ts_error *err)
{
    ts_simulation *sim = m->sim;
    const int first = sim->modules.n_device_numbers;
    double values[TS_LONGEST_STATE_ARRAY] = {0};
    if (first + length > TS_MODULE_STATE)
        return refuse_too_many(m, err);
    TS_TRY(claim_state(m, what, (ts_claimed_state){.length = length, .first_on_device = first}, values, err));
    sim->modules.n_device_numbers += length;
    *on_device = sim->dd.domain.live->module_state + first;
    ts_overwrite(&sim->processor, *on_device, values, (size_t)length * sizeof *values);
    return TS_OK;
}

ts_status ts_add_langevin_bath(ts_active_module *m, ts_error *err)
{
    ts_dynamics *dynamics = &m->sim->dd.domain.dynamics;
    if (dynamics->n_langevin == TS_MAX_LANGEVIN_BATHS)
        return TS_REFUSE(err, &m->sim->settings->run_file,
                         "there are more than %d Langevin thermostats; join some of them", TS_MAX_LANGEVIN_BATHS);
    dynamics->langevin[dynamics->n_langevin++] = m->device_parameters;
    return TS_OK;
}

void ts_declare_drift(ts_active_module *m)
{
    m->sim->dd.domain.dynamics.drift_sum = m->first_sum;
}

static void launch_items(ts_active_module *m, const ts_module_kernel *kernel, ts_launch launch, int32_t n)
{
    ts_simulation *sim = m->sim;
    launch.step_offset = sim->steps_ahead;
    launch.parameters = m->device_parameters;
    launch.group = m->group;
    if (n > 0)
        sim->processor.backend->module_kernel(sim->processor.device, sim->modules.stream, kernel, &sim->dd.domain,
                                              &launch, n);
}

void ts_launch_forces(ts_active_module *m, const ts_module_kernel *kernel)
{
    launch_items(m, kernel, (ts_launch){.first_sum = TS_TALLY_OF_TERM(m->term)}, m->sim->dd.domain.atom_capacity);
}

void ts_launch_coulomb_forces(ts_active_module *m, const ts_module_kernel *kernel)
{
    _Static_assert(TS_SUM_ENERGY + TS_E_COULOMB + 1 == TS_SUM_VIRIAL, "a tally is an energy and then the virial");
    launch_items(m, kernel, (ts_launch){.first_sum = TS_SUM_ENERGY + TS_E_COULOMB}, m->sim->dd.domain.atom_capacity);
}

void ts_launch_work(ts_active_module *m, const ts_module_kernel *kernel)
{
    launch_items(m, kernel, (ts_launch){.first_sum = TS_SUM_HEAT}, m->sim->dd.domain.atom_capacity);
}

void ts_launch_on_atoms(ts_active_module *m, const ts_module_kernel *kernel)
{
    launch_items(m, kernel, (ts_launch){.first_sum = m->first_sum}, m->sim->dd.domain.atom_capacity);
}

void ts_launch_on_update_groups(ts_active_module *m, const ts_module_kernel *kernel)
{
    ts_observe_networks(m->sim, false);
    launch_items(m, kernel, (ts_launch){.first_sum = m->first_sum, .is_on_groups = true},
                 m->sim->dd.domain.group_capacity);
}

void ts_launch_once(ts_active_module *m, const ts_module_kernel *kernel, int variant)
{
    launch_items(m, kernel, (ts_launch){.first_sum = m->first_sum, .variant = variant}, 1);
}

void ts_sum_over_ranks(ts_active_module *m)
{
    ts_simulation *sim = m->sim;
    const ts_processor *p = &sim->processor;
    const ts_stream stream = sim->modules.stream;
    if (sim->comm->size == 1)
        return;
    if (stream != TS_MAIN_STREAM)
        p->backend->follow(p->device, TS_MAIN_STREAM, stream);
    ts_add_over_ranks(&sim->modules.rank_sums, &sim->dd, m->first_sum, m->n_sums);
    if (stream != TS_MAIN_STREAM)
        p->backend->follow(p->device, stream, TS_MAIN_STREAM);
}
