/* Pruning: from the searched list, the images that are now within the pruning radius. Masked images all stay in a
 * long row, where they are a small part.
 * A reproducible instance puts those beyond the cutoff into a shell. Under a longer Coulomb cutoff, images that
 * Lennard-Jones cannot reach before the next pruning join the row's plain part. */
#include "gpu/halves.cuh"
#include "gpu/shells.cuh"

enum { WARPS = 2, BATCH = 4 };

/* Moves `count` images towards the row's start, where the two stretches may overlap. */
PHYSICS void move_down(ts_image *to, const ts_image *from, int count)
{
    for (int base = 0; base < count; base += WARP) {
        const int i = base + threadIdx.x % WARP;
        __syncwarp();
        const ts_image image = i < count ? from[i] : 0;
        __syncwarp();
        if (i < count)
            to[i] = image;
    }
    __syncwarp();
}

/* With CUTS_LJ, Lennard-Jones ends `lj_shortfall_nm` before the lists' cutoff. */
template <bool CUTS_LJ, int LANES, bool HALVES>
static __global__ void __launch_bounds__(WARPS *WARP)
    prune_kernel(const __grid_constant__ ts_domain d, const pair_list list, float lj_shortfall_nm)
{
    __shared__ ts_xyzq shifts[WARPS][WARP];
    __shared__ shell_bands bands[WARPS];
    __shared__ half_images<HALVES ? LANES : 1> halves_by_row[WARPS][WARP / LANES];
    const int lane = threadIdx.x % LANES, warp = warp_in_block<WARPS>();
    const int index = (blockIdx.x * WARPS + warp) * (WARP / LANES);
    const int listed = row_at<LANES>(list, index), cluster = max(listed, 0);
    if (LANES == WARP && listed < 0)
        return;
    const size_t start = (size_t)cluster * list.row_length;
    const row_counts searched = listed < 0 ? row_counts{} : list.searched_counts[cluster];
    const int plain = d.potential.ewald_terms ? searched.all - searched.with_lj : 0;
    const ts_image *from = list.searched + start;
    prefetch<LANES>(from, searched.with_lj);
    prefetch<LANES>(from + list.row_length - plain, plain);
    const cluster_view view = view_cluster<LANES>(d, cluster, shifts[warp]);
    if (TS_IS_REPRODUCIBLE)
        start_bands(bands[warp]);

    const float radius = d.live->prune_radius_nm * TS_XYZ_PER_NM;
    const float inner = TS_IS_REPRODUCIBLE ? list.inner_nm * TS_XYZ_PER_NM : radius;
    const float bands_a_unit = TS_IS_REPRODUCIBLE ? bands_per_nm(d, list) / TS_XYZ_PER_NM : 0;
    ts_image *row = list.pruned + start;
    row_counts kept = {searched.masked, 0, 0, searched.masked};
    auto &halves = halves_by_row[warp][row_of_lane<LANES>()];
    int for_half[2] = {0, 0};
    const float out_of_reach = radius + HALF_MARGIN_IN_BUFFERS * (radius - list.inner_nm * TS_XYZ_PER_NM);
    const auto keep_near = [&](ts_image image, float distance2) {
        const unsigned vote = row_ballot<LANES>(distance2 < inner * inner);
        if (distance2 < inner * inner)
            *element(row, kept.all + lanes_before<LANES>(vote)) = image;
        else if (TS_IS_REPRODUCIBLE && distance2 < radius * radius)
            add_to_band(bands[warp], band_at((sqrtf(distance2) - inner) * bands_a_unit), image, list.shell + start);
        kept.all += __popc(vote);
    };
    if constexpr (LANES == WARP) {
        for (int i = lane; i < searched.masked; i += WARP)
            row[i] = from[i];
    } else {
        const size_t masks = (size_t)cluster * list.mask_row_length;
        kept.all = 0;
        visit_images<LANES, 1>(d, view, from, searched.masked, [&](int i, ts_image image, float3 r) {
            const uint8_t mask = i < searched.masked ? list.searched_masks[masks + i] : 0;
            const bool is_near = least_of(distances2_to_halves(view.probe, r.x, r.y, r.z, mask)) < radius * radius;
            const unsigned vote = row_ballot<LANES>(is_near);
            if (is_near) {
                row[kept.all + lanes_before<LANES>(vote)] = image;
                list.masks[masks + kept.all + lanes_before<LANES>(vote)] = mask;
            }
            kept.all += __popc(vote);
        });
        kept.masked = kept.all;
    }
    /* The images that become plain wait at the row's end, until the others have been counted. */
    const float lj_radius = radius - lj_shortfall_nm * TS_XYZ_PER_NM;
    int waiting = 0;
    const auto keep_with_lj = [&](int, ts_image image, half_distances2 to) {
        float distance2 = least_of(to);
        if constexpr (HALVES)
            if (keep_for_half(halves, for_half, image, to, radius * radius, out_of_reach * out_of_reach))
                distance2 = INFINITY;
        if constexpr (CUTS_LJ) {
            const bool waits = distance2 >= lj_radius * lj_radius && distance2 < inner * inner;
            const unsigned vote = __ballot_sync(ALL_LANES, waits);
            waiting += __popc(vote);
            if (waits)
                row[list.row_length - waiting + lanes_before(vote)] = image;
            distance2 = waits ? INFINITY : distance2;
        }
        keep_near(image, distance2);
    };
    measure_images<LANES, BATCH>(d, view, from + searched.masked, searched.with_lj - searched.masked, keep_with_lj);
    kept.with_lj = kept.all;
    if constexpr (CUTS_LJ) {
        move_down(row + kept.all, row + list.row_length - waiting, waiting);
        kept.all += waiting;
    }
    if constexpr (HALVES)
        append_halves(halves, for_half, row, kept);
    else
        measure_images<LANES, BATCH>(d, view, from + list.row_length - plain, plain,
                                     [&](int, ts_image image, half_distances2 to) { keep_near(image, least_of(to)); });
    kept.whole = HALVES ? kept.with_lj : kept.all;
    if (lane == 0 && listed >= 0)
        list.pruned_counts[cluster] = kept;
    if (!TS_IS_REPRODUCIBLE)
        return;
    store_bands(bands[warp], view, list.shell + start, list.shell_indexes + cluster);
    if (index == 0 && !list.is_halo)
        d.live->recent_displacement2 = 0;
}

void prune_pairs(ts_device *device, ts_stream stream, const ts_domain *domain, const pair_list &list)
{
    const ts_pair_potential &potential = domain->potential;
    const bool cuts_lj = TS_COULOMB_IS_LONGER(potential) && TS_IS_REGULAR(potential);
    const float lj_shortfall_nm = (float)(ts_list_cutoff(&potential) - sqrt((double)potential.lj_shape.cutoff2));
    const auto kernel =
        cuts_lj ? prune_kernel<true, WARP, false>
        : list.lanes == WARP
            ? (list.has_halves ? prune_kernel<false, WARP, MAY_HAVE_HALVES> : prune_kernel<false, WARP, false>)
        : list.has_halves ? prune_kernel<false, FEW_LANES, MAY_HAVE_HALVES>
                          : prune_kernel<false, FEW_LANES, false>;
    kernel<<<blocks_for(list.launched_rows, WARPS * WARP / list.lanes), dim3(WARP, WARPS), 0, device->stream[stream]>>>(
        *domain, list, lj_shortfall_nm);
}
