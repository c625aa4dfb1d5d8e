/* The atoms follow a change of the box. */
#ifndef TS_KERNELS_BOX_SCALING_H
#define TS_KERNELS_BOX_SCALING_H

#include "src/kernels/group_state.h"

/* Only the centre of mass follows the box, which keeps the constraints. In a group with frozen atoms it is that
 * of their body, and has no velocity. A rebuild must come next. */
PHYSICS void follow_box_group(int shape, const ts_domain *d, const ts_launch *launch, group_handle group, double *sum)
{
    (void)sum;
    ts_motion *motion = d->motion + group.first_atom;
    bool is_pinned = false;
    UNROLL
    for (int i = 0; i < shape_atoms(shape); i++)
        is_pinned = is_pinned || group.kind->inverse_mass[i] == 0;
    for (int k = 0; k < 3; k++) {
        double mass = 0, moment = 0, momentum = 0;
        UNROLL
        for (int i = 0; i < shape_atoms(shape); i++) {
            const double own = is_pinned && group.kind->inverse_mass[i] > 0 ? 0 : group.kind->mass[i];
            mass += own;
            const double offset = is_pinned ? frozen_offset_nm(d, group.first_atom + i, k) : 0;
            moment += own * ((double)motion[i].position[k] - offset * TS_POSITIONS_PER_NM);
            momentum += own * motion[i].velocity[k];
        }
        UNROLL
        for (int i = 0; i < shape_atoms(shape); i++) {
            motion[i].position[k] += llrint(launch->growth[k] * moment / mass);
            motion[i].velocity[k] += launch->speeding[k] * momentum / mass;
        }
    }
}
GROUP_KERNEL(follow_box, true)

#endif
