/* What a module's kernels need to put a force on single atoms. */
#ifndef TS_KERNELS_EXTERNAL_FORCES_H
#define TS_KERNELS_EXTERNAL_FORCES_H

#include "src/device/module_kernel.h"
#include "src/kernels/slot_forces.h"
#include "src/kernels/wrapping.h"
#include "src/physics/vectors.h"

/* The sums of a kernel that tallies: its energy, and then its virial. */
enum { TS_TALLY_SUMS = TS_PER_ATOM };

PHYSICS int64_t step_of(const ts_domain *d, const ts_launch *launch)
{
    return d->live->step + launch->step_offset;
}

/* From the point with the fractional coordinates `origin` to the atom's unwrapped position, in nm. */
PHYSICS void unwrapped_from(const ts_domain *d, int32_t atom, const double origin[3], double r_nm[3])
{
    const point_image standard = standard_image(d->geometry, d->motion[atom].position);
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double distance = (double)standard.position[axis];
        for (int v = axis; v < 3; v++)
            distance +=
                (d->identity[atom].image[v] + standard.boxes[v] - origin[v]) * (double)d->geometry->lattice[v][axis];
        r_nm[axis] = distance / TS_POSITIONS_PER_NM;
    }
}

/* In the coordinates of the user's input. */
PHYSICS void unwrapped_position(const ts_domain *d, int32_t atom, double r_nm[3])
{
    unwrapped_from(d, atom, d->origin, r_nm);
}

/* In kJ/mol/nm. */
PHYSICS void add_atom_force(const ts_domain *d, int32_t atom, vec3 force)
{
    add_slot_force(d, d->slot_of[atom], force.x, force.y, force.z);
}

/* Adds an atom's energy and virial to the kernel's sums, and to the per-atom values where those are wanted. */
PHYSICS void tally_atom(const ts_domain *d, int32_t atom, const double own[TS_TALLY_SUMS], double *sum)
{
    UNROLL
    for (int s = 0; s < TS_TALLY_SUMS; s++) {
        sum[s] += own[s];
        if (d->by_atom)
            ADD_SHARED(&d->by_atom[(int64_t)d->slot_of[atom] * TS_PER_ATOM + s], QUANTISED(TS_QUANTUM, own[s]));
    }
}

/* Defines the kernels `name` and `name_and_tally` from name_atom(domain, launch, atom, sum), whose `sum` is null in the
 * first. */
#define TS_FORCE_KERNELS(name)                                                                            \
    PHYSICS void name(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)             \
    {                                                                                                     \
        (void)sum;                                                                                        \
        if (atom < d->live->n_home)                                                                       \
            name##_atom(d, launch, atom, NULL);                                                           \
    }                                                                                                     \
    PHYSICS void name##_and_tally(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum) \
    {                                                                                                     \
        if (atom < d->live->n_home)                                                                       \
            name##_atom(d, launch, atom, sum);                                                            \
    }                                                                                                     \
    TS_MODULE_KERNEL(name, 0)                                                                             \
    TS_MODULE_KERNEL(name##_and_tally, TS_TALLY_SUMS)

#endif
