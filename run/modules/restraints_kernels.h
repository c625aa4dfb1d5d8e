/* A strain moves a reference with the point that it is offset from, so it stretches an atom's distance from that point
 * as it does a bond. */
#ifndef TS_RUN_MODULES_RESTRAINTS_KERNELS_H
#define TS_RUN_MODULES_RESTRAINTS_KERNELS_H

#include "src/kernels/external_forces.h"

typedef struct {
    ts_real k[3];
} restraint_stiffness;

typedef struct {
    const restraint_stiffness *by_kind; /* the topology's, or null */
    restraint_stiffness of_group;
    uint32_t group;
    int32_t reference_column, offset_column; /* see restraint_references.h; the second may be -1 */
} restraint_parameters;

PHYSICS void restrain_atom(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    const restraint_parameters *p = (const restraint_parameters *)launch->parameters;
    const ts_identity identity = d->identity[atom];
    ts_real k[3];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        k[axis] = (p->by_kind ? p->by_kind[identity.kind].k[axis] : 0) +
                  (identity.group_mask & p->group ? p->of_group.k[axis] : 0);
    if (k[0] == 0 && k[1] == 0 && k[2] == 0)
        return;
    double r[3], offset[3];
    unwrapped_from(d, atom, columns_of(d, atom) + p->reference_column, r);
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = p->offset_column < 0 ? 0 : columns_of(d, atom)[p->offset_column + axis];
    const vec3 away = vec((ts_real)(r[0] - offset[0]), (ts_real)(r[1] - offset[1]), (ts_real)(r[2] - offset[2]));
    const vec3 force = vec(-k[0] * away.x, -k[1] * away.y, -k[2] * away.z);
    add_atom_force(d, atom, force);
    if (!sum)
        return;
    double own[TS_TALLY_SUMS] = {-dot(away, force) / 2};
    /* Unequal stiffnesses exert a torque, and the symmetric part is what a strain feels. */
    const vec3 arm = plus(away, vec((ts_real)offset[0], (ts_real)offset[1], (ts_real)offset[2]));
    ADD_OUTER_PRODUCT(own + 1, arm, times((ts_real)0.5, force));
    ADD_OUTER_PRODUCT(own + 1, force, times((ts_real)0.5, arm));
    tally_atom(d, atom, own, sum);
}
TS_FORCE_KERNELS(restrain)

#endif
