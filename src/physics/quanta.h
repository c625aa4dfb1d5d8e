/* Sums that do not depend on their order. In a reproducible instance of the engine, every contribution is first rounded
 * to a whole number of quanta. Floating-point additions of those are exact, as those of integers are, while a sum
 * stays under 2^51 quanta; and unlike integers they pass on an infinity or a NaN. A GPU sums most forces as
 * integers all the same; see slot_forces.h. Other instances round nothing. */
#ifndef TS_PHYSICS_QUANTA_H
#define TS_PHYSICS_QUANTA_H

#include "src/physics/portable.h"

#define TS_QUANTUM BY_PRECISION(0x1p-24, 0x1p-30) /* of forces, energies, virials and momenta */
#define TS_DENSITY_QUANTUM 0x1p-32
#define TS_HEAT_QUANTUM 0x1p-16 /* coarse, since one double has to hold the heat of a whole run */
#define TS_CHAIN_QUANTUM 0x1p-40
#define TS_CARRY_QUANTUM 0x1p-4

/* `rounder` is so large that its last bit is worth a quantum. Both take vectors too. */
#ifdef TS_REPRODUCIBLE
#define ROUNDED_BY(rounder, value) ((value) + (rounder) - (rounder))
#else
#define ROUNDED_BY(rounder, value) (value)
#endif
#define QUANTISED(quantum, value) ROUNDED_BY(0x1.8p52 * (quantum), value)

/* What a value adds to a total (word 0) or to its carry (word 1). */
PHYSICS double word_of_sum(double value, int word)
{
    const double carry = TS_IS_REPRODUCIBLE ? QUANTISED(TS_CARRY_QUANTUM, value) : 0;
    return word ? carry : QUANTISED(TS_QUANTUM, value - carry);
}

#endif
