/* Dividing the box and the mesh among the ranks. Ranks are numbered with the first axis fastest. */
#ifndef TS_DECOMP_PARTITION_H
#define TS_DECOMP_PARTITION_H

#include "decomp/geometry.h"
#include "src/model/settings.h"

/* The distributions over the ranks that the mesh passes through. From the X pencils on, it holds the half spectrum
 * along x. */
typedef enum {
    TS_BRICKS,
    TS_REAL_X_PENCILS,
    TS_X_PENCILS,
    TS_Y_PENCILS,
    TS_Z_PENCILS,
    TS_MESH_DISTRIBUTIONS
} ts_mesh_distribution;

/* Steps through the grids of this many domains, starting from zeros, with the fewest cuts of x first. */
bool ts_next_domain_grid(int ranks, int domains[3]);

/* The grid of this many domains that has the smallest halo. */
void ts_smallest_halo_grid(const ts_settings *settings, const ts_box *box, int ranks, int domains[3]);

/* The axis that a distribution's pencils run along. */
int ts_pencil_axis(ts_mesh_distribution distribution);

/* The pencil grid's first side divides y and then x; its second divides z and then y. So each transpose stays within a
 * row or a column of it. Ranks beyond the grid have an empty pencil. */
ts_brick ts_pencil_of(const int mesh[3], const int pencils[2], ts_mesh_distribution distribution, int rank);

void ts_domain_of_rank(const int domains[3], int rank, int cell[3]);

/* A cell outside the grid is wrapped into it. */
int ts_rank_of_domain(const int domains[3], const int cell[3]);

/* The remainder from 0 to period - 1. */
int ts_wrap_index(int index, int period);

#endif
