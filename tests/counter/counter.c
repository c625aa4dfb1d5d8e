/* A module with each kind of state, whose right values are known: by atom, on the device and on the host. */
#include "io/selections/selections.h"
#include "run/modules/list.h"
#include "run/step/services.h"
#include "tests/counter/counter_kernels.h"

enum { STEPS_BETWEEN_CHANGES = 50 };

typedef struct {
    char atoms[TS_SELECTION_BYTES];
    int64_t every;
} counter_options;

static const ts_key KEYS[] = {
    {"counter.atoms", TS_KEY_SELECTION, .option = "atoms", TS_MEMBER(counter_options, atoms)},
    {"counter.every", TS_KEY_COUNT, .option = "every", TS_MEMBER(counter_options, every), .fallback = "1",
     TS_RANGE(1, 100)},
    TS_END_OF_KEYS,
};

static ts_status check(ts_section *section, ts_settings *settings, ts_error *err)
{
    (void)err;
    section->effects = (ts_effects){.acts = ts_option_has_value(settings, section, "atoms"),
                                    .steps_between_changes = STEPS_BETWEEN_CHANGES};
    return TS_OK;
}

static ts_status select_atoms(const ts_section *section, ts_scope *scope, ts_error *err)
{
    (void)err;
    const ts_slice *slice = ts_system_of(scope)->slice;
    uint32_t group;
    double *values;
    TS_TRY(ts_select_group(scope, section, "atoms", &group));
    TS_TRY(ts_select_column(scope, section, "by_atom", COUNTER_WIDTH, &values));
    for (int64_t i = 0; i < slice->count; i++)
        values[COUNTER_WIDTH * i + WEIGHTED_STEPS] = (double)(slice->first_id + i) / 4;
    return TS_OK;
}

static ts_status create(ts_active_module *m, ts_error *err)
{
    counter_parameters *p = m->parameters;
    m->every = ts_round_interval((double)((const counter_options *)m->options)->every);
    m->sums_over_ranks = true;
    TS_TRY(ts_find_group_bit(m, "atoms", &m->group, err));
    TS_TRY(ts_find_column(m, "by_atom", COUNTER_WIDTH, &p->column, err));
    TS_TRY(ts_claim_device_state(m, "on_device", 2, &p->state, err));
    TS_TRY(ts_claim_host_state(m, "on_host", 1, m->self, err));
    return ts_claim_sums(m, 1, err);
}

static void count_step(ts_active_module *m)
{
    ts_launch_on_atoms(m, &count_atoms_kernel);
    ts_sum_over_ranks(m);
    ts_launch_once(m, &count_call_kernel, 0);
}

static void count_change(ts_active_module *m, const ts_report *now)
{
    *(double *)m->self += (double)now->step;
}

static const ts_module counter = {
    .name = "counter",
    .keys = KEYS,
    .may_repeat = true,
    .options_bytes = sizeof(counter_options),
    .self_bytes = sizeof(double),
    .parameter_bytes = sizeof(counter_parameters),
    .check = check,
    .select = select_atoms,
    .create = create,
    .before_move = count_step,
    .between_intervals = count_change,
};

const ts_module *const ts_modules[] = {TS_MODULES(TS_LIST_MODULE) & counter, NULL};
