/* A cluster's pairs under the potentials that have no SIMD kernel. */
#ifndef TS_CPU_GENERAL_PAIRS_H
#define TS_CPU_GENERAL_PAIRS_H

#include "src/cpu/simd/form.h"
#include "src/device/kernel_list.h"

/* Takes one pass over the cluster's pruned list. */
void ts_meet_general_pairs(const ts_simd_form *, const ts_force_job *, const ts_list_chunk *, const ts_cluster_list *,
                           ts_pair_pass, bool tally);

#endif
