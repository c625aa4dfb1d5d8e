/* The quantum in which a GPU sums forces in 32-bit fixed point; see slot_forces.h. With a finer one, fewer forces fit
 * 32 bits, which costs time. */
#ifndef TS_TABLES_FORCE32_SCALE_H
#define TS_TABLES_FORCE32_SCALE_H

#include "src/model/step_state.h"
#include "src/tables/tables.h"

/* Depends on the input and the potential's reach alone. The limits keep an atom's sum from overflowing. */
ts_force32_scale ts_choose_force32_scale(const ts_tables *tables, const ts_pair_potential *potential,
                                         const ts_topology *topology, const ts_settings *settings,
                                         ts_crowding crowding);

#endif
