/* How far a list must reach at least. */
#ifndef TS_LISTS_REACH_H
#define TS_LISTS_REACH_H

#include "src/physics/pair_parameters.h"

/* Covers the rounding of the search's coordinates. */
#define TS_THINNEST_BUFFER_NM 1e-3

/* The longest cutoff of any listed pair; 0 where there are no lists. */
double ts_list_cutoff(const ts_pair_potential *potential);

#endif
