/* Frozen atoms. The integrator gives them an infinite mass, and a barostat moves their bodies whole. */
#include "io/selections/held_bodies.h"
#include "run/step/services.h"

typedef struct {
    char atoms[TS_SELECTION_BYTES];
} frozen_options;

static const ts_key KEYS[] = {
    {"dynamics.frozen", TS_KEY_SELECTION, .option = "atoms", TS_MEMBER(frozen_options, atoms),
     .help = "atoms that stay where they are"},
    TS_END_OF_KEYS,
};

static ts_status check(ts_section *section, ts_settings *settings, ts_error *err)
{
    (void)err;
    const frozen_options *options = ts_options_of(settings, section);
    section->effects = (ts_effects){.acts = *options->atoms, .breaks_momentum = true, .holds_atoms = true};
    return TS_OK;
}

static ts_status find_bodies(const ts_section *section, ts_scope *scope, ts_error *err)
{
    const ts_selectable *system = ts_system_of(scope);
    const ts_atom_data *data = ts_atom_data_of(scope);
    const ts_atom_column *offset = ts_find_atom_column(data, ts_name_in(section->name, "offset").text);
    const ts_held_set frozen = {
        .slice = system->slice, .mask = data->mask, .group = ts_group_bit(data, TS_FROZEN_GROUP), .key = KEYS->name};
    return offset ? ts_find_body_offsets(system, &frozen, offset->values, err) : TS_OK;
}

static ts_status select_atoms(const ts_section *section, ts_scope *scope, ts_error *err)
{
    const ts_settings *settings = ts_system_of(scope)->settings;
    const ts_effects all = ts_effects_of(settings);
    uint32_t group;
    double *offset_nm;
    TS_TRY(ts_select_group(scope, section, "atoms", &group));
    if (settings->held_atoms != TS_HELD_SCALE && ts_any_axis(all.holds_pressure))
        TS_TRY(ts_select_column(scope, section, "offset", 3, &offset_nm));
    return find_bodies(section, scope, err);
}

static ts_status create(ts_active_module *m, ts_error *err)
{
    ts_domain *d = &m->sim->dd.domain;
    d->frozen_offset_column = ts_optional_column(m, "offset", 3);
    return ts_find_group_bit(m, "atoms", &d->frozen_group, err);
}

const ts_module ts_frozen_module = {
    .name = "frozen",
    .keys = KEYS,
    .options_bytes = sizeof(frozen_options),
    .check = check,
    .select = select_atoms,
    .create = create,
    .follow_moved_atoms = find_bodies,
};
