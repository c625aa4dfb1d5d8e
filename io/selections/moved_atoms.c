#include "io/selections/moved_atoms.h"

#include "io/selections/scope.h"
#include "src/base/vector3.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void *copy_of(const void *array, size_t bytes, ts_error *err)
{
    void *copy = array ? malloc(bytes + 1) : NULL;
    if (array && !copy)
        ts_out_of_memory(err, "the selections");
    return copy ? memcpy(copy, array, bytes) : NULL;
}

ts_status ts_copy_roles(const ts_selectable *system, const ts_roles *roles, ts_roles *copy, ts_error *err)
{
    const size_t atoms = (size_t)system->slice->count;
    *copy = *roles;
    copy->marks = copy_of(roles->marks, atoms * sizeof *roles->marks, err);
    copy->reference = copy_of(roles->reference, 3 * atoms * sizeof *roles->reference, err);
    copy->offset = copy_of(roles->offset, 3 * atoms * sizeof *roles->offset, err);
    return ts_agree(system->comm, err);
}

static void bring_references_near(const ts_selectable *system, ts_roles *roles)
{
    const ts_box reciprocal = ts_box_reciprocal(&system->slice->box);
    for (int64_t i = 0; i < system->slice->count; i++) {
        double atom[3], *reference = &roles->reference[3 * i];
        ts_unwrapped_fractions(system->slice, &reciprocal, i, atom);
        for (int d = 0; d < 3; d++) {
            const double offset = roles->offset ? ts_dot3(reciprocal.vector[d], &roles->offset[3 * i]) : 0;
            if (system->settings->periodic[d])
                reference[d] += round(atom[d] - offset - reference[d]);
        }
    }
}

ts_status ts_follow_moved_atoms(const ts_selectable *system, ts_roles *roles, ts_error *err)
{
    if (roles->offset && roles->n_frozen > 0 && system->settings->barostat != TS_BAROSTAT_NONE)
        TS_TRY(ts_assign_frozen_offsets(system, roles, err));
    if (roles->reference)
        bring_references_near(system, roles);
    return TS_OK;
}
