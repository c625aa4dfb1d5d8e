/* Dividing the box and the mesh among the ranks. Ranks are numbered with the first axis fastest. */
#ifndef TS_DECOMP_PARTITION_H
#define TS_DECOMP_PARTITION_H

#include "src/base/box.h"
#include "src/model/settings.h"

/* The settings' grid, or the one with the smallest halo. */
ts_status ts_choose_domains(const ts_settings *settings, const ts_box *box, int ranks, int domains[3], ts_error *err);

/* The settings' grid, or a good one for the mesh. It may leave some ranks out. */
ts_status ts_choose_pencils(const ts_settings *settings, const int mesh[3], int ranks, int pencils[2], ts_error *err);

void ts_domain_of_rank(const int domains[3], int rank, int cell[3]);

/* The cell may lie outside the grid, which repeats. */
int ts_rank_of_domain(const int domains[3], const int cell[3]);

/* The remainder from 0 to period - 1. */
int ts_wrap_index(int index, int period);

#endif
