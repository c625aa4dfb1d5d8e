/* The pair kernel for a regular potential, and the choice of kernel for a pass. */
#include "gpu/cluster.cuh"

/* The padding avoids bank conflicts between the rows of the Lennard-Jones table. */
enum { LJ_ROW = TS_CLUSTER + 2, MOST_TABLE_BYTES = 16 * 1024 };

typedef enum { PLAIN, WITH_LJ, MASKED } row_part;

/* A kernel's FORM is a ts_lj_form, where TS_LJ_SHIFT stands for every form without a switch, or ANY_FORM. */
enum { ANY_FORM = -1 };

/* A lane's state along a row. Images are loaded two iterations ahead, and their coordinates one. */
typedef struct {
    const ts_image *next;
    ts_image image, next_image;
    ts_xyzq xyzq;
    int32_t lj_type;
    int done, done32; /* done32 stops at the first pair whose force does not fit 32 bits */
    force32 force[TS_CLUSTER];
    ts_accumulator sum[TS_FORCE_SUMS];
} row_walk;

typedef struct {
    ts_real force_over_r, coulomb, dispersion;
    bool counts;
    int32_t force32_excess;
} interaction;

/* TERMS is 0 without electrostatics. CUTS_LJ ends Lennard-Jones at its own cutoff, inside Coulomb's. */
template <int TERMS, int FORM, bool CUTS_LJ, row_part PART>
PHYSICS interaction interact(const ts_domain &d, vec3 r, ts_real qq, ts_lj_coefficients lj, bool skipped)
{
    const ts_pair_potential &potential = d.potential;
    const ts_real r2 = squared_nm(r), inv_r = inverse_root(r2);
    const bool counts = r2 < potential.cutoff2 && !skipped;
    pair_term dispersion =
        shaped_lennard_jones(FORM == ANY_FORM ? potential.lj_form : FORM, &potential.lj_shape, r2, inv_r,
                             TERMS || FORM != TS_LJ_SHIFT ? inv_r * inv_r : 1 / r2, lj.six_c6, lj.twelve_c12);
    if (CUTS_LJ && r2 >= potential.lj_shape.cutoff2)
        dispersion = {0, 0};
    pair_term coulomb = {0, 0};
    if constexpr (TERMS > 0)
        coulomb = screened_coulomb(&potential, TERMS, r2, inv_r, qq);
    const ts_real force_over_r = PART == PLAIN ? coulomb.force_over_r
                                 : TERMS       ? coulomb.force_over_r + dispersion.force_over_r
                                               : dispersion.force_over_r;
    const ts_real counted = counts ? force_over_r : 0;
    return {counted, coulomb.energy, PART == PLAIN ? 0 : dispersion.energy, counts, force32_excess(d, counted, inv_r)};
}

PHYSICS void tally_interaction(const interaction &pair, vec3 r, row_walk &w)
{
    tally_item(w.sum, [&](ts_accumulator *sum) {
        sum[TS_E_COULOMB] += pair.coulomb;
        sum[TS_E_LJ] += pair.dispersion;
        ADD_OUTER_PRODUCT(sum + TS_SUM_VIRIAL, r, times(pair.force_over_r, r));
    });
}

template <int TERMS, int FORM, bool CUTS_LJ, bool TALLY, row_part PART>
PHYSICS void walk_part(const ts_domain &d, const cluster_tables &tables, const ts_lj_coefficients *lj_table,
                       const uint8_t *masks, const row_counts &counts, row_walk &w)
{
    const int end = PART == MASKED ? counts.masked : PART == WITH_LJ ? counts.with_lj : counts.all;
#pragma unroll 1
    for (; w.done < end; w.done += WARP) {
        const cluster_place image = image_place(tables.shifts, w.image, w.xyzq);
        const ts_real charge = w.xyzq.charge;
        const ts_lj_coefficients *lj = lj_table + w.lj_type * LJ_ROW;
        const int32_t slot = image_slot(w.image);
        const unsigned mask = PART == MASKED && w.done + (int)threadIdx.x < end ? masks[w.done + threadIdx.x] : 0;
        if (w.done + WARP < counts.all) {
            w.image = w.next_image;
            w.xyzq = load_xyzq(d, image_slot(w.image));
            if (PART != PLAIN)
                w.lj_type = __ldg(d.lj_type + image_slot(w.image));
            w.next_image = __ldcs(w.next + w.done);
        }
        force32 total = NO_FORCE32;
        int32_t excess_signs = -1;
#pragma unroll
        for (int a = 0; a < TS_CLUSTER; a++) {
            const cluster_atom atom = reload(&tables.atom[a]);
            const vec3 r = separation(atom.place, image);
            const interaction pair = interact<TERMS, FORM, CUTS_LJ, PART>(
                d, r, atom.charge * charge, PART == PLAIN ? ts_lj_coefficients{0, 0} : lj[a], mask >> a & 1);
            add_pair32(d, pair.force_over_r, r, w.force[a], total);
            excess_signs &= pair.force32_excess;
            if (TALLY && pair.counts)
                tally_interaction(pair, in_nm(r), w);
        }
        const bool all_fit32 = !SUMS_INTEGERS || (excess_signs < 0 && w.done32 == w.done);
        w.done32 += all_fit32 ? WARP : 0;
        add_forces32<WARP>(d, slot, all_fit32 ? unbiased(d, total, TS_CLUSTER) : NO_FORCE32);
    }
}

#if SUMS_INTEGERS
/* A force that does not fit 32 bits corrupts a lane's sums, so the lane redoes its part of the row, pair by pair. The
 * images before `done32` have their forces already. */
template <int TERMS, int FORM, bool CUTS_LJ>
PHYSICS void walk_again(const ts_domain &d, const cluster_tables &tables, const ts_lj_coefficients *lj_table,
                        const pair_list &list, int cluster, int done32)
{
    const row_counts counts = list.pruned_counts[cluster];
#pragma unroll 1
    for (int i = threadIdx.x; i < counts.all; i += WARP) {
        const ts_image image = list.pruned[(size_t)cluster * list.row_length + i];
        const ts_xyzq xyzq = load_xyzq(d, image_slot(image));
        const ts_lj_coefficients *lj = lj_table + d.lj_type[image_slot(image)] * LJ_ROW;
        const unsigned mask = i < counts.masked ? list.masks[(size_t)cluster * list.mask_row_length + i] : 0;
#pragma unroll 1
        for (int a = 0; a < TS_CLUSTER; a++) {
            const vec3 r = separation(tables.atom[a].place, image_place(tables.shifts, image, xyzq));
            const interaction pair =
                interact<TERMS, FORM, CUTS_LJ, MASKED>(d, r, tables.atom[a].charge * xyzq.charge, lj[a], mask >> a & 1);
            if (pair.force32_excess >= 0) {
                add_pair64(d, pair.force_over_r, r, cluster * TS_CLUSTER + a, image_slot(image));
                continue;
            }
            force32 on_atom = NO_FORCE32, on_image = NO_FORCE32;
            add_pair32(d, pair.force_over_r, r, on_atom, on_image);
            add_force32(d, cluster * TS_CLUSTER + a, unbiased(d, on_atom, -1));
            if (i >= done32)
                add_force32(d, image_slot(image), unbiased(d, on_image, 1));
        }
    }
}
#endif

template <int TERMS, int FORM, bool TALLY, bool CUTS_LJ = false>
static __global__ void __launch_bounds__(WARP, TALLY ? RESIDENT_BLOCKS / 2 : RESIDENT_BLOCKS)
    pair_kernel(const __grid_constant__ ts_domain d, const pair_list list)
{
    __shared__ cluster_tables tables;
    extern __shared__ ALIGNED_16 ts_lj_coefficients lj_table[]; /* by the image's type, then by atom */
    const int cluster = row_at(list, blockIdx.x);
    if (cluster < 0)
        return;
    const ts_image *row = list.pruned + (size_t)cluster * list.row_length + threadIdx.x;
    const uint8_t *masks = list.masks + (size_t)cluster * list.mask_row_length;
    const row_counts counts = complete_row(d, list, cluster);
    row_walk w = {row + 2 * WARP, __ldcs(row), __ldcs(row + WARP)};
    if (counts.all == 0)
        return;
    w.xyzq = load_xyzq(d, image_slot(w.image));
    w.lj_type = __ldg(d.lj_type + image_slot(w.image));
    const int types = d.templates.n_lj_types;
    const ts_lj_coefficients *own_row = d.templates.lj + load_cluster(d, cluster * TS_CLUSTER, tables) * types;
#pragma unroll 1
    for (int other = threadIdx.x / TS_CLUSTER; other < types; other += LANES_AN_ATOM)
        lj_table[other * LJ_ROW + threadIdx.x % TS_CLUSTER] = load_read_only(own_row + other);
    __syncwarp();

    walk_part<TERMS, FORM, CUTS_LJ, TALLY, MASKED>(d, tables, lj_table, masks, counts, w);
    walk_part<TERMS, FORM, CUTS_LJ, TALLY, WITH_LJ>(d, tables, lj_table, masks, counts, w);
    if constexpr (TERMS > 0)
        walk_part<TERMS, FORM, CUTS_LJ, TALLY, PLAIN>(d, tables, lj_table, masks, counts, w);
    const bool overflowed32 = SUMS_INTEGERS && w.done32 < w.done;
#pragma unroll
    for (int a = 0; a < TS_CLUSTER; a++)
        w.force[a] = overflowed32 ? NO_FORCE32 : unbiased(d, w.force[a], -w.done / WARP);
    add_cluster_forces(d, cluster, w.force);
    if constexpr (TALLY) {
        double sum[TS_FORCE_SUMS - TS_E_LJ];
#pragma unroll
        for (int k = TS_E_LJ; k < TS_FORCE_SUMS; k++)
            sum[k - TS_E_LJ] = w.sum[k];
        add_block_sums<TS_FORCE_SUMS - TS_E_LJ, WARP>(sum, &d.live->sum[TS_E_LJ]);
    }
#if SUMS_INTEGERS
    if (overflowed32)
        walk_again<TERMS, FORM, CUTS_LJ>(d, tables, lj_table, list, cluster, w.done32);
#endif
}

/* Rarer cases share an instance, which keeps the build short. */
template <int TERMS> static auto pick_kernel(int form, bool tally)
{
#ifndef TS_DOUBLE
    if (!TS_IS_SWITCHED(form))
        return tally ? pair_kernel<TERMS, TS_LJ_SHIFT, true> : pair_kernel<TERMS, TS_LJ_SHIFT, false>;
    if constexpr (TERMS > 0) {
        if (!tally && form == TS_LJ_FORCE_SWITCH)
            return pair_kernel<TERMS, TS_LJ_FORCE_SWITCH, false>;
        if (!tally && form == TS_LJ_CHARMM_FORCE_SWITCH)
            return pair_kernel<TERMS, TS_LJ_CHARMM_FORCE_SWITCH, false>;
        if (!tally && form == TS_LJ_CHARMM_SWITCH)
            return pair_kernel<TERMS, TS_LJ_CHARMM_SWITCH, false>;
    }
#endif
    return tally ? pair_kernel<TERMS, ANY_FORM, true> : pair_kernel<TERMS, ANY_FORM, false>;
}

/* Only the forces of the usual potentials have instances of their own. A shorter polynomial ends in zeros, so the
 * longest serves the rest. */
static auto pick_longer_coulomb_kernel([[maybe_unused]] int terms, [[maybe_unused]] int form, bool tally)
{
    if (tally)
        return pair_kernel<TS_EWALD_LONG, ANY_FORM, true, true>;
#ifndef TS_DOUBLE
    if (terms <= TS_EWALD_SHORT && !TS_IS_SWITCHED(form))
        return pair_kernel<TS_EWALD_SHORT, TS_LJ_SHIFT, false, true>;
    if (terms <= TS_EWALD_MEDIUM && !TS_IS_SWITCHED(form))
        return pair_kernel<TS_EWALD_MEDIUM, TS_LJ_SHIFT, false, true>;
    if (terms <= TS_EWALD_SHORT && form == TS_LJ_FORCE_SWITCH)
        return pair_kernel<TS_EWALD_SHORT, TS_LJ_FORCE_SWITCH, false, true>;
    if (terms <= TS_EWALD_SHORT && form == TS_LJ_CHARMM_FORCE_SWITCH)
        return pair_kernel<TS_EWALD_SHORT, TS_LJ_CHARMM_FORCE_SWITCH, false, true>;
#endif
    return pair_kernel<TS_EWALD_LONG, ANY_FORM, false, true>;
}

/* Double precision always takes the longest Ewald polynomial. */
static auto pick_kernel(const ts_pair_potential &potential, bool tally)
{
    if (TS_COULOMB_IS_LONGER(potential))
        return pick_longer_coulomb_kernel(potential.ewald_terms, potential.lj_form, tally);
    if (potential.ewald_terms == 0)
        return pick_kernel<0>(potential.lj_form, tally);
#ifndef TS_DOUBLE
    if (potential.ewald_terms <= TS_EWALD_SHORT)
        return pick_kernel<TS_EWALD_SHORT>(potential.lj_form, tally);
    if (potential.ewald_terms <= TS_EWALD_MEDIUM)
        return pick_kernel<TS_EWALD_MEDIUM>(potential.lj_form, tally);
#endif
    return pick_kernel<TS_EWALD_LONG>(potential.lj_form, tally);
}

void pass_over_pairs(ts_device *device, ts_stream stream, const ts_domain *d, ts_region region, ts_pair_pass pass,
                     bool prune, bool tally)
{
    const size_t table_bytes = d->templates.n_lj_types * LJ_ROW * sizeof(ts_lj_coefficients);
    pair_list list = list_of(device, d, region);
    if (list_rows(d) == 0 || list.launched_rows == 0 || device->error.status != TS_OK)
        return;
    if (prune)
        prune_pairs(device, stream, d, list);
    /* EAM's force pass uses the rows as its density pass left them. */
    list.admits = !prune && pass != TS_EAM_PAIRS;
    if (pass == TS_ANALYTIC_PAIRS && TS_IS_REGULAR(d->potential) && table_bytes <= MOST_TABLE_BYTES)
        pick_kernel(d->potential, tally)<<<list.launched_rows, WARP, table_bytes, device->stream[stream]>>>(*d, list);
    else
        pass_over_general_pairs(device, stream, d, list, pass, tally);
}
