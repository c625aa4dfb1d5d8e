/* Sums that do not depend on their order. In a reproducible instance of the engine, every contribution is first rounded
 * to a whole number of grains. Floating-point additions of those are exact, as those of integers are, while a sum
 * stays under 2^51 grains; and unlike integers they pass on an infinity or a NaN. A card sums most forces as
 * integers all the same; see slot_forces.h. Other instances round nothing. */
#ifndef TS_PHYSICS_GRAINS_H
#define TS_PHYSICS_GRAINS_H

#include "src/physics/portable.h"

#define TS_GRAIN BY_PRECISION(0x1p-24, 0x1p-30) /* of forces, energies, virials and momenta */
#define TS_DENSITY_GRAIN 0x1p-32
#define TS_HEAT_GRAIN 0x1p-16 /* coarse, since one double has to hold the heat of a whole run */
#define TS_CHAIN_GRAIN 0x1p-40
#define TS_CARRY_GRAIN 0x1p-4

/* `rounder` is so large that its last bit is worth a grain. Both take vectors too. */
#ifdef TS_REPRODUCIBLE
#define ROUNDED_BY(rounder, value) ((value) + (rounder) - (rounder))
#else
#define ROUNDED_BY(rounder, value) (value)
#endif
#define IN_GRAINS(grain, value) ROUNDED_BY(0x1.8p52 * (grain), value)

/* What a value adds to a total (word 0) or to its carry (word 1). */
PHYSICS double word_of_sum(double value, int word)
{
    const double carry = TS_IS_REPRODUCIBLE ? IN_GRAINS(TS_CARRY_GRAIN, value) : 0;
    return word ? carry : IN_GRAINS(TS_GRAIN, value - carry);
}

#endif
