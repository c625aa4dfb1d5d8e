#ifndef TS_RUN_MODULES_STRAIN_KERNELS_H
#define TS_RUN_MODULES_STRAIN_KERNELS_H

#include "src/kernels/external_forces.h"

typedef struct {
    double strain_a_step[3];
    int32_t every;
} strain_parameters;

/* One item, in the step before the change. */
PHYSICS void ask_for_strain(const ts_domain *d, const ts_launch *launch, int32_t item, double *sum)
{
    (void)item, (void)sum;
    const strain_parameters p = *(const strain_parameters *)launch->parameters;
    const double last_change = (double)(step_of(d, launch) + 1 - p.every);
    UNROLL
    for (int k = 0; k < 3; k++)
        if (p.strain_a_step[k] != 0)
            d->live->change.asked.strain[k] +=
                log1p(p.strain_a_step[k] * p.every / (1 + p.strain_a_step[k] * last_change));
}
TS_MODULE_KERNEL(ask_for_strain, 0)

#endif
