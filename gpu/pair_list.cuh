/* The pair lists. A warp works on one cluster, whose row lists single images, one for each lane in turn.
 *
 * A row has three parts: masked images, which some of the cluster's atoms must skip; the others that have
 * Lennard-Jones; and the plain rest. In the searched list the plain part runs backwards from the row's end. In the
 * pruned list it follows at once, and far-away images fill the row up to whole warps. */
#ifndef TS_GPU_PAIR_LIST_CUH
#define TS_GPU_PAIR_LIST_CUH

#include "gpu/device.cuh"
#include "src/kernels/images.h"

extern "C" {
#include "src/lists/reach.h"
}

/* Running counts: `with_lj` includes the masked images, and `all` both. */
typedef struct ALIGNED_16 {
    int masked, with_lj, all;
} row_counts;

enum { SHELL_BANDS = 8 };

/* See shells.cuh. */
typedef struct {
    ts_xyzq pruned_at[TS_CLUSTER];
    int band_end[SHELL_BANDS];
} shell_index;

typedef struct {
    ts_image *searched, *pruned, *shell;
    uint8_t *masks; /* bit a: atom a skips the image */
    row_counts *searched_counts, *pruned_counts;
    shell_index *shell_indexes;
    int *busy; /* null for the home list */
    int row_length, mask_row_length, launched_rows;
    float inner_nm; /* where the shells begin */
    bool is_halo;
    bool admits; /* whether this pass moves images from the shells into the rows */
} pair_list;

/* The row that block or warp `index` of a launch works on, or -1. */
PHYSICS int row_at(const pair_list &list, unsigned index)
{
    return list.busy ? __ldg(list.busy + index) : (int)index;
}

static inline pair_list list_of(const ts_device *device, const ts_domain *d, ts_region region)
{
    const list_storage *s = &device->lists[region];
    return {(ts_image *)s->searched.memory,
            (ts_image *)s->pruned.memory,
            (ts_image *)s->shell.memory,
            (uint8_t *)s->masks.memory,
            (row_counts *)s->searched_counts.memory,
            (row_counts *)s->pruned_counts.memory,
            (shell_index *)s->shell_indexes.memory,
            (int *)s->busy.memory,
            s->row_length,
            s->mask_row_length,
            s->launched_rows,
            (float)(ts_list_cutoff(&d->potential) + TS_THINNEST_BUFFER_NM),
            region == TS_HALO_PAIRS,
            false};
}

void prune_pairs(ts_device *device, ts_stream stream, const ts_domain *domain, const pair_list &list);
void pass_over_general_pairs(ts_device *device, ts_stream stream, const ts_domain *domain, const pair_list &list,
                             ts_pair_pass pass, bool tally);

/* Rows past the last cluster are empty. */
static inline unsigned list_rows(const ts_domain *domain)
{
    return domain->slot_capacity / TS_CLUSTER;
}

PHYSICS int lanes_before(unsigned vote)
{
    return __popc(vote & ((1U << threadIdx.x % WARP) - 1));
}

/* A cluster's atoms as (-2 x, |x|^2), which takes three multiply-adds an atom to find a point's least distance. */
typedef struct {
    float4 atom[TS_CLUSTER];
} cluster_probe;

/* Lane a passes the position of atom a. */
PHYSICS cluster_probe make_probe(float x, float y, float z)
{
    cluster_probe probe;
    const float norm = x * x + y * y + z * z;
#pragma unroll
    for (int a = 0; a < TS_CLUSTER; a++)
        probe.atom[a] = make_float4(__shfl_sync(ALL_LANES, -2 * x, a), __shfl_sync(ALL_LANES, -2 * y, a),
                                    __shfl_sync(ALL_LANES, -2 * z, a), __shfl_sync(ALL_LANES, norm, a));
    return probe;
}

PHYSICS float least_distance2(const cluster_probe &probe, float x, float y, float z)
{
    float least = INFINITY;
#pragma unroll
    for (int a = 0; a < TS_CLUSTER; a++)
        least =
            fminf(least, fmaf(probe.atom[a].x, x, fmaf(probe.atom[a].y, y, fmaf(probe.atom[a].z, z, probe.atom[a].w))));
    return fmaf(x, x, fmaf(y, y, fmaf(z, z, least)));
}

PHYSICS ts_xyzq load_xyzq(const ts_domain &d, int32_t slot)
{
    return load_read_only(d.xyzq + slot);
}

/* Fills a warp's table of what to add to an xyzq, under each shift, to get its displacement from `origin`. */
PHYSICS void tabulate_shifts(const ts_domain &d, const ts_xyzq &origin, ts_xyzq *table)
{
    const int lane = threadIdx.x % WARP;
    const ts_xyzq shift = load_read_only(d.shift + min(lane, (int)TS_FAR_SHIFT));
    table[lane] = {{shift.x[0] - origin.x[0], shift.x[1] - origin.x[1], shift.x[2] - origin.x[2]}, 0};
}

PHYSICS ts_xyzq shifted_xyzq(const ts_xyzq *table, ts_image image, const ts_xyzq &xyzq)
{
    const ts_xyzq offset = table[image_shift(image)];
    return {{xyzq.x[0] + offset.x[0], xyzq.x[1] + offset.x[1], xyzq.x[2] + offset.x[2]}, xyzq.charge};
}

/* In xyzq units. */
PHYSICS vec3 image_displacement(const ts_xyzq *table, ts_image image, const ts_xyzq &xyzq)
{
    const ts_xyzq shifted = shifted_xyzq(table, image, xyzq);
    return vec((ts_signed_word)shifted.x[0], (ts_signed_word)shifted.x[1], (ts_signed_word)shifted.x[2]);
}

#endif
