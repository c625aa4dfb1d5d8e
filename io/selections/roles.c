/* Each rank evaluates the selections for its own slice. Only counts and the centre are shared. */
#include "io/selections/scope.h"

#include "io/formats/extensions.h"

#include <stdlib.h>

static ts_scope open_scope(const ts_selectable *system, ts_error *err)
{
    const ts_settings *settings = system->settings;
    if (!system->has_diffused) {
        /* A data file's image flags have been added to its positions. */
        const bool has_flags = ts_is_lammps_data(*settings->coordinates ? settings->coordinates : settings->topology);
        return (ts_scope){.system = system, .folds = has_flags, .centre = {0.5, 0.5, 0.5}, .err = err};
    }
    ts_scope scope = {.system = system, .folds = true, .err = err};
    /* A box has no origin of its own, but the mean of the unwrapped positions stays where the input had it. */
    const ts_box reciprocal = ts_box_reciprocal(&system->slice->box);
    const double n_atoms = (double)ts_topology_atoms(system->topology);
    for (int64_t i = 0; i < system->slice->count; i++) {
        double fraction[3];
        ts_unwrapped_fractions(system->slice, &reciprocal, i, fraction);
        for (int d = 0; d < 3; d++)
            scope.centre[d] += fraction[d] / n_atoms;
    }
    ts_comm_sum(system->comm, scope.centre, 3);
    return scope;
}

static void close_scope(ts_scope *scope)
{
    for (int g = 0; g < TS_MAX_GROUPS; g++)
        free(scope->group[g]);
}

/* In the whole system. */
static int64_t count_atoms(const ts_selectable *system, const uint8_t *mask, uint8_t bit)
{
    int64_t count = 0;
    for (int64_t i = 0; i < system->slice->count; i++)
        count += (mask[i] & bit) != 0;
    ts_comm_sum_integers(system->comm, &count, 1);
    return count;
}

/* Then a selection that is empty in the slices may not be so in the system. */
static bool may_lie_elsewhere(const ts_scope *scope)
{
    return scope->differs_by_copy && scope->system->copies == TS_FIRST_COPY && scope->system->topology->copies > 1;
}

static ts_status refuse_empty(const ts_origin *origin, const char *section, const char *name, const char *text,
                              ts_error *err)
{
    return TS_REFUSE(err, origin, "%s%s = %.300s matches no atom; compare it with the topology's names and numbers",
                     section, name, text);
}

static ts_status check_groups(ts_scope *scope)
{
    const ts_selectable *system = scope->system;
    for (int g = 0; g < system->settings->n_groups; g++) {
        const ts_named_group *group = &system->settings->groups[g];
        ts_evaluate_group(scope, g);
        TS_TRY(ts_agree(system->comm, scope->err));
        if (count_atoms(system, scope->group[g], 1) == 0 && !may_lie_elsewhere(scope))
            return refuse_empty(&group->origin, "groups.", group->name, group->selection, scope->err);
    }
    return TS_OK;
}

/* Virtual sites follow their parents, so they can be written but neither frozen nor restrained. */
static void copy_mask(const ts_selectable *system, const uint8_t *mask, uint8_t bit, uint8_t *marks)
{
    for (int64_t i = 0; i < system->slice->count; i++) {
        const bool is_marked =
            mask[i] &&
            (bit == TS_IN_TRAJECTORY || ts_topology_atom(system->topology, system->slice->first_id + i)->mass_amu > 0);
        marks[i] = is_marked ? marks[i] | bit : marks[i] & ~bit;
    }
}

static ts_status mark(ts_scope *scope, const char *key, const char *text, uint8_t bit, uint8_t *marks, int64_t *count)
{
    const ts_selectable *system = scope->system;
    const ts_origin *origin = ts_setting_origin(system->settings, key);
    uint8_t *mask;
    ts_evaluate_selection(scope, key, text, origin, &mask);
    int64_t with_sites = 0;
    if (ts_agree(system->comm, scope->err) == TS_OK) {
        with_sites = count_atoms(system, mask, 1);
        copy_mask(system, mask, bit, marks);
    }
    free(mask);
    TS_TRY(scope->err->status);
    if (with_sites == 0 && !may_lie_elsewhere(scope))
        return refuse_empty(origin, "", key, text, scope->err);
    *count = count_atoms(system, marks, bit);
    return *count > 0 || may_lie_elsewhere(scope)
               ? TS_OK
               : TS_REFUSE(scope->err, origin,
                           "%s matches only virtual sites, which follow their parents; select those", key);
}

static ts_status mark_trajectory(ts_scope *scope, ts_roles *roles)
{
    const ts_selectable *system = scope->system;
    const ts_settings *settings = system->settings;
    roles->n_in_trajectory = ts_topology_atoms(system->topology);
    if (!*settings->frozen && !*settings->restrained && !*settings->trajectory_atoms) {
        free(roles->marks);
        roles->marks = NULL;
        return TS_OK;
    }
    if (!roles->marks)
        roles->marks = calloc((size_t)system->slice->count + 1, 1);
    if (!roles->marks)
        ts_out_of_memory(scope->err, "the selections");
    if (ts_agree(system->comm, scope->err) != TS_OK || !roles->marks)
        return scope->err->status;
    if (*settings->trajectory_atoms)
        return mark(scope, "output.trajectory_atoms", settings->trajectory_atoms, TS_IN_TRAJECTORY, roles->marks,
                    &roles->n_in_trajectory);
    for (int64_t i = 0; i < system->slice->count; i++)
        roles->marks[i] |= TS_IN_TRAJECTORY;
    return TS_OK;
}

static ts_status mark_all(ts_scope *scope, ts_roles *roles)
{
    const ts_settings *settings = scope->system->settings;
    TS_TRY(check_groups(scope));
    TS_TRY(mark_trajectory(scope, roles));
    if (*settings->frozen && roles->marks)
        TS_TRY(mark(scope, "dynamics.frozen", settings->frozen, TS_FROZEN, roles->marks, &roles->n_frozen));
    if (*settings->restrained && roles->marks)
        TS_TRY(
            mark(scope, "restraints.atoms", settings->restrained, TS_RESTRAINED, roles->marks, &roles->n_restrained));
    return TS_OK;
}

ts_status ts_assign_roles(const ts_selectable *system, ts_roles *roles, ts_error *err)
{
    ts_scope scope = open_scope(system, err);
    const ts_status status = mark_all(&scope, roles);
    close_scope(&scope);
    return status == TS_OK ? ts_assign_references(system, roles, err) : status;
}

ts_status ts_reassign_trajectory(const ts_selectable *system, ts_roles *roles, ts_error *err)
{
    ts_scope scope = open_scope(system, err);
    const ts_status status = mark_trajectory(&scope, roles);
    close_scope(&scope);
    return status;
}
