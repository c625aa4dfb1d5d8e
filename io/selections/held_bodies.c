/* A body may lie in many slices, so rank 0 finds them all. */
#include "io/selections/held_bodies.h"

#include "comm/delivery.h"
#include "src/model/contacts.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    double position_nm[3], mass_amu;
    int64_t back_to_first; /* over so many held atoms lies the first of its molecule */
} held_atom;

typedef struct {
    const ts_selectable *system;
    const ts_slice *slice; /* with the positions that are held */
    const uint8_t *is_held;
    const char *key;
} held_set;

/* A network that is bonded around the box has no one shape, so contacts alone join its held atoms. */
static ts_status list_held(const held_set *set, held_atom *list, int *count, ts_error *err)
{
    const ts_selectable *system = set->system;
    const ts_slice *slice = set->slice;
    ts_body_atom *molecules = NULL;
    int *seen = calloc((size_t)slice->count + 1, sizeof *seen); /* by molecule, the count at its first held atom */
    if (!seen)
        return ts_out_of_memory(err, "the held atoms");
    const ts_status status = ts_molecules_as_bodies(system->settings, system->topology, slice, &molecules, err);
    for (int64_t i = 0; status == TS_OK && i < slice->count; i++) {
        if (!set->is_held[i])
            continue;
        const int64_t molecule = ts_body_of(molecules, i);
        const bool *is_endless = molecules[molecule].is_endless;
        held_atom *atom = &list[(*count)++];
        if (!seen[molecule] || is_endless[0] || is_endless[1] || is_endless[2])
            seen[molecule] = *count;
        *atom = (held_atom){.mass_amu = molecules[i].mass_amu, .back_to_first = *count - seen[molecule]};
        memcpy(atom->position_nm, &slice->position_nm[3 * i], sizeof atom->position_nm);
    }
    free(molecules);
    free(seen);
    return status;
}

static ts_status check_bodies_end(const ts_settings *settings, const char *key, const ts_body_atom *bodies, int64_t n,
                                  ts_error *err)
{
    const ts_effects all = ts_effects_of(settings);
    for (int k = 0; k < 3; k++)
        for (int64_t i = 0; i < n && all.holds_pressure[k]; i++)
            if (bodies[i].is_endless[k])
                return TS_REFUSE(err, ts_setting_origin(settings, key),
                                 "%s reaches all the way across the box along %c, so these atoms cannot "
                                 "keep their geometry under the barostat; give a pressure for each axis, with none for "
                                 "%c, or let the box stretch them with held_atoms = scale",
                                 key, "xyz"[k], "xyz"[k]);
    return TS_OK;
}

static ts_status join_held(const held_set *set, const held_atom *list, int64_t n, ts_body_atom *bodies,
                           double *offset_nm, ts_error *err)
{
    double *position_nm = offset_nm; /* until the offsets are known */
    for (int64_t i = 0; i < n; i++) {
        const int64_t first = i - list[i].back_to_first;
        double apart_nm[3];
        for (int k = 0; k < 3; k++) {
            position_nm[3 * i + k] = list[i].position_nm[k];
            apart_nm[k] = list[i].position_nm[k] - list[first].position_nm[k];
        }
        bodies[i].mass_amu = list[i].mass_amu;
        ts_join_bodies(bodies, first, i, apart_nm);
    }
    TS_TRY(ts_join_contacts(&set->slice->box, set->system->settings->periodic, position_nm, n, bodies, err));
    if (set->key)
        TS_TRY(check_bodies_end(set->system->settings, set->key, bodies, n, err));
    return ts_body_offsets(bodies, n, offset_nm, err);
}

/* Gives three numbers for each atom of this rank's list. */
static ts_status find_offsets(const held_set *set, const held_atom *own, int count, double *own_offset_nm,
                              ts_error *err)
{
    const ts_comm *comm = set->system->comm;
    int gathered[comm->size];
    ts_gather_counts(comm, count, gathered);
    int64_t n = 0;
    for (int rank = 0; comm->rank == 0 && rank < comm->size; rank++)
        n += gathered[rank];
    held_atom *all = calloc((size_t)n + 1, sizeof *all);
    double *offset_nm = calloc(3 * (size_t)n + 1, sizeof *offset_nm);
    ts_body_atom *bodies = ts_bodies_create(n);
    const bool has_room = all && offset_nm && bodies;
    if (!has_room)
        ts_out_of_memory(err, "the held atoms");
    if (ts_agree(comm, err) == TS_OK && has_room) {
        ts_gather_on_first(comm, sizeof *all, own, count, all, gathered);
        join_held(set, all, n, bodies, offset_nm, err);
        ts_scatter_from_first(comm, 3 * sizeof *offset_nm, own_offset_nm, count, offset_nm, gathered);
    }
    free(bodies);
    free(offset_nm);
    free(all);
    return ts_agree(comm, err);
}

static ts_status assign_offsets(const held_set *set, double *all_offsets_nm, ts_error *err)
{
    const ts_selectable *system = set->system;
    const ts_effects all = ts_effects_of(system->settings);
    const size_t most = (size_t)system->slice->count + 1;
    held_atom *list = calloc(most, sizeof *list);
    double *offset_nm = calloc(3 * most, sizeof *offset_nm);
    int count = 0;
    if (!list || !offset_nm || !set->is_held)
        ts_out_of_memory(err, "the held atoms");
    else
        list_held(set, list, &count, err);
    if (ts_agree(system->comm, err) == TS_OK && offset_nm && set->is_held &&
        find_offsets(set, list, count, offset_nm, err) == TS_OK)
        for (int64_t i = 0, listed = 0; i < system->slice->count; i++)
            for (int k = 0; k < 3 && set->is_held[i]; k++, listed++)
                all_offsets_nm[3 * i + k] = all.holds_pressure[k] ? offset_nm[listed] : 0;
    free(offset_nm);
    free(list);
    return err->status;
}

ts_status ts_find_body_offsets(const ts_selectable *system, const ts_held_set *held, double *offset_nm, ts_error *err)
{
    const ts_topology *topology = system->topology;
    const ts_slice *slice = held->slice;
    uint8_t *is_held = calloc((size_t)slice->count + 1, 1);
    for (int64_t i = 0; is_held && i < slice->count; i++)
        is_held[i] = (held->mask[i] & (held->group | held->except)) == held->group &&
                     (!held->takes_only_unbonded ||
                      topology->types[ts_topology_molecule_of(topology, slice->first_id + i).type].n_atoms == 1);
    assign_offsets(&(held_set){system, slice, is_held, held->key}, offset_nm, err);
    free(is_held);
    return err->status;
}
