/* The random part of the velocity that a Langevin bath gives an atom in one step. */
#ifndef TS_KERNELS_LANGEVIN_NOISE_H
#define TS_KERNELS_LANGEVIN_NOISE_H

#include "src/device/domain.h"
#include "src/physics/random.h"

/* For a unit mass. */
PHYSICS ts_real noise_variance_of(const ts_heat_bath *bath, int64_t step)
{
    return (ts_real)kt_at(&bath->kt, step) * bath->noise_fraction;
}

PHYSICS vec3 langevin_noise(uint64_t seed, int64_t step, int64_t id, ts_real variance)
{
    return times(REAL(sqrt)(variance), gaussian_vector(random_bits(seed, FOR_LANGEVIN, step, id)));
}

#endif
