/* The current distances between a cluster and the images in its row of the pair list. */
#ifndef TS_GPU_DISTANCES_CUH
#define TS_GPU_DISTANCES_CUH

#include "gpu/pair_list.cuh"

typedef struct {
    ts_xyzq origin, own; /* the latter of atom lane % TS_CLUSTER */
    cluster_probe probe;
    const ts_xyzq *shifts;
} cluster_view;

/* `shifts` is the warp's own, in shared memory. */
template <int LANES> PHYSICS cluster_view view_cluster(const ts_domain &d, int cluster, ts_xyzq *shifts)
{
    const int32_t slot = cluster * TS_CLUSTER + threadIdx.x % TS_CLUSTER;
    const ts_xyzq origin = load_xyzq(d, cluster * TS_CLUSTER), xyzq = load_xyzq(d, slot);
    /* A filler's coordinates are not updated, so the cluster's first atom stands in for it. */
    const ts_xyzq own = d.lj_type[slot] == TS_FILLER ? origin : xyzq;
    tabulate_shifts<LANES>(d, origin, shifts);
    __syncwarp();
    return {origin, own,
            make_probe<LANES>((ts_signed_word)(own.x[0] - origin.x[0]), (ts_signed_word)(own.x[1] - origin.x[1]),
                       (ts_signed_word)(own.x[2] - origin.x[2])),
            shifts};
}

/* Prefetches up to LANES * WARP images into the L2 cache. */
template <int LANES> PHYSICS void prefetch(const ts_image *images, int count)
{
    const int first = threadIdx.x % LANES * WARP;
    if (first < count)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(images + first));
}

/* Goes through `count` images, in steps of `direction`, and has the whole warp call visit(index, image, squared
 * distance in xyzq units). The loads of a batch are in flight together. */
template <int LANES, int BATCH, typename F>
PHYSICS void measure_images(const ts_domain &d, const cluster_view &view, const ts_image *images, int direction,
                            int count, F visit)
{
    const int lane = threadIdx.x % LANES, longest = most_of_rows<LANES>(count);
    for (int base = 0; base < longest; base += BATCH * LANES) {
        ts_image image[BATCH];
        ts_xyzq xyzq[BATCH];
#pragma unroll
        for (int b = 0; b < BATCH; b++) {
            const int index = base + b * LANES + lane;
            image[b] = LANES == WARP ? __ldcs(images + direction * min(index, count - 1)) : index < count ? __ldcs(images + direction * index) : 0;
        }
#pragma unroll
        for (int b = 0; b < BATCH; b++)
            xyzq[b] = load_xyzq(d, image_slot(image[b]));
#pragma unroll
        for (int b = 0; b < BATCH && base + b * LANES < longest; b++) {
            const int index = base + b * LANES + lane;
            const ts_xyzq r = from_origin<LANES>(view.shifts, view.origin, image[b], xyzq[b]);
            const float distance2 =
                least_distance2(view.probe, (ts_signed_word)r.x[0], (ts_signed_word)r.x[1], (ts_signed_word)r.x[2]);
            visit(index, image[b], index < count ? distance2 : INFINITY);
        }
    }
}

/* Out of every atom's reach. */
PHYSICS ts_image far_image(int cluster)
{
    return make_image(cluster * TS_CLUSTER, TS_FAR_SHIFT);
}

#endif
