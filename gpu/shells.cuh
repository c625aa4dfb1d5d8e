/* A reproducible run may miss no pair, so its pruned list has a thick buffer. The buffer's images are kept apart in a
 * shell, and each moves into the row at the step at which it comes inside the cutoff. The shell is sorted into bands by
 * distance, so that a step tests only the bands that the atoms' displacements so far could have crossed. */
#ifndef TS_GPU_SHELLS_CUH
#define TS_GPU_SHELLS_CUH

#include "gpu/distances.cuh"

enum { BAND_LENGTH = 96 };

/* A shell while it is being sorted, in shared memory. */
typedef struct {
    int count[SHELL_BANDS];
    ts_image image[SHELL_BANDS][BAND_LENGTH];
    int spilled;
} shell_bands;

PHYSICS float bands_per_nm(const ts_domain &d, const pair_list &list)
{
    return SHELL_BANDS / fmaxf(d.live->prune_radius_nm - list.inner_nm, TS_THINNEST_BUFFER_NM);
}

/* The band at `gap` band widths beyond the inner radius. NaN gives the last. */
PHYSICS int band_at(float gap)
{
    return (int)fminf(gap, SHELL_BANDS - 1);
}

PHYSICS void start_bands(shell_bands &bands)
{
    bands.count[threadIdx.x % SHELL_BANDS] = bands.spilled = 0;
    __syncwarp();
}

/* An image whose band is full goes to the front of the shell, where it is always tested. */
PHYSICS void add_to_band(shell_bands &bands, int band, ts_image image, ts_image *shell)
{
    const int rank = atomicAdd(&bands.count[band], 1);
    if (rank < BAND_LENGTH)
        bands.image[band][rank] = image;
    else
        shell[atomicAdd(&bands.spilled, 1)] = image;
}

PHYSICS void store_bands(const shell_bands &bands, const cluster_view &view, ts_image *shell, shell_index *index)
{
    const int lane = threadIdx.x % WARP;
    __syncwarp();
    int end = bands.spilled, own_end = 0;
    for (int band = 0; band < SHELL_BANDS; band++) {
        const int count = min(bands.count[band], (int)BAND_LENGTH);
#pragma unroll
        for (int i = 0; i < BAND_LENGTH; i += WARP)
            if (i + lane < count)
                shell[end + i + lane] = bands.image[band][i + lane];
        end += count;
        own_end = band == lane ? end : own_end;
    }
    if (lane < SHELL_BANDS)
        index->band_end[lane] = own_end;
    if (lane < TS_CLUSTER)
        index->pruned_at[lane] = view.own;
}

/* How many of the shell's images may have come inside the cutoff. The displacements of halo atoms are not known here,
 * so a halo list tests all. */
PHYSICS int images_in_reach(const ts_domain &d, const pair_list &list, const shell_index &index, const ts_xyzq &own)
{
    const int end = index.band_end[threadIdx.x % SHELL_BANDS];
    const float others2 = list.is_halo ? INFINITY : __int_as_float(d.live->recent_displacement2);
    float own2 = squared_displacement(own, index.pruned_at[threadIdx.x % TS_CLUSTER]);
#pragma unroll
    for (int distance = 1; distance < TS_CLUSTER; distance *= 2)
        own2 = fmaxf(own2, __shfl_xor_sync(ALL_LANES, own2, distance));
    return __shfl_sync(ALL_LANES, end, band_at((sqrtf(own2) + sqrtf(others2)) * bands_per_nm(d, list)));
}

/* Moves the shell's images that are now inside the cutoff into the row, and returns the row's counts. They join those
 * with Lennard-Jones, and the plain ones that they displace go to the row's end. `shifts` is as in view_cluster. */
PHYSICS row_counts complete_row(const ts_domain &d, const pair_list &list, int cluster,
                                [[maybe_unused]] ts_xyzq *shifts)
{
    row_counts counts = list.pruned_counts[cluster];
#ifdef TS_REPRODUCIBLE
    if (!list.admits)
        return counts;
    const size_t start = (size_t)cluster * list.row_length;
    ts_image *row = list.pruned + start, *shell = list.shell + start;
    prefetch<WARP>(shell, 8 * WARP);
    prefetch<WARP>(row, 8 * WARP);
    const cluster_view view = view_cluster<WARP>(d, cluster, shifts);
    const float inner = list.inner_nm * TS_XYZ_PER_NM;
    const int before = counts.all, tested = images_in_reach(d, list, list.shell_indexes[cluster], view.own);
    measure_images<WARP, 2>(d, view, shell, tested, [&](int i, ts_image image, half_distances2 to) {
        const float distance2 = least_of(to);
        const unsigned vote = __ballot_sync(ALL_LANES, distance2 < inner * inner);
        if (vote == 0)
            return;
        const int rank = lanes_before(vote), admitted = __popc(vote);
        if (distance2 < inner * inner) {
            if (counts.with_lj + rank < counts.all)
                row[max(counts.all, counts.with_lj + admitted) + rank] = row[counts.with_lj + rank];
            row[counts.with_lj + rank] = image;
            shell[i] = far_image(cluster);
        }
        counts.with_lj += admitted;
        counts.all += admitted;
        __syncwarp();
    });
    if (counts.all > before && threadIdx.x == 0)
        list.pruned_counts[cluster] = counts;
    __syncwarp();
#endif
    return counts;
}

#endif
