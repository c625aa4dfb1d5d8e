#include "run/modules/rescaling.h"

#include "run/modules/thermostat_kernels.h"
#include "run/step/services.h"

#define LEANEST(m, name) \
    TS_LEANEST_OF(&(m)->sim->dd.domain, &name##_kernel, &rigid_##name##_kernel, &free_##name##_kernel)

void ts_sum_motion(ts_active_module *m)
{
    ts_launch_on_update_groups(m, LEANEST(m, sum_momenta));
}

void ts_rescale_velocities(ts_active_module *m, int variant)
{
    ts_sum_motion(m);
    ts_sum_over_ranks(m);
    ts_launch_once(m, &draw_velocity_scale_kernel, variant);
    ts_launch_on_update_groups(m, LEANEST(m, scale_velocities));
}

/* The first atom of a rigid group that lies partly in the group, or else one that `taken` has too; or -1. */
static int64_t find_misfit(const ts_selectable *system, const uint32_t *mask, uint32_t group, uint32_t taken,
                           bool *is_split)
{
    const ts_slice *slice = system->slice;
    for (int64_t i = 0; i < slice->count;) {
        const ts_molecule_type *type =
            &system->topology->types[ts_topology_molecule_of(system->topology, slice->first_id + i).type];
        *is_split = true;
        for (const ts_rigid_group *rigid = type->groups; rigid < type->groups + type->n_groups; rigid++)
            for (int k = 1; k < rigid->n_atoms; k++)
                if ((mask[i + rigid->atom[k]] ^ mask[i + rigid->atom[0]]) & group)
                    return slice->first_id + i + rigid->atom[0];
        *is_split = false;
        for (int32_t a = 0; a < type->n_atoms; a++, i++)
            if (mask[i] & group && mask[i] & taken)
                return slice->first_id + i;
    }
    return -1;
}

ts_status ts_select_own_atoms(const ts_section *section, ts_scope *scope, ts_error *err)
{
    const ts_selectable *system = ts_system_of(scope);
    const ts_atom_data *data = ts_atom_data_of(scope);
    if (!section->is_named)
        return TS_OK;
    uint32_t group, taken = 0;
    TS_TRY(ts_select_group(scope, section, "atoms", &group));
    for (const ts_section *other = section - 1; other->is_named; other--)
        taken |= ts_group_bit(data, ts_name_in(other->name, "atoms").text);
    bool is_split = false;
    const int64_t misfit = find_misfit(system, data->mask, group, taken, &is_split);
    const ts_origin *origin = ts_option_origin(system->settings, section, "atoms");
    const char *key = ts_option_name(system->settings, section, "atoms");
    if (misfit >= 0 && is_split)
        ts_fail(err, TS_BAD_INPUT, origin,
                "%s takes only a part of the atoms that are held rigid with atom %lld; select all or none of them", key,
                (long long)misfit + 1);
    else if (misfit >= 0)
        ts_fail(err, TS_BAD_INPUT, origin, "%s takes atom %lld, which another %s has; give each atom one at most", key,
                (long long)misfit + 1, section->module->name);
    return ts_agree(system->comm, err);
}
