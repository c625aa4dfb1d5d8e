/* The box takes the change that box_change.h has prepared, and the atoms follow it. */
#ifndef TS_KERNELS_BOX_SCALING_H
#define TS_KERNELS_BOX_SCALING_H

#include "src/device/box_forms.h"
#include "src/device/tally_log.h"
#include "src/ewald/influence.h"
#include "src/kernels/group_centre.h"

/* An item is one of the lattice shifts, and the first does the rest. `launch->buffer` is the ts_influence. */
PHYSICS void take_next_box(const ts_domain *d, const ts_launch *launch, int32_t item, double *sum)
{
    (void)sum;
    ts_live *live = d->live;
    const int32_t logged = live->log_length;
    const ts_geometry next = geometry_of(&live->change.next_box, d->periodic);
    d->shift[item] = lattice_shift(&next, item);
    if (item > 0)
        return;
    if (TS_IS_REPRODUCIBLE) {
        const float unknown = INFINITY; /* A GPU's shells go by displacements that include the strain. */
        memcpy(&live->recent_displacement2, &unknown, sizeof unknown);
        d->geometry[1] = d->geometry[0];
    }
    d->geometry[0] = next;
    if (d->mesh.order) {
        *d->mesh.gradient = mesh_gradient_of(&next, d->mesh.grid);
        fit_influence_to_box((ts_influence *)launch->buffer, d->mesh.grid, &next.box);
    }
    UNROLL
    for (int i = 0; i < TS_LOGGED_BOX_LENGTH; i++)
        d->log[logged + i] = next.box.vector[i / 3][i % 3];
    live->log_length = logged + TS_LOGGED_BOX_LENGTH;
    live->change.is_pending = true;
}

/* Where an atom was when a list was made is scaled as a free point. A pair's distance is then its listed one, strained,
 * plus the two displacements. `position` is the atom's before the change. */
PHYSICS ts_xyzq strained_reference(ts_xyzq then, const int64_t position[3], const double growth[3])
{
    UNROLL
    for (int k = 0; k < 3; k++) {
        const double whole = (double)position[k] / (1 << TS_XYZ_DROPPED_BITS) +
                             (double)(ts_signed_word)(then.x[k] - TS_XYZ_OF(position[k]));
        then.x[k] += (ts_word)llrint(growth[k] * whole);
    }
    return then;
}

/* The change of a position that comes of the boxes between it and its standard image. */
PHYSICS int64_t lattice_growth(const ts_domain *d, const int32_t boxes[3], int k)
{
    int64_t growth = 0;
    for (int axis = 0; TS_IS_REPRODUCIBLE && axis < 3; axis++)
        growth += boxes[axis] * (d->geometry[0].lattice[axis][k] - d->geometry[1].lattice[axis][k]);
    return growth;
}

/* Only a group's centre follows the box, which keeps the constraints. The drift is over, so its second half is taken
 * back and made again at the new velocity. With `launch->variant` the change lies between two steps instead. Sums the
 * change of kinetic energy. */
PHYSICS void follow_box_group(int shape, const ts_domain *d, const ts_launch *launch, group_handle group, double *heat)
{
    const ts_box_change *change = &d->live->change;
    const double growth[3] = {change->growth[0], change->growth[1], change->growth[2]};
    const double half_step_ps = launch->variant ? 0 : d->dynamics.timestep_ps / 2;
    const ts_box reciprocal = d->geometry->reciprocal;
    ts_motion motion[TS_MAX_GROUP_ATOMS];
    ts_xyzq searched_at[TS_MAX_GROUP_ATOMS], pruned_at[TS_MAX_GROUP_ATOMS];
    int32_t slot[TS_MAX_GROUP_ATOMS];
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        const int32_t atom = group.first_atom + i;
        motion[i] = d->motion[atom];
        slot[i] = d->slot_of[atom];
        searched_at[i] = strained_reference(d->searched_at[atom], motion[i].position, growth);
        pruned_at[i] = strained_reference(d->pruned_at[atom], motion[i].position, growth);
    }
    const group_centre centre = centre_of(shape, d, group, motion);
    const point_image first = standard_image(d->geometry + 1, motion[0].position);
    double gained = 0;
    UNROLL
    for (int k = 0; k < 3; k++) {
        const double kick = change->speed_growth[k] * centre.velocity[k];
        const double beyond_first_nm =
            growth[k] * centre.from_first_nm[k] + half_step_ps * (kick - growth[k] * centre.velocity[k]);
        const int64_t move = llrint(growth[k] * (double)first.position[k] + beyond_first_nm * TS_POSITIONS_PER_NM) +
                             lattice_growth(d, first.boxes, k);
        gained += centre.mass_amu * kick * (centre.velocity[k] + kick / 2);
        UNROLL
        for (int i = 0; i < shape_atoms(shape); i++) {
            motion[i].position[k] += move;
            motion[i].velocity[k] += kick;
        }
    }
    *heat += QUANTISED(TS_HEAT_QUANTUM, gained);
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++) {
        const int32_t atom = group.first_atom + i;
        d->motion[atom] = motion[i];
        d->searched_at[atom] = searched_at[i];
        d->pruned_at[atom] = pruned_at[i];
        publish_position(d, &reciprocal, atom, slot[i], motion[i].position, group.kind->charge[i]);
    }
}
INTEGRATOR_KERNELS(follow_box)

PHYSICS void follow_box_with_sites(const ts_domain *d, const ts_launch *launch, int32_t item, double *heat)
{
    if (item < d->live->n_groups && d->groups[item].shape == TS_SHAPE_BUNDLE) {
        const ts_update_group_kind *bundle = &d->templates.groups[d->groups[item].kind];
        for (int32_t s = 0; s < bundle->n_sites; s++) {
            const int32_t atom = d->groups[item].first_atom + d->templates.sites[bundle->first_site + s].place[0];
            const int64_t *position = d->motion[atom].position;
            d->searched_at[atom] = strained_reference(d->searched_at[atom], position, d->live->change.growth);
            d->pruned_at[atom] = strained_reference(d->pruned_at[atom], position, d->live->change.growth);
        }
    }
    follow_box(d, launch, item, heat);
}

#endif
