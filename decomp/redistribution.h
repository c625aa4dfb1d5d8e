/* Moving a mesh from one distribution over the ranks to another: bricks to pencils, and the transposes. */
#ifndef TS_DECOMP_REDISTRIBUTION_H
#define TS_DECOMP_REDISTRIBUTION_H

#include "comm/exchange.h"

/* A rank's part of a mesh, by axis x, y and z. It may run past the end of an axis and wrap. */
typedef struct {
    int first[3], count[3];
    int fastest; /* of the axes, which the others follow in cyclic order */
    int64_t stride[3];
} ts_mesh_part;

/* One direction. A direct message is copied from array to array at once; the others are packed and unpacked. */
typedef struct {
    const ts_real *source;
    const ts_window *target;
    bool adds;     /* to the target, which peers therefore do not write */
    bool is_fused; /* with the transforms before it, which write to `targets`, and those after it */
    ts_block_list leaving, arriving;
    const ts_line_target *targets, *sources;
    bool is_scattered; /* some fused lines arrive in messages and not in the target, so they are read from `sources` */
} ts_mesh_move;

typedef struct {
    ts_exchange exchange;
    ts_mesh_move from[2];
} ts_redistribution;

/* Collective. `parts` holds every rank's part on each side. The exchange's first four fields must be set, and
 * each direction's first four. */
ts_status ts_redistribution_plan(ts_redistribution *plan, const ts_mesh_part *const parts[2], const int period[3],
                                 int element_reals, ts_error *err);

/* Collective. */
void ts_redistribute(ts_redistribution *plan, int from);

int64_t ts_mesh_part_size(const ts_mesh_part *part);

/* The strides of a box that is stored without gaps. */
void ts_pack_strides(const int count[3], int fastest, int64_t stride[3]);

#endif
