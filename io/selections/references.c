/* Where restraints pull atoms to, and how those places and the frozen atoms follow a changing box. */
#include "io/selections/scope.h"

#include "io/checkpoint/as_coordinates.h"
#include "io/formats/extensions.h"
#include "io/input.h"
#include "io/settings/reconcile.h"
#include "src/model/bodies.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A file of one copy may have an atom in another image of that copy's box than the coordinates had. Collective. */
static bool repeats_one_copy(const ts_selectable *system)
{
    const char *path = system->settings->reference;
    bool repeats = *path && system->topology->copies > 1;
    if (repeats && system->comm->rank == 0 && ts_is_checkpoint(path))
        repeats = ts_checkpoint_atoms(path) != ts_topology_atoms(system->topology);
    ts_comm_broadcast(system->comm, &repeats, sizeof repeats);
    return repeats;
}

static void fill_references(const ts_selectable *system, const ts_slice *source, bool repeats, ts_roles *roles)
{
    const ts_slice *slice = system->slice;
    const bool *periodic = system->settings->periodic;
    ts_box own = source->box;
    for (int d = 0; d < 3; d++)
        if (!periodic[d]) /* where a box's length means nothing, and must not scale anything */
            memcpy(own.vector[d], slice->box.vector[d], sizeof own.vector[d]);
    const ts_box own_reciprocal = ts_box_reciprocal(&own), reciprocal = ts_box_reciprocal(&slice->box);
    for (int64_t i = 0; i < slice->count; i++) {
        double atom[3], *fraction = &roles->reference[3 * i];
        ts_unwrapped_fractions(slice, &reciprocal, i, atom);
        ts_unwrapped_fractions(source, &own_reciprocal, i, fraction);
        for (int d = 0; d < 3; d++) {
            const double cells = repeats ? system->settings->replicate[d] : 1;
            for (int k = 0; k < 3 && roles->offset; k++) {
                atom[d] -= reciprocal.vector[d][k] * roles->offset[3 * i + k];
                fraction[d] -= own_reciprocal.vector[d][k] * roles->offset[3 * i + k];
            }
            if (periodic[d])
                fraction[d] += round((atom[d] - fraction[d]) * cells) / cells;
        }
    }
}

/* Imposed strain is there to deform, so along its axes references are stretched like the atoms. */
static ts_status offset_from_molecules(const ts_selectable *system, const ts_slice *source, ts_roles *roles,
                                       ts_error *err)
{
    ts_body_atom *molecules = NULL;
    if (ts_molecules_as_bodies(system->settings, system->topology, source, &molecules, err) == TS_OK)
        ts_body_offsets(molecules, source->count, roles->offset, err);
    free(molecules);
    for (int64_t i = 0; i < source->count; i++)
        for (int k = 0; k < 3; k++)
            if (system->settings->strain_rate_per_ps[k] != 0 || (roles->marks && roles->marks[i] & TS_FROZEN))
                roles->offset[3 * i + k] = 0;
    return err->status;
}

/* `source` has the references, or is null without restraints. Collective. */
static ts_status assign_offsets(const ts_selectable *system, const ts_slice *source, ts_roles *roles, ts_error *err)
{
    const bool has_barostat = system->settings->barostat != TS_BAROSTAT_NONE;
    const bool moves_frozen = roles->n_frozen > 0 && has_barostat;
    if (system->settings->held_atoms == TS_HELD_SCALE || (!source && !moves_frozen))
        return TS_OK;
    roles->offset = calloc(3 * (size_t)system->slice->count + 1, sizeof *roles->offset);
    if (!roles->offset)
        ts_out_of_memory(err, "the held atoms");
    else if (source)
        offset_from_molecules(system, source, roles, err);
    TS_TRY(ts_agree(system->comm, err));
    if (source && has_barostat && roles->n_restrained > 0)
        TS_TRY(ts_assign_unbonded_offsets(system, source, roles, err));
    return moves_frozen ? ts_assign_frozen_offsets(system, roles, err) : TS_OK;
}

static ts_status assign_from(const ts_selectable *system, const ts_slice *source, ts_roles *roles, ts_error *err)
{
    const size_t n_atoms = (size_t)system->slice->count;
    TS_TRY(assign_offsets(system, source, roles, err));
    const bool repeats = repeats_one_copy(system);
    roles->reference = calloc(3 * n_atoms + 1, sizeof *roles->reference);
    if (roles->reference)
        fill_references(system, source, repeats, roles);
    else
        ts_out_of_memory(err, "the restraints");
    return ts_agree(system->comm, err);
}

ts_status ts_assign_references(const ts_selectable *system, ts_roles *roles, ts_error *err)
{
    static const char key[] = "restraints.reference";
    const ts_settings *settings = system->settings;
    if (!*settings->restrained && !ts_topology_has(system->topology, TS_POSITION_RESTRAINT))
        return *settings->reference ? ts_refuse_key(settings, key,
                                                    "is given, but nothing is restrained; add restraints.atoms, define "
                                                    "what switches on the topology's restraints, or remove the key",
                                                    err)
                                    : assign_offsets(system, NULL, roles, err);
    ts_slice *in_file = NULL;
    if (*settings->reference)
        TS_TRY(ts_read_second_coordinates(system->comm, settings, system->topology, system->copies, key,
                                          settings->reference, system->slice, &in_file, err));
    const ts_status status = assign_from(system, in_file ? in_file : system->slice, roles, err);
    ts_slice_destroy(&in_file);
    return status;
}
