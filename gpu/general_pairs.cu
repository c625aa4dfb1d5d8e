/* The passes over the pair lists that go through general_pairs.h: EAM, tables of either kind, and per-atom values. */
#include "gpu/cluster.cuh"

#include <cuda/std/type_traits>

/* Of a block. A warp of several rows has neighbours enough, and with shells the rows differ too much. */
template <int LANES> constexpr int WARPS = LANES == WARP && !TS_IS_REPRODUCIBLE ? NEIGHBOURING_WARPS : 1;

template <ts_pair_pass PASS> PHYSICS pair_atom load_image_atom(const ts_domain &d, ts_image image, const ts_xyzq &xyzq)
{
    return load_pair_atom(PASS, &d, image_slot(image), xyzq.charge);
}

/* What a lane sums for the cluster's atoms. A pass uses only its own part. */
typedef struct {
    force32 force[TS_CLUSTER];
    ts_accumulator density[TS_CLUSTER];
    ts_accumulator sum[TS_FORCE_SUMS];
} cluster_sums;

/* The padding keeps a warp's clusters on different banks of shared memory. */
typedef struct {
    cluster_atom atom[TS_CLUSTER];
    pair_atom own[TS_CLUSTER], padding;
} cluster_tables;

/* A PURE instance is for a metal of one type. Its curves stay in registers, which saves a third of the instructions. */
template <bool PURE> PHYSICS ts_pair_curves sole_curves(const ts_domain &d)
{
    const pair_atom atom = {0, 0, TS_SOLE_TYPE};
    ts_pair_curves curves = PURE ? curves_of(&d, atom, atom) : ts_pair_curves{};
    curves.density_at[1] = curves.density_at[0];
    return curves;
}

/* With all of its ATOMS, or with those of the lane's half, whose sums then come first. */
template <ts_pair_pass PASS, bool TALLY, bool PURE, int ATOMS>
PHYSICS void meet_cluster(const ts_domain &d, const ts_pair_curves &curves, const cluster_tables &tables,
                          int32_t first_slot, int32_t slot, cluster_place place, pair_atom other, unsigned mask,
                          cluster_sums &sums)
{
    force32 force = {0, 0, 0};
    ts_accumulator density = 0;
#pragma unroll
    for (int k = 0; k < ATOMS; k++) {
        const int a = k + (ATOMS == TS_CLUSTER ? 0 : half_of_lane() * HALF_CLUSTER);
        const cluster_atom atom = tables.atom[a];
        const vec3 r = separation(atom.place, place);
        const ts_real r2 = squared_nm(r);
        if (mask & 1U << a || r2 >= pass_reach2(PASS, &d))
            continue;
        const auto meet = [&] {
            return PURE ? pair_on_curves(PASS, &d, curves, {0, atom.embedding_slope, TS_SOLE_TYPE}, other, r2)
                        : meet_pair(PASS, &d, tables.own[a], other, r2);
        };
        if constexpr (PASS == TS_PAIRS_BY_ATOM) {
            pair_by_atom(&d, first_slot + a, slot, in_nm(r));
        } else if constexpr (PASS == TS_DENSITIES) {
            const pair_result result = meet();
            sums.density[k] += QUANTISED(TS_DENSITY_QUANTUM, result.density[0]);
            density += QUANTISED(TS_DENSITY_QUANTUM, result.density[1]);
        } else {
            const pair_result result = meet();
            if (force32_excess(d, result.force_over_r, inverse_root(r2 + TINY_SQUARE)) < 0) {
                add_pair32(d, result.force_over_r, r, sums.force[k], force);
                sums.force[k] = unbiased(d, sums.force[k], -1);
                force = unbiased(d, force, 1);
            } else {
                add_pair64(d, result.force_over_r, r, first_slot + a, slot);
            }
            if (TALLY)
                tally_item(sums.sum, [&](ts_accumulator *sum) {
                    sum[energy_term_of(PASS)] += result.energy;
                    if (PASS == TS_ANALYTIC_PAIRS)
                        sum[TS_E_COULOMB] += result.coulomb;
                    tally_pair_virial(sum, in_nm(r), result.force_over_r);
                });
        }
    }
    if (TALLY)
        tally_image_virial(sums.sum, place, force);
    if (density != 0)
        atomicAdd(&d.density[slot], density);
    if constexpr (PASS != TS_DENSITIES && PASS != TS_PAIRS_BY_ATOM)
        add_forces32<WARP * WARPS<WARP>>(d, slot, force);
}

template <ts_pair_pass PASS, bool TALLY, bool PURE, int LANES>
static __global__ void __launch_bounds__(WARPS<LANES> *WARP,
                                         (PASS == TS_PAIRS_BY_ATOM                 ? 8
                                          : TALLY && (!PURE || TS_IS_REPRODUCIBLE) ? TALLYING_WARPS
                                                                                   : RESIDENT_WARPS) /
                                             WARPS<LANES>)
    general_kernel(const __grid_constant__ ts_domain d, const pair_list list)
{
    __shared__ cluster_tables clusters[WARPS<LANES> * WARP / LANES];
    cluster_tables &tables = clusters[row_in_block<LANES, WARPS<LANES>>()];
    for_each_row<LANES, WARPS<LANES>, TALLY, 0>(d, list, [&](const row_view &row, row_cursor at, auto tally) {
        const int32_t first_slot = row.cluster * TS_CLUSTER;
        pair_atom other = load_image_atom<PASS>(d, at.image, at.xyzq);
        const int a = threadIdx.x % TS_CLUSTER;
        cluster_atom own = own_atom(row, row.own_type != TS_FILLER);
        if (!PURE)
            tables.own[a] = load_pair_atom(PASS, &d, first_slot + a, own.charge);
        if (PURE && PASS == TS_EAM_PAIRS)
            own.embedding_slope = d.embedding_slope[first_slot + a];
        tables.atom[a] = own;
        __syncwarp();

        const ts_pair_curves curves = sole_curves<PURE>(d);
        cluster_sums sums = {};
        int done = 0;
        const auto walk = [&](auto atoms, int end) {
#pragma unroll 1
            for (; done < end; done += LANES) {
                const int32_t slot = image_slot(at.image);
                const pair_atom atom = other;
                const unsigned mask =
                    atoms == TS_CLUSTER && done < row.longest.masked ? mask_at(list, row, at.index) : 0;
                const cluster_place place = take_image<LANES>(d, row, at);
                other = load_image_atom<PASS>(d, at.image, at.xyzq);
                fence_loads();
                meet_cluster<PASS, TALLY, PURE, atoms>(d, curves, tables, first_slot, slot, place, atom, mask, sums);
            }
        };
        walk(cuda::std::integral_constant<int, TS_CLUSTER>(), row.longest.whole);
#pragma unroll
        for (int k = 0; k < HALF_CLUSTER; k++) {
            if (PASS == TS_DENSITIES)
                sums.density[k] = folded(sums.density[k], sums.density[k + HALF_CLUSTER]);
            else
                sums.force[k] = folded(sums.force[k], sums.force[k + HALF_CLUSTER]);
        }
        if constexpr (MAY_HAVE_HALVES)
            walk(cuda::std::integral_constant<int, HALF_CLUSTER>(), row.longest.all);

        const int atom = atom_of_lane<LANES>();
        if constexpr (PASS == TS_DENSITIES) {
            const ts_accumulator density = sum_by_atom<LANES>([&](int k) { return sums.density[k]; });
            if (rank_of_lane<LANES>() == 0 && density != 0)
                atomicAdd(&d.density[first_slot + atom], density);
        } else if constexpr (PASS != TS_PAIRS_BY_ATOM) {
            const force32 force = add_cluster_forces<LANES>(d, first_slot + atom, sums.force);
            if (TALLY && rank_of_lane<LANES>() == 0)
                tally_atom_virial(sums.sum, tables.atom[atom].place, force);
        }
        tally(sums.sum);
    });
}

template <ts_pair_pass PASS, bool TALLY, bool PURE> static row_kernel any_rows(const pair_list &list)
{
    return list.lanes == WARP ? row_kernel{general_kernel<PASS, TALLY, PURE, WARP>, WARP, WARPS<WARP>}
                              : row_kernel{general_kernel<PASS, TALLY, PURE, FEW_LANES>, FEW_LANES, WARPS<FEW_LANES>};
}

template <ts_pair_pass PASS> static row_kernel pick_kernel(const ts_domain *d, const pair_list &list, bool tally)
{
    constexpr bool IS_EAM = PASS == TS_DENSITIES || PASS == TS_EAM_PAIRS, CAN_TALLY = PASS != TS_DENSITIES;
    if (TS_IS_PURE(d->templates))
        return tally ? any_rows<PASS, CAN_TALLY, IS_EAM>(list) : any_rows<PASS, false, IS_EAM>(list);
    return tally ? any_rows<PASS, CAN_TALLY, false>(list) : any_rows<PASS, false, false>(list);
}

row_kernel pick_general_kernel(const ts_domain *d, const pair_list &list, ts_pair_pass pass, bool tally)
{
    return pass == TS_ANALYTIC_PAIRS ? pick_kernel<TS_ANALYTIC_PAIRS>(d, list, tally)
           : pass == TS_EAM_PAIRS    ? pick_kernel<TS_EAM_PAIRS>(d, list, tally)
           : pass == TS_TABLE_PAIRS  ? pick_kernel<TS_TABLE_PAIRS>(d, list, tally)
           : pass == TS_DENSITIES    ? pick_kernel<TS_DENSITIES>(d, list, tally)
                                  : row_kernel{general_kernel<TS_PAIRS_BY_ATOM, false, false, WARP>, WARP, WARPS<WARP>};
}
