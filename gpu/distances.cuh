/* The current distances between a cluster and the images in its row of the pair list. */
#ifndef TS_GPU_DISTANCES_CUH
#define TS_GPU_DISTANCES_CUH

#include "gpu/pair_list.cuh"

typedef struct {
    ts_xyzq own; /* of atom lane % TS_CLUSTER */
    cluster_probe probe;
    const ts_xyzq *shifts;
} cluster_view;

/* `shifts` is the warp's own, in shared memory. */
PHYSICS cluster_view view_cluster(const ts_domain &d, int cluster, ts_xyzq *shifts)
{
    const int32_t slot = cluster * TS_CLUSTER + threadIdx.x % TS_CLUSTER;
    const ts_xyzq origin = load_xyzq(d, cluster * TS_CLUSTER), xyzq = load_xyzq(d, slot);
    /* A filler's coordinates are not updated, so the cluster's first atom stands in for it. */
    const ts_xyzq own = d.lj_type[slot] == TS_FILLER ? origin : xyzq;
    tabulate_shifts(d, origin, shifts);
    __syncwarp();
    return {own,
            make_probe((ts_signed_word)(own.x[0] - origin.x[0]), (ts_signed_word)(own.x[1] - origin.x[1]),
                       (ts_signed_word)(own.x[2] - origin.x[2])),
            shifts};
}

/* Prefetches up to WARP * WARP images into the L2 cache. */
PHYSICS void prefetch(const ts_image *images, int count)
{
    const int first = threadIdx.x % WARP * WARP;
    if (first < count)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(images + first));
}

/* Goes through `count` images, in steps of `direction`, and has the whole warp call visit(index, image, squared
 * distance in xyzq units). The loads of a batch are in flight together. */
template <int BATCH, typename F>
PHYSICS void measure_images(const ts_domain &d, const cluster_view &view, const ts_image *images, int direction,
                            int count, F visit)
{
    const int lane = threadIdx.x % WARP;
    for (int base = 0; base < count; base += BATCH * WARP) {
        ts_image image[BATCH];
        ts_xyzq xyzq[BATCH];
#pragma unroll
        for (int b = 0; b < BATCH; b++)
            image[b] = __ldcs(images + direction * min(base + b * WARP + lane, count - 1));
#pragma unroll
        for (int b = 0; b < BATCH; b++)
            xyzq[b] = load_xyzq(d, image_slot(image[b]));
#pragma unroll
        for (int b = 0; b < BATCH && base + b * WARP < count; b++) {
            const int index = base + b * WARP + lane;
            const vec3 x = image_displacement(view.shifts, image[b], xyzq[b]);
            visit(index, image[b], index < count ? least_distance2(view.probe, x.x, x.y, x.z) : INFINITY);
        }
    }
}

PHYSICS ts_image far_image(int cluster)
{
    return make_image(cluster * TS_CLUSTER, TS_FAR_SHIFT);
}

PHYSICS void close_row(const pair_list &list, int cluster, row_counts counts)
{
    const int lane = threadIdx.x % WARP;
    if (lane < (-counts.all & (WARP - 1)))
        list.pruned[(size_t)cluster * list.row_length + counts.all + lane] = far_image(cluster);
    if (lane == 0)
        list.pruned_counts[cluster] = counts;
}

#endif
