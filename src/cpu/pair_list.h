/* The CPU's pair lists: for each cluster, single images that the kernels take one to a SIMD lane.
 *
 * A cluster's entries are in three runs: those with a mask of the cluster's atoms that they pair with, then those with
 * Lennard-Jones, then the rest. Entries and masks are padded to a multiple of TS_MAX_LANES. */
#ifndef TS_CPU_PAIR_LIST_H
#define TS_CPU_PAIR_LIST_H

#include "src/cpu/buffer.h"
#include "src/engine/domain.h"

enum { TS_MAX_LANES = 16, TS_CHUNK_CLUSTERS = 16, TS_ALL_OF_CLUSTER = (1 << TS_CLUSTER) - 1 };

/* Where fillers and padding are put: beyond any cutoff, yet with a finite square. */
#define TS_FAR_NM 1e6F

typedef struct {
    int32_t lj_end, end;
} ts_run_ends;

typedef struct {
    int32_t first_slot;
    int32_t first_entry, first_mask; /* in its chunk */
    int32_t n_masked;                /* pruning keeps them all */
    ts_run_ends searched, pruned;
} ts_cluster_list;

/* The lists of some consecutive clusters: the unit in which work is dealt out. */
typedef struct {
    int32_t n_clusters, n_entries, n_masks;
    ts_cluster_list clusters[TS_CHUNK_CLUSTERS];
    ts_buffer searched, pruned; /* of ts_image; a cluster starts at the same place in both */
    ts_buffer masks;            /* of int32_t */
} ts_list_chunk;

typedef struct {
    int32_t n_chunks, n_blocks;
    ts_buffer chunks;      /* of ts_list_chunk */
    ts_buffer first_chunk; /* of int32_t: each worker's, and then n_chunks */
    ts_buffer reach;       /* of bool: for each worker, which of the n_blocks blocks of slots its lists name */
} ts_pair_list;

/* What one thread needs to search. */
typedef struct {
    ts_buffer masked_shifts; /* of uint32_t, by slot: bit s is set while its image under shift s is a masked entry */
    ts_buffer plain;         /* of ts_image: the current cluster's last run */
} ts_search_scratch;

/* Pads n entries or masks with `value`, and returns their new number. */
static inline int32_t pad_words(uint32_t *words, int32_t n, uint32_t value)
{
    while (n % TS_MAX_LANES)
        words[n++] = value;
    return n;
}

void ts_pair_list_release(ts_pair_list *list);
void ts_search_scratch_release(ts_search_scratch *scratch);

#endif
