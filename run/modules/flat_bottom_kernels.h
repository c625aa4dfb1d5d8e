/* The topology's flat-bottomed restraints. As in GROMACS they act from the nearest image of the reference, since they
 * often keep in or out atoms that diffuse through the box's faces. */
#ifndef TS_RUN_MODULES_FLAT_BOTTOM_KERNELS_H
#define TS_RUN_MODULES_FLAT_BOTTOM_KERNELS_H

#include "run/modules/restraint_forces.h"
#include "src/physics/nearest_image.h"

/* An atom this near the middle is taken to be in it, where it has no direction to be pushed in and, as in GROMACS, no
 * energy. A run's first step is such, if the references are its coordinates, even as a trajectory's floats round them.
 */
#define IN_THE_MIDDLE_NM ((ts_real)2e-6)

PHYSICS vec3 from_nearest_reference(const ts_domain *d, double r[3])
{
    const ts_geometry *geometry = d->geometry;
    for (int v = 2; v >= 0; v--) {
        const double boxes = d->periodic[v] ? rint(r[v] / geometry->box.vector[v][v]) : 0;
        for (int k = 0; k <= v; k++)
            r[k] -= boxes * geometry->box.vector[v][k];
    }
    int count[3];
    return nearest_image(&geometry->cell, vec((ts_real)r[0], (ts_real)r[1], (ts_real)r[2]), count);
}

PHYSICS void confine_atom(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    const restraint_parameters *p = (const restraint_parameters *)launch->parameters;
    const int32_t kind = d->identity[atom].kind, first = p->first_flat_bottom[kind],
                  end = p->first_flat_bottom[kind + 1];
    if (first == end)
        return;
    double r[3], offset[3];
    away_from_reference(d, p, atom, r, offset);
    const vec3 away = from_nearest_reference(d, r);
    vec3 force = vec(0, 0, 0);
    ts_real energy = 0;
    for (int32_t i = first; i < end; i++) {
        const flat_bottom well = p->flat_bottoms[i];
        const vec3 across = vec(well.axes[0] * away.x, well.axes[1] * away.y, well.axes[2] * away.z);
        const ts_real distance = REAL(sqrt)(dot(across, across)), beyond = distance - REAL(fabs)(well.radius_nm);
        if (distance < IN_THE_MIDDLE_NM || (beyond < 0) != (well.radius_nm < 0))
            continue;
        energy += well.k * beyond * beyond / 2;
        force = plus_times(force, -well.k * beyond / distance, across);
    }
    add_restraint_force(d, atom, away, offset, force, energy, sum);
}
TS_FORCE_KERNELS(confine)

#endif
