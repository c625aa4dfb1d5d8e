/* Joins up molecules that were written in pieces across the faces of the box. */
#ifndef TS_MODEL_WHOLE_MOLECULES_H
#define TS_MODEL_WHOLE_MOLECULES_H

#include "src/model/share.h"

/* Moves atoms by box vectors, along bonds and constraints, leaving each molecule's first atom where it is. Refuses a
 * molecule that is bonded to its own image. `origin` is where the positions came from. */
ts_status ts_make_molecules_whole(const ts_topology *topology, ts_share *share, const ts_origin *origin, ts_error *err);

#endif
