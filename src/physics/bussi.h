/* The stochastic velocity rescaling of Bussi, Donadio and Parrinello. */
#ifndef TS_PHYSICS_BUSSI_H
#define TS_PHYSICS_BUSSI_H

#include "src/physics/random.h"

/* The sum of the squares of n Gaussians, as twice a gamma variate by Marsaglia and Tsang's rejection. */
PHYSICS double chi_squared(uint64_t seed, int64_t step, double n)
{
    if (n < 1)
        return 0;
    if (n < 2) {
        const double x = gaussian_vector(random_bits(seed, FOR_BUSSI, step, 1)).x;
        return x * x;
    }
    const double d = n / 2 - 1.0 / 3, c = 1 / sqrt(9 * d);
    for (int64_t attempt = 1;; attempt++) {
        const philox4x32_ctr_t bits = random_bits(seed, FOR_BUSSI, step, attempt);
        const double x = gaussian_vector(bits).x, root = 1 + c * x, v = root * root * root;
        if (v > 0 && log((double)uniform(bits.v[2])) < x * x / 2 + d - d * v + d * log(v))
            return 2 * d * v;
    }
}

/* The factor for the velocities. `memory` is exp(-interval / coupling time). */
PHYSICS double bussi_scale(uint64_t seed, int64_t step, double kinetic, double kt, double freedoms, double memory)
{
    const double rounding_at_rest = 1e-9 * freedoms * kt; /* which must not be blown up to a motion */
    if (!(kinetic > rounding_at_rest) || memory == 1)
        return 1;
    const double noise = (1 - memory) * kt / (2 * kinetic);
    const double along = sqrt(memory) + gaussian_vector(random_bits(seed, FOR_BUSSI, step, 0)).x * sqrt(noise);
    return copysign(sqrt(along * along + noise * chi_squared(seed, step, freedoms - 1)), along);
}

#endif
