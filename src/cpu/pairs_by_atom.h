#ifndef TS_CPU_PAIRS_BY_ATOM_H
#define TS_CPU_PAIRS_BY_ATOM_H

#include "src/cpu/simd/form.h"

/* The pass TS_PAIRS_BY_ATOM over a cluster's pruned list. */
void ts_add_pairs_by_atom(const ts_simd_form *, const ts_force_job *, const ts_list_chunk *, const ts_cluster_list *);

#endif
