/* The mesh's transform across the ranks: bricks -> X pencils -> Y pencils -> Z pencils, and back. */
#ifndef TS_DECOMP_PENCILS_H
#define TS_DECOMP_PENCILS_H

#include "decomp/decomposition.h"
#include "decomp/partition.h"
#include "decomp/redistribution.h"

/* Unless ts_uses_pencils, there are a brick and X pencils alone, and one transform along all three axes. */
typedef struct {
    ts_decomposition *dd;
    ts_mesh_part mine[TS_MESH_DISTRIBUTIONS];
    ts_window array[TS_MESH_DISTRIBUTIONS], potential;
    ts_window summed;           /* the real X pencil on its way forward, which is zero between steps */
    ts_redistribution move[3];  /* into the pencils along each axis */
    ts_transform *transform[3]; /* along each axis */
    bool is_fused;              /* with the transposes; `lines` then replaces `transform` */
    ts_line_plan lines[3];
    bool is_convolved_whole; /* by the back end, so that only values by atom need `transform` */
} ts_pencils;

/* `pencils` starts zeroed. */
void ts_pencils_open(ts_pencils *pencils, ts_decomposition *dd);
void ts_pencils_close(ts_pencils *pencils);

/* All the points that a domain's atoms can touch before the next rebuild. */
ts_mesh_part ts_brick_part(const ts_decomposition *dd, int rank);

/* Collective. Gives the domain's mesh its bricks, modes and spectrum. The ranks must then agree on `err`. */
void ts_pencils_plan(ts_pencils *pencils, ts_error *err);

/* Collective. From the charge brick to the modes, and from them to the potential brick. */
void ts_pencils_forward(ts_pencils *pencils);
void ts_pencils_backward(ts_pencils *pencils);

/* Collective, and only where is_fused. Both, with the modes multiplied by their weights in between. */
void ts_pencils_convolve(ts_pencils *pencils);

#endif
