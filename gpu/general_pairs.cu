/* The passes over the pair lists that go through general_pairs.h: EAM, tables of either kind, per-pair cutoffs, and
 * per-atom values. */
#include "gpu/cluster.cuh"

template <ts_pair_pass PASS> PHYSICS pair_atom load_image_atom(const ts_domain &d, ts_image image, const ts_xyzq &xyzq)
{
    return load_pair_atom(PASS, &d, image_slot(image), xyzq.charge);
}

/* What a lane sums for the cluster's atoms. A pass uses only its own part. */
typedef struct {
    force32 force[TS_CLUSTER];
    ts_accumulator density[TS_CLUSTER];
    double sum[TS_FORCE_SUMS];
} cluster_sums;

/* A PURE instance is for a metal of one type. Its curves stay in registers, which saves a third of the instructions. */
template <bool PURE> PHYSICS ts_pair_curves sole_curves(const ts_domain &d)
{
    const pair_atom atom = {0, 0, TS_SOLE_TYPE};
    ts_pair_curves curves = PURE ? curves_of(&d, atom, atom) : ts_pair_curves{};
    curves.density_at[1] = curves.density_at[0];
    return curves;
}

template <ts_pair_pass PASS, bool TALLY, bool PURE>
PHYSICS void meet_cluster(const ts_domain &d, const ts_pair_curves &curves, const cluster_tables &tables,
                          int32_t first_slot, const pair_atom *own, int32_t slot, cluster_place place, pair_atom other,
                          unsigned mask, cluster_sums &sums)
{
    force32 force = {0, 0, 0};
    ts_accumulator density = 0;
#pragma unroll
    for (int a = 0; a < TS_CLUSTER; a++) {
        const cluster_atom atom = reload(&tables.atom[a]);
        const vec3 r = separation(atom.place, place);
        const ts_real r2 = squared_nm(r);
        if (mask >> a & 1 || r2 >= pass_reach2(PASS, &d))
            continue;
        const auto meet = [&] {
            return PURE ? pair_on_curves(PASS, &d, curves, {0, atom.embedding_slope, TS_SOLE_TYPE}, other, r2)
                        : meet_pair(PASS, &d, own[a], other, r2);
        };
        if constexpr (PASS == TS_PAIRS_BY_ATOM) {
            pair_by_atom(&d, first_slot + a, slot, in_nm(r));
        } else if constexpr (PASS == TS_DENSITIES) {
            const pair_result result = meet();
            sums.density[a] += QUANTISED(TS_DENSITY_QUANTUM, result.density[0]);
            density += QUANTISED(TS_DENSITY_QUANTUM, result.density[1]);
        } else {
            const pair_result result = meet();
            if (force32_excess(d, result.force_over_r, inverse_root(r2 + TINY_SQUARE)) < 0) {
                add_pair32(d, result.force_over_r, r, sums.force[a], force);
                sums.force[a] = unbiased(d, sums.force[a], -1);
                force = unbiased(d, force, 1);
            } else {
                add_pair64(d, result.force_over_r, r, first_slot + a, slot);
            }
            if (TALLY)
                tally_item(sums.sum, [&](double *sum) { tally_pair(PASS, result, in_nm(r), sum); });
        }
    }
    if (density != 0)
        atomicAdd(&d.density[slot], density);
    if constexpr (PASS != TS_DENSITIES && PASS != TS_PAIRS_BY_ATOM)
        add_forces32<WARP>(d, slot, force);
}

template <ts_pair_pass PASS, bool TALLY, bool PURE = false>
static __global__ void __launch_bounds__(WARP, TALLY || PASS == TS_PAIRS_BY_ATOM ? 8 : RESIDENT_BLOCKS)
    general_kernel(const __grid_constant__ ts_domain d, const pair_list list)
{
    __shared__ cluster_tables tables;
    __shared__ pair_atom own[TS_CLUSTER];
    const int lane = threadIdx.x, cluster = row_at(list, blockIdx.x);
    if (cluster < 0)
        return;
    const int32_t first_slot = cluster * TS_CLUSTER;
    const ts_image *row = list.pruned + (size_t)cluster * list.row_length + lane;
    const uint8_t *masks = list.masks + (size_t)cluster * list.mask_row_length + lane;
    const row_counts counts = complete_row(d, list, cluster);
    ts_image image = __ldcs(row), next_image = __ldcs(row + WARP);
    if (counts.all == 0)
        return;
    ts_xyzq xyzq = load_xyzq(d, image_slot(image));
    pair_atom other = load_image_atom<PASS>(d, image, xyzq);
    load_cluster(d, first_slot, tables);
    if (PURE && PASS == TS_EAM_PAIRS && lane < TS_CLUSTER)
        tables.atom[lane].embedding_slope = d.embedding_slope[first_slot + lane];
    if (!PURE && lane < TS_CLUSTER)
        own[lane] = load_pair_atom(PASS, &d, first_slot + lane, tables.atom[lane].charge);
    __syncwarp();

    const ts_pair_curves curves = sole_curves<PURE>(d);
    cluster_sums sums = {};
#pragma unroll 1
    for (int done = 0; done < counts.all; done += WARP) {
        const int32_t slot = image_slot(image);
        const cluster_place place = image_place(tables.shifts, image, xyzq);
        const pair_atom atom = other;
        const unsigned mask = done + lane < counts.masked ? masks[done] : 0;
        if (done + WARP < counts.all) {
            image = next_image;
            xyzq = load_xyzq(d, image_slot(image));
            other = load_image_atom<PASS>(d, image, xyzq);
            next_image = __ldcs(row + done + 2 * WARP);
        }
        meet_cluster<PASS, TALLY, PURE>(d, curves, tables, first_slot, own, slot, place, atom, mask, sums);
    }

    if constexpr (PASS == TS_DENSITIES) {
        const ts_accumulator density = sum_by_atom([&](int a) { return sums.density[a]; });
        if (lane % LANES_AN_ATOM == 0)
            atomicAdd(&d.density[first_slot + lane / LANES_AN_ATOM], density);
    } else if constexpr (PASS != TS_PAIRS_BY_ATOM) {
        add_cluster_forces(d, cluster, sums.force);
    }
    if constexpr (TALLY)
        add_block_sums<TS_FORCE_SUMS, WARP>(sums.sum, d.live->sum);
}

template <ts_pair_pass PASS> static auto pick_kernel(const ts_domain *d, bool tally)
{
    constexpr bool is_eam = PASS == TS_DENSITIES || PASS == TS_EAM_PAIRS;
    constexpr bool can_tally = PASS != TS_DENSITIES && PASS != TS_PAIRS_BY_ATOM;
    if (can_tally && tally)
        return general_kernel<PASS, can_tally>;
    return TS_IS_PURE(d->templates) ? general_kernel<PASS, false, is_eam> : general_kernel<PASS, false>;
}

void pass_over_general_pairs(ts_device *device, ts_stream stream, const ts_domain *d, const pair_list &list,
                             ts_pair_pass pass, bool tally)
{
    const auto kernel = pass == TS_ANALYTIC_PAIRS ? pick_kernel<TS_ANALYTIC_PAIRS>(d, tally)
                        : pass == TS_EAM_PAIRS    ? pick_kernel<TS_EAM_PAIRS>(d, tally)
                        : pass == TS_TABLE_PAIRS  ? pick_kernel<TS_TABLE_PAIRS>(d, tally)
                        : pass == TS_DENSITIES    ? pick_kernel<TS_DENSITIES>(d, tally)
                                                  : pick_kernel<TS_PAIRS_BY_ATOM>(d, tally);
    kernel<<<list.launched_rows, WARP, 0, device->stream[stream]>>>(*d, list);
}
