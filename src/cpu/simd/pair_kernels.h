/* Lennard-Jones and Coulomb forces between a cluster and its list. A pair's operations form one dependency chain, so
 * the loops start on the next row and the next batch early to hide its latency. */
#ifndef TS_CPU_SIMD_PAIR_KERNELS_H
#define TS_CPU_SIMD_PAIR_KERNELS_H

#include "src/cpu/simd/tiles.h"
#include "src/physics/pair_potentials.h"

/* A batch has NO_LJ or SOME_LJ. For its rows, SOME_LJ is replaced by the kind that the run's potential needs. */
typedef enum { NO_LJ, SOME_LJ, PLAIN_LJ, SWITCHED_LJ, LJ_WITH_OWN_CUTOFFS } lj_kind;

/* What an instance computes. Always a constant, so that the rest is compiled away. */
typedef struct {
    int ewald_terms; /* 0 without electrostatics */
    bool tally;      /* energies and the virial, in place of forces */
    bool cuts_lj;    /* at its own cutoff, inside Coulomb's */
    bool masked;
    lj_kind lj;
} pair_variant;

typedef struct {
    image_batch images;
    lane_sums force[4];
    int32_t row_type; /* the type that the coefficients below are for; rows of one type are adjacent */
    simd_real six_c6, twelve_c12, cutoff2, energy_offset;
} batch_state;

/* The compiler drops the inverse that a potential does not use. */
typedef struct {
    simd_real r[3], r2, inv_r, inv_r2;
} row_distances;

/* Only AVX-512 has the registers for two rows. */
enum { MEASURES_AHEAD = LANES == TS_MAX_LANES };

PHYSICS row_distances measure_row(const cluster_atoms *cluster, int row, const image_batch *images)
{
    row_distances apart;
    separations(cluster, row, images, apart.r);
    apart.r2 = squared_length(apart.r);
    apart.inv_r = inverse_roots(apart.r2);
    apart.inv_r2 = reciprocals(apart.r2);
    return apart;
}

PHYSICS void load_coefficients(pair_variant variant, const ts_force_job *job, int32_t type, batch_state *batch)
{
    if (type == batch->row_type)
        return;
    batch->row_type = type;
    batch->six_c6 = pair_values(job, TS_SIX_C6, type, &batch->images);
    batch->twelve_c12 = pair_values(job, TS_TWELVE_C12, type, &batch->images);
    if (variant.lj == LJ_WITH_OWN_CUTOFFS) {
        batch->cutoff2 = pair_values(job, TS_OWN_CUTOFF2, type, &batch->images);
        batch->energy_offset = pair_values(job, TS_ENERGY_OFFSET, type, &batch->images);
    }
}

PHYSICS pair_term dispersion(pair_variant variant, const ts_pair_potential *potential, const batch_state *batch,
                             const row_distances *apart)
{
    const bool needs_root = variant.ewald_terms || variant.lj == SWITCHED_LJ;
    const simd_real r2 = apart->r2, inv_r = apart->inv_r, inv_r2 = needs_root ? inv_r * inv_r : apart->inv_r2;
    if (variant.lj != LJ_WITH_OWN_CUTOFFS)
        return shaped_lennard_jones(variant.lj == SWITCHED_LJ ? potential->lj_form : TS_LJ_SHIFT, &potential->lj_shape,
                                    r2, inv_r, inv_r2, batch->six_c6, batch->twelve_c12);
    pair_term term = lennard_jones(inv_r2, batch->six_c6, batch->twelve_c12);
    term.energy += batch->energy_offset;
    return term;
}

/* Lanes that do not interact may overflow or divide by zero; only the results are masked. */
PHYSICS void meet_row(pair_variant variant, const ts_force_job *job, const cluster_atoms *cluster, int row,
                      row_distances apart, batch_state *batch, cluster_sums *sums)
{
    const ts_pair_potential *potential = &job->domain->potential;
    if (variant.lj != NO_LJ)
        load_coefficients(variant, job, cluster->types[cluster->rows.atom[row]], batch);
    const simd_real r2 = apart.r2, inv_r = apart.inv_r;
    const simd_real cutoff2 = variant.lj == LJ_WITH_OWN_CUTOFFS ? batch->cutoff2 : broadcast(potential->cutoff2);
    const simd_mask interacts = lanes_in_reach(cluster, row, &batch->images, variant.masked, r2, cutoff2);

    pair_term coulomb = {{0}, {0}}, lj = {{0}, {0}};
    if (variant.ewald_terms)
        coulomb = screened_coulomb(potential, variant.ewald_terms, r2, inv_r, batch->images.x[3] * cluster->x[row][3]);
    simd_real force_over_r = coulomb.force_over_r;
    if (variant.lj != NO_LJ) {
        lj = dispersion(variant, potential, batch, &apart);
        if (variant.cuts_lj) {
            const simd_mask has_lj = is_less(r2, broadcast(potential->lj_shape.cutoff2));
            lj = (pair_term){where(has_lj, lj.energy), where(has_lj, lj.force_over_r)};
        }
        force_over_r = variant.ewald_terms ? force_over_r + lj.force_over_r : lj.force_over_r;
    }
    force_over_r = where(interacts, force_over_r);

    if (variant.tally) {
        sums->coulomb += summands(where(interacts, coulomb.energy));
        sums->energy += summands(where(interacts, lj.energy));
        add_virial(apart.r, force_over_r, sums->virial);
    } else {
        add_row_forces(apart.r, force_over_r, sums->force[row], batch->force);
    }
}

PHYSICS void meet_rows(pair_variant variant, const ts_force_job *job, const cluster_atoms *cluster, int row, int end,
                       batch_state *batch, cluster_sums *sums)
{
    if (!MEASURES_AHEAD || variant.tally) {
        for (; row < end; row++)
            meet_row(variant, job, cluster, row, measure_row(cluster, row, &batch->images), batch, sums);
    } else if (row < end) {
        row_distances apart = measure_row(cluster, row, &batch->images);
        for (; row < end - 1; row++) {
            const row_distances next = measure_row(cluster, row + 1, &batch->images);
            meet_row(variant, job, cluster, row, apart, batch, sums);
            apart = next;
        }
        meet_row(variant, job, cluster, row, apart, batch, sums);
    }
}

PHYSICS void meet_lj_rows(pair_variant variant, lj_kind kind, const ts_force_job *job, const cluster_atoms *cluster,
                          batch_state *batch, cluster_sums *sums)
{
    variant.lj = kind;
    meet_rows(variant, job, cluster, 0, cluster->rows.n_with_lj, batch, sums);
}

/* Computes the batch that starts at entry `first`; entries from `end` on are padding. `images` holds this batch's on
 * entry, and the next batch's on return. */
PHYSICS void meet_batch(pair_variant variant, const ts_force_job *job, const cluster_atoms *cluster, ts_entries entries,
                        int32_t first, int32_t end, image_batch *images, cluster_sums *sums)
{
    const ts_pair_potential *potential = &job->domain->potential;
    const bool has_lj = variant.lj != NO_LJ;
    batch_state batch;
    batch.row_type = TS_FILLER;
    batch.six_c6 = batch.twelve_c12 = batch.cutoff2 = batch.energy_offset = broadcast(0);
    batch.force[0] = batch.force[1] = batch.force[2] = batch.force[3] = (lane_sums){0};
    batch.images = *images;
    drop_padding(&batch.images, end - first);
    if (has_lj && TS_IS_SWITCHED(potential->lj_form))
        meet_lj_rows(variant, SWITCHED_LJ, job, cluster, &batch, sums);
    else if (has_lj && !variant.ewald_terms && !potential->has_one_cutoff)
        meet_lj_rows(variant, LJ_WITH_OWN_CUTOFFS, job, cluster, &batch, sums);
    else if (has_lj)
        meet_lj_rows(variant, PLAIN_LJ, job, cluster, &batch, sums);
    variant.lj = NO_LJ;
    if (variant.ewald_terms)
        meet_rows(variant, job, cluster, has_lj ? cluster->rows.n_with_lj : 0, cluster->rows.n_atoms, &batch, sums);
    if (first + LANES < end)
        load_images(job, cluster, entries, first + LANES, images);
    if (!variant.tally)
        add_each_lane(batch.force, entries.offset + first, job->domain->force);
}

PHYSICS void meet_list(int ewald_terms, bool tally, bool cuts_lj, const ts_force_job *job, const ts_list_chunk *chunk,
                       const ts_cluster_list *list)
{
    const ts_entries entries = entries_from(&chunk->pruned, list->pruned.first);
    const int32_t lj_end = list->pruned.lj_end, end = list->pruned.end;
    /* Energies are seldom asked for, so one slower instance serves them. */
    const int32_t masked_end = tally ? end : list->n_masked;
    if (end == 0)
        return;
    cluster_atoms cluster;
    image_batch images;
    cluster_sums sums;
    load_cluster(job->domain, list, &cluster);
    load_images(job, &cluster, entries, 0, &images);
    clear_sums(tally, &sums);

    int32_t e = 0;
    for (; e < masked_end; e += LANES)
        meet_batch((pair_variant){ewald_terms, tally, cuts_lj, true, SOME_LJ}, job, &cluster, entries, e, end, &images,
                   &sums);
    for (; !tally && e < lj_end; e += LANES)
        meet_batch((pair_variant){ewald_terms, tally, cuts_lj, false, SOME_LJ}, job, &cluster, entries, e, end, &images,
                   &sums);
    for (; !tally && ewald_terms && e < end; e += LANES)
        meet_batch((pair_variant){ewald_terms, tally, cuts_lj, false, NO_LJ}, job, &cluster, entries, e, end, &images,
                   &sums);
    store_sums(tally, TS_E_LJ, job, list, &sums);
}

/* The tally's one instance serves a longer Coulomb cutoff too. */
PHYSICS void meet_list_under_potential(bool tally, const ts_force_job *job, const ts_list_chunk *chunk,
                                       const ts_cluster_list *list)
{
    const int terms = job->domain->potential.ewald_terms;
    if (terms == 0)
        meet_list(0, tally, false, job, chunk, list);
    else if (terms <= TS_EWALD_SHORT)
        meet_list(TS_EWALD_SHORT, tally, tally, job, chunk, list);
    else if (terms <= TS_EWALD_MEDIUM)
        meet_list(TS_EWALD_MEDIUM, tally, tally, job, chunk, list);
    else
        meet_list(TS_EWALD_LONG, tally, tally, job, chunk, list);
}

static void add_pair_forces(const ts_force_job *restrict job, const ts_list_chunk *chunk, const ts_cluster_list *list)
{
    meet_list_under_potential(false, job, chunk, list);
}

/* The medium polynomial shares the long one's instance, which keeps the build short. */
static void add_longer_coulomb_forces(const ts_force_job *restrict job, const ts_list_chunk *chunk,
                                      const ts_cluster_list *list)
{
    if (job->domain->potential.ewald_terms <= TS_EWALD_SHORT)
        meet_list(TS_EWALD_SHORT, false, true, job, chunk, list);
    else
        meet_list(TS_EWALD_LONG, false, true, job, chunk, list);
}

static void tally_pairs(const ts_force_job *restrict job, const ts_list_chunk *chunk, const ts_cluster_list *list)
{
    meet_list_under_potential(true, job, chunk, list);
}

#endif
