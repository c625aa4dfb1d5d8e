#ifndef TS_TESTS_COUNTER_KERNELS_H
#define TS_TESTS_COUNTER_KERNELS_H

#include "src/kernels/external_forces.h"

/* An atom's column: the sum of its number times the step, and where it last was. */
enum { WEIGHTED_STEPS, LAST_POSITION, COUNTER_WIDTH = LAST_POSITION + 3 };

typedef struct {
    int32_t column;
    double *state; /* the calls so far, and the sum over them of the group's atoms times the step */
} counter_parameters;

PHYSICS void count_atoms(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    if (atom >= d->live->n_home || !(d->identity[atom].group_mask & launch->group))
        return;
    double *own = columns_of(d, atom) + ((const counter_parameters *)launch->parameters)->column;
    own[WEIGHTED_STEPS] += (double)((d->identity[atom].id + 1) * step_of(d, launch));
    unwrapped_position(d, atom, own + LAST_POSITION);
    *sum += 1;
}
TS_MODULE_KERNEL(count_atoms, 1)

PHYSICS void count_call(const ts_domain *d, const ts_launch *launch, int32_t item, double *unused)
{
    (void)item, (void)unused;
    double *state = ((const counter_parameters *)launch->parameters)->state, *atoms = d->live->sum + launch->first_sum;
    take_in_carries(atoms, 1);
    state[0] += 1;
    state[1] += *atoms * (double)step_of(d, launch);
    *atoms = 0;
}
TS_MODULE_KERNEL(count_call, 0)

#endif
