/* The grain in which a card sums weak forces as integers; see slot_forces.h. A finer one leaves fewer forces weak, and
 * so costs time. */
#ifndef TS_ENGINE_WEAK_SCALE_H
#define TS_ENGINE_WEAK_SCALE_H

#include "src/engine/tables.h"

/* Depends on the input alone. The limits keep an atom's sum from wrapping. */
ts_weak_scale ts_choose_weak_scale(const ts_tables *tables, const ts_topology *topology, const ts_settings *settings,
                                   ts_crowding crowding);

#endif
