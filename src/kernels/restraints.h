/* Position restraints, from the topology and from the run file. A strain moves an anchor with the point that it is
 * offset from, so it stretches an atom's distance from that point as it does a bond. */
#ifndef TS_KERNELS_RESTRAINTS_H
#define TS_KERNELS_RESTRAINTS_H

#include "src/kernels/general_pairs.h"

/* `sum` is null, or has TS_FORCE_SUMS entries. */
PHYSICS void restrain(const ts_domain *d, int32_t atom, double *sum)
{
    if (atom >= d->live->n_home)
        return;
    const ts_identity identity = d->identity[atom];
    ts_real k[3], r[3];
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        k[axis] = d->templates.restraints[identity.kind].p[axis] +
                  (identity.marks & TS_RESTRAINED ? d->dynamics.restraint_k[axis] : 0);
    if (k[0] == 0 && k[1] == 0 && k[2] == 0)
        return;
    const point_image standard = standard_image(d->geometry, d->motion[atom].position);
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double distance = (double)standard.position[axis];
        for (int v = axis; v < 3; v++)
            distance += (identity.image[v] + standard.boxes[v] - d->anchors[atom].fraction[v]) *
                        (double)d->geometry->lattice[v][axis];
        r[axis] = (ts_real)(distance / TS_POSITIONS_PER_NM - d->anchors[atom].offset_nm[axis]);
    }
    const vec3 away = vec(r[0], r[1], r[2]), force = vec(-k[0] * r[0], -k[1] * r[1], -k[2] * r[2]);
    add_slot_force(d, d->slot_of[atom], force.x, force.y, force.z);
    if (!sum)
        return;
    double own[TS_FORCE_SUMS] = {0};
    own[TS_SUM_ENERGY + TS_E_RESTRAINT] = -dot(away, force) / 2;
    /* Unequal stiffnesses exert a torque, and the symmetric part is what a strain feels. */
    const double *offset = d->anchors[atom].offset_nm;
    const vec3 arm = plus(away, vec((ts_real)offset[0], (ts_real)offset[1], (ts_real)offset[2]));
    ADD_OUTER_PRODUCT(own + TS_SUM_VIRIAL, arm, times((ts_real)0.5, force));
    ADD_OUTER_PRODUCT(own + TS_SUM_VIRIAL, force, times((ts_real)0.5, arm));
    UNROLL
    for (int s = 0; s < TS_FORCE_SUMS; s++)
        sum[s] += own[s];
    if (d->by_atom)
        add_by_atom(d, d->slot_of[atom], 1, own);
}

PHYSICS void restrain_atoms(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    (void)launch, (void)sum;
    restrain(d, atom, NULL);
}

PHYSICS void restrain_and_tally_atoms(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    (void)launch;
    restrain(d, atom, sum);
}

#endif
