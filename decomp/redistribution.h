/* Moving a mesh from one division among the ranks to another: bricks to pencils, and the transposes. */
#ifndef TS_DECOMP_REDISTRIBUTION_H
#define TS_DECOMP_REDISTRIBUTION_H

#include "comm/exchange.h"

/* A rank's part of a mesh, by axis x, y and z. It may run past the end of an axis and wrap. */
typedef struct {
    int first[3], count[3];
    int64_t stride[3];
} ts_mesh_part;

typedef struct {
    ts_exchange exchange;
    ts_block_list blocks[2];
} ts_redistribution;

/* `parts` holds every rank's part on each side. The exchange's first five fields must be set. Failures are the
 * processor's to report. */
void ts_redistribution_plan(ts_redistribution *plan, const ts_mesh_part *const parts[2], const int period[3],
                            int element_reals);

/* Collective. Sends side `from`, and unpacks it as `arrival` says. */
void ts_redistribute(ts_redistribution *plan, int from, ts_real *source, ts_real *target, ts_block_move arrival);

int64_t ts_mesh_part_size(const ts_mesh_part *part);

#endif
