/* A change of the box lies half way through a step's drift, and the steps on its two sides tally. So it is reversible
 * in time, and the trapezoidal rule gives its work to second order:
 *
 *     work = -(sum over axes of strain * (virial before + virial after) / 2) + the change of kinetic energy,
 *
 * with the virial of the rigid groups' centres. The difference of the two steps' energies would hide the error of the
 * step between them from `conserved`, and that is the step at which lists are renewed.
 *
 * All of this is for kernels of one item, once the tally has been summed over the ranks. */
#ifndef TS_KERNELS_BOX_CHANGE_H
#define TS_KERNELS_BOX_CHANGE_H

#include "src/device/box_forms.h"
#include "src/device/kernel_list.h"

PHYSICS double tallied(const ts_domain *d, int index)
{
    const double *sum = d->live->sum + index;
    return TS_SUM_WORDS > 1 ? sum[0] + sum[(TS_SUM_WORDS - 1) * (int64_t)TS_SUMS] : sum[0];
}

PHYSICS double tallied_virial(const ts_domain *d, int axis)
{
    double virial = tallied(d, TS_SUM_VIRIAL + TS_XX + axis);
    for (int term = 0; term < d->dynamics.n_module_terms; term++)
        virial += tallied(d, TS_SUM_MODULES + term * TS_PER_ATOM + 1 + TS_XX + axis);
    return virial;
}

/* As a report has it. */
PHYSICS void tallied_pressure(const ts_domain *d, double pressure_bar[3])
{
    const double per_volume = 1 / volume_of(&d->geometry->box);
    UNROLL
    for (int axis = 0; axis < 3; axis++) {
        double twice_kinetic = tallied(d, TS_SUM_KINETIC + TS_XX + axis);
        if (d->dynamics.drift_sum) {
            const double momentum = tallied(d, d->dynamics.drift_sum + axis);
            twice_kinetic -= momentum * momentum / d->dynamics.mass_amu;
        }
        const double virial = tallied_virial(d, axis) + d->live->volume_terms.virial_nm3 * per_volume;
        pressure_bar[axis] = (twice_kinetic + virial) * per_volume * TS_BAR_PER_KJ_MOL_NM3;
    }
}

/* -dU/d(strain) where rigid groups move whole. The tail's virial is not the derivative of its energy. */
PHYSICS void working_virial(const ts_domain *d, double virial[3])
{
    const double of_volume = d->live->volume_terms.energy_nm3 / volume_of(&d->geometry->box);
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        virial[axis] = tallied_virial(d, axis) - tallied(d, TS_SUM_INNER_VIRIAL + axis) + of_volume;
}

/* The step after a change is taken again by a run that goes on from it. */
PHYSICS void count_box_work(const ts_domain *d)
{
    ts_box_change *change = &d->live->change;
    double after[3], work = 0;
    working_virial(d, after);
    UNROLL
    for (int axis = 0; axis < 3; axis++)
        work -= change->made.strain[axis] * (change->working_virial_before[axis] + after[axis]) / 2;
    d->live->heat += change->is_pending ? QUANTISED(TS_HEAT_QUANTUM, work) : 0;
    change->is_pending = false;
}

/* Changes nothing that a checkpoint of this step holds. */
PHYSICS void prepare_box_change(const ts_domain *d)
{
    ts_box_change change = d->live->change;
    const ts_scaling none = {{0, 0, 0}, {0, 0, 0}};
    change.made = change.asked;
    change.asked = none;
    tallied_pressure(d, change.pressure_before_bar);
    working_virial(d, change.working_virial_before);
    UNROLL
    for (int k = 0; k < 3; k++) {
        change.growth[k] = expm1(change.made.strain[k]);
        change.speed_growth[k] = expm1(change.made.speeding[k]);
        UNROLL
        for (int axis = 0; axis < 3; axis++)
            change.next_box.vector[axis][k] = d->geometry->box.vector[axis][k] * (1 + change.growth[k]);
    }
    d->live->change = change;
}

#endif
