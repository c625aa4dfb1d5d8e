/* How much energy a system's pairs have near the edge of their lists. */
#ifndef TS_LISTS_PAIR_STRENGTH_H
#define TS_LISTS_PAIR_STRENGTH_H

#include "src/lists/reach.h"
#include "src/tables/tables.h"

/* The magnitude of a pair's energy at distance r, relative to its value at the cutoff. The first is the mean over all
 * pairs of atoms, without electrostatics; the second is that of two unit charges. */
double ts_mean_pair_energy(const ts_tables *tables, double r_nm);
double ts_screened_energy(const ts_pair_potential *potential, double r_nm);

/* Sets displacement_weight: the square root of the largest such energy that a type has with any other. */
void ts_weigh_types(ts_tables *tables);

#endif
