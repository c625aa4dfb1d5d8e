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

/* Goes through `count` images, and has the whole warp call visit(index, image, position from the cluster's origin in
 * xyzq units). Past the end that is out of reach. A batch's loads are in flight together, with the next one's images.
 */
template <int LANES, int BATCH, typename F>
PHYSICS void visit_images(const ts_domain &d, const cluster_view &view, const ts_image *images, int count, F visit)
{
    const int longest = most_of_rows<LANES>(count);
    int index = threadIdx.x % LANES;
    ts_image next[BATCH] = {};
    const auto load_images = [&](int first) {
        const ts_image *from = element(images, first);
#pragma unroll
        for (int b = 0; b < BATCH; b++)
            if (first < count - b * LANES)
                next[b] = __ldcs(from + b * LANES);
    };
    load_images(index);
    for (int base = 0; base < longest; base += BATCH * LANES, index += BATCH * LANES) {
        ts_image image[BATCH];
        ts_xyzq xyzq[BATCH];
#pragma unroll
        for (int b = 0; b < BATCH; b++) {
            image[b] = next[b];
            xyzq[b] = *element(d.xyzq, image_slot(image[b]));
        }
        load_images(index + BATCH * LANES);
        fence_loads();
#pragma unroll
        for (int b = 0; b < BATCH && base + b * LANES < longest; b++) {
            const ts_xyzq r = from_origin<LANES>(view.shifts, view.origin, image[b], xyzq[b]);
            visit(index + b * LANES, image[b],
                  make_float3((ts_signed_word)r.x[0],
                              index < count - b * LANES ? (ts_signed_word)r.x[1] : 128 * (float)TS_XYZ_PER_NM,
                              (ts_signed_word)r.x[2]));
        }
    }
}

/* The same, with the squared distances to the cluster in place of the position. */
template <int LANES, int BATCH, typename F>
PHYSICS void measure_images(const ts_domain &d, const cluster_view &view, const ts_image *images, int count, F visit)
{
    visit_images<LANES, BATCH>(d, view, images, count, [&](int index, ts_image image, float3 r) {
        visit(index, image, distances2_to_halves(view.probe, r.x, r.y, r.z));
    });
}

/* Out of every atom's reach. */
PHYSICS ts_image far_image(int cluster)
{
    return make_image(cluster * TS_CLUSTER, TS_FAR_SHIFT);
}

#endif
