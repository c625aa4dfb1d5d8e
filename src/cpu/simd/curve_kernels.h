/* EAM and pair tables between a cluster and its list. Each lane fetches its own piece of a curve. The places of a whole
 * tile are found first, so that no fetch waits for a square root. */
#ifndef TS_CPU_SIMD_CURVE_KERNELS_H
#define TS_CPU_SIMD_CURVE_KERNELS_H

#include "src/cpu/simd/tiles.h"
#include "src/physics/cubics.h"

/* What the lanes have with the rows of one type. */
typedef struct {
    simd_real cutoff2, shortest2;
    simd_int pair, density_at[2]; /* first pieces */
    int32_t row_type;
    bool has_one_density;
} lane_curves;

/* Where a row's pairs lie on the radial grid. Lanes out of reach are at its start. */
typedef struct {
    simd_real r[3], inv_r, t;
    ts_word pair[LANES], density_at[2][LANES]; /* the pieces, in bytes */
    simd_mask interacts;
    bool has_one_density;
} row_places;

/* `pass` is a constant, here and below. */
PHYSICS void load_curves(ts_pair_pass pass, const ts_force_job *job, int32_t type, const image_batch *images,
                         lane_curves *curves)
{
    curves->row_type = type;
    curves->cutoff2 = pair_values(job, TS_CURVES_CUTOFF2, type, images);
    curves->pair = (simd_int)pair_values(job, TS_PAIR_CURVE, type, images);
    curves->shortest2 = pair_values(job, TS_SHORTEST2, type, images);
    for (int end = 0; end < 2; end++)
        curves->density_at[end] = (simd_int)pair_values(job, TS_DENSITY_CURVE + end, type, images);
    curves->has_one_density =
        pass == TS_TABLE_PAIRS || !mask_bits(has_any(curves->density_at[0] ^ curves->density_at[1], INT32_MAX));
}

PHYSICS void store_pieces(simd_int pieces, ts_word bytes[LANES])
{
    const simd_word offsets = (simd_word)pieces * (ts_word)sizeof(ts_piece);
    memcpy(bytes, &offsets, sizeof offsets);
}

PHYSICS void place_tile(ts_pair_pass pass, const ts_force_job *job, const cluster_atoms *cluster,
                        const image_batch *images, row_places places[TS_CLUSTER])
{
    const ts_curve_grid grid = job->domain->law.radial;
    lane_curves curves;
    load_curves(pass, job, cluster->types[cluster->rows.atom[0]], images, &curves);
    for (int row = 0; row < cluster->rows.n_atoms; row++) {
        row_places *p = &places[row];
        if (cluster->types[cluster->rows.atom[row]] != curves.row_type)
            load_curves(pass, job, cluster->types[cluster->rows.atom[row]], images, &curves);
        separations(cluster, row, images, p->r);
        const simd_real r2 = squared_length(p->r);
        p->interacts = lanes_in_reach(cluster, row, images, true, r2, curves.cutoff2);
        p->inv_r = inverse_roots(r2 + TINY_SQUARE);
        const simd_real along = where(p->interacts, (r2 * p->inv_r - grid.first) * grid.pieces_per_unit);
        const simd_int piece = __builtin_convertvector(along, simd_int);
        p->t = along - __builtin_convertvector(piece, simd_real);
        p->has_one_density = curves.has_one_density;
        if (pass != TS_DENSITIES)
            store_pieces(curves.pair + piece, p->pair);
        for (int end = 0; pass != TS_TABLE_PAIRS && end < 2 - curves.has_one_density; end++)
            store_pieces(curves.density_at[end] + piece, p->density_at[end]);
        if (pass == TS_TABLE_PAIRS && mask_bits(both(p->interacts, is_less(r2, curves.shortest2))))
            job->domain->live->outside_tables = 1;
    }
}

PHYSICS curve_point curves_at(const ts_force_job *job, const ts_word bytes[LANES], simd_real t)
{
    simd_real c[4];
    load_components(job->domain->templates.pieces, bytes, c);
    return cubic_at(c, t);
}

/* What the row's atom gets, and what the batch gets. */
PHYSICS void densities_at(const ts_force_job *job, const row_places *p, curve_point at[2])
{
    at[0] = curves_at(job, p->density_at[0], p->t);
    at[1] = p->has_one_density ? at[0] : curves_at(job, p->density_at[1], p->t);
}

PHYSICS void add_tile_densities(const ts_force_job *job, int n_rows, const row_places *places, const ts_word *offset,
                                cluster_sums *sums)
{
    lane_sums at_batch = {0};
    for (int row = 0; row < n_rows; row++) {
        curve_point at[2];
        densities_at(job, &places[row], at);
        sums->force[row][0] += SUMMANDS_IN(TS_DENSITY_GRAIN, where(places[row].interacts, at[0].value));
        at_batch += SUMMANDS_IN(TS_DENSITY_GRAIN, where(places[row].interacts, at[1].value));
    }
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        job->domain->density[offset[lane] / TS_SLOT_BYTES] += at_batch[lane];
}

PHYSICS void add_tile_forces(ts_pair_pass pass, bool tally, const ts_force_job *job, const ts_cluster_list *list,
                             const row_places *places, const ts_word *offset, cluster_sums *sums)
{
    const ts_real *slopes = job->domain->embedding_slope;
    lane_sums on_batch[4] = {{0}};
    simd_real batch_slope = {0};
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        batch_slope[lane] = pass == TS_EAM_PAIRS ? slopes[offset[lane] / TS_SLOT_BYTES] : 0;
    for (int row = 0; row < list->rows.n_atoms; row++) {
        const row_places *p = &places[row];
        simd_real embedding = {0};
        if (pass == TS_EAM_PAIRS) {
            curve_point at[2];
            densities_at(job, p, at);
            embedding = slopes[list->first_slot + list->rows.atom[row]] * at[0].slope + batch_slope * at[1].slope;
        }
        const pair_term term =
            tabulated_term(curves_at(job, p->pair, p->t), embedding, p->inv_r, job->domain->law.radial.pieces_per_unit);
        const simd_real force_over_r = where(p->interacts, term.force_over_r);
        if (tally) {
            sums->energy += summands(where(p->interacts, term.energy));
            add_virial(p->r, force_over_r, sums->virial);
        } else {
            add_row_forces(p->r, force_over_r, sums->force[row], on_batch);
        }
    }
    if (!tally)
        add_each_lane(on_batch, offset, job->domain->force);
}

/* A pass of densities keeps each row's in place of its force along x. */
PHYSICS void meet_curve_list(ts_pair_pass pass, bool tally, const ts_force_job *job, const ts_list_chunk *chunk,
                             const ts_cluster_list *list)
{
    const ts_entries entries = entries_from(&chunk->pruned, list->pruned.first);
    cluster_atoms cluster;
    cluster_sums sums;
    load_cluster(job->domain, list, &cluster);
    clear_sums(tally, &sums);
    for (int32_t e = 0; e < list->pruned.end; e += LANES) {
        image_batch images;
        row_places places[TS_CLUSTER];
        load_images(job, &cluster, entries, e, &images);
        drop_padding(&images, list->pruned.end - e);
        place_tile(pass, job, &cluster, &images, places);
        if (pass == TS_DENSITIES)
            add_tile_densities(job, list->rows.n_atoms, places, entries.offset + e, &sums);
        else
            add_tile_forces(pass, tally, job, list, places, entries.offset + e, &sums);
    }
    if (pass != TS_DENSITIES)
        store_sums(tally, pass == TS_EAM_PAIRS ? TS_E_EAM : TS_E_TABLE, job, list, &sums);
    for (int row = 0; pass == TS_DENSITIES && row < list->rows.n_atoms; row++)
        job->domain->density[list->first_slot + list->rows.atom[row]] += sum_of_lanes(sums.force[row][0]);
}

static void add_curve_pairs(ts_pair_pass pass, const ts_force_job *restrict job, const ts_list_chunk *chunk,
                            const ts_cluster_list *list)
{
    if (pass == TS_DENSITIES)
        meet_curve_list(TS_DENSITIES, false, job, chunk, list);
    else if (pass == TS_EAM_PAIRS)
        meet_curve_list(TS_EAM_PAIRS, false, job, chunk, list);
    else
        meet_curve_list(TS_TABLE_PAIRS, false, job, chunk, list);
}

static void tally_curve_pairs(ts_pair_pass pass, const ts_force_job *restrict job, const ts_list_chunk *chunk,
                              const ts_cluster_list *list)
{
    if (pass == TS_EAM_PAIRS)
        meet_curve_list(TS_EAM_PAIRS, true, job, chunk, list);
    else
        meet_curve_list(TS_TABLE_PAIRS, true, job, chunk, list);
}

#endif
