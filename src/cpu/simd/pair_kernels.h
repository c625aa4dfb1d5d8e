/* Lennard-Jones and Coulomb forces between a cluster and its list. A pair's operations form one dependency chain, so
 * the loops start on the next row and the next batch early to hide its latency. */
#ifndef TS_CPU_SIMD_PAIR_KERNELS_H
#define TS_CPU_SIMD_PAIR_KERNELS_H

#include "src/cpu/simd/lane_coefficients.h"
#include "src/cpu/simd/radial_look_ups.h"
#include "src/physics/pair_potentials.h"

/* A batch has NO_LJ or SOME_LJ. For its rows, SOME_LJ is replaced by the kind that the run's potential needs.
 * SWITCHED_LJ serves any switch, but GROMACS's force switch is common enough to have its own. */
typedef enum { NO_LJ, SOME_LJ, PLAIN_LJ, FORCE_SWITCHED_LJ, SWITCHED_LJ } lj_kind;

/* What an instance computes. Always a constant, so that the rest is compiled away. */
typedef struct {
    int ewald_terms;  /* 0 without electrostatics */
    bool tally;       /* energies and the virial, in place of forces */
    bool cuts_lj;     /* at a cutoff that is not Coulomb's */
    bool own_cutoffs; /* for each pair of types */
    bool interpolates;
    bool has_c4;
    bool is_joint; /* the tally has the forces too */
    bool masked;
    lj_kind lj;
} pair_variant;

PHYSICS bool gives_forces(pair_variant variant)
{
    return !variant.tally || variant.is_joint;
}

/* Where the forces are summed anyway, the virial is that of their sums, which spares each pair its own. That rounds in
 * a way that depends on the cluster. */
PHYSICS bool takes_virial_from_sums(pair_variant variant)
{
    return variant.is_joint && !TS_IS_REPRODUCIBLE;
}

typedef struct {
    image_batch images;
    lane_sums force[4];
    lane_tally tally; /* the cluster's, which stays in registers here */
    int32_t row_type; /* the type that the coefficients are for; rows of one type are adjacent */
    lane_coefficients lj;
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

PHYSICS pair_term dispersion(pair_variant variant, const ts_domain *domain, const lane_coefficients *lj,
                             const lane_shape *shape, const row_distances *apart, const radial_places *places)
{
    if (variant.interpolates) {
        const pair_term pull = interpolate_lanes(domain->templates.radial_tables, TS_SHAPED_R6, places, lj->six_c6);
        const pair_term push =
            interpolate_lanes(domain->templates.radial_tables, TS_SHAPED_R12, places, lj->twelve_c12);
        return (pair_term){pull.energy + push.energy, pull.force_over_r + push.force_over_r};
    }
    const bool needs_root = variant.ewald_terms || variant.lj != PLAIN_LJ;
    const simd_real inv_r = apart->inv_r, inv_r2 = needs_root ? inv_r * inv_r : apart->inv_r2;
    const int form = variant.lj == PLAIN_LJ            ? TS_LJ_SHIFT
                     : variant.lj == FORCE_SWITCHED_LJ ? TS_LJ_FORCE_SWITCH
                                                       : domain->potential.lj_form;
    const pair_term term = shaped_lennard_jones(form, shape, apart->r2, inv_r, inv_r2, lj->six_c6, lj->twelve_c12);
    return variant.has_c4 ? with_c4(term, &domain->potential, inv_r2, lj->four_c4) : term;
}

PHYSICS pair_term term_within(simd_real cutoff2, simd_real r2, pair_term term)
{
    const simd_mask is_inside = is_less(r2, cutoff2);
    return (pair_term){where(is_inside, term.energy), where(is_inside, term.force_over_r)};
}

/* Lanes that do not interact may overflow or divide by zero; only the results are masked. */
PHYSICS void meet_row(pair_variant variant, const ts_force_job *job, const cluster_atoms *cluster, int row,
                      row_distances apart, batch_state *batch, cluster_sums *sums)
{
    const ts_pair_potential *potential = &job->domain->potential;
    const int32_t type = cluster->types[cluster->rows.atom[row]];
    if (variant.lj != NO_LJ && type != batch->row_type) {
        const bool is_whole =
            look_up_coefficients(variant.own_cutoffs, job, type, &batch->images, apart.r2, &batch->lj);
        if (variant.has_c4)
            batch->lj.four_c4 = look_up_c4(job, type, &batch->images);
        batch->row_type = is_whole ? type : TS_FILLER;
    }
    const bool has_own_cutoffs = variant.own_cutoffs && variant.lj != NO_LJ;
    const lane_shape shape = has_own_cutoffs ? batch->lj.shape : shape_in_all_lanes(&potential->lj_shape);
    const simd_real r2 = apart.r2, reach2 = !has_own_cutoffs      ? broadcast(potential->cutoff2)
                                            : variant.ewald_terms ? broadcast(potential->analytic_reach2)
                                                                  : shape.cutoff2;
    const simd_mask interacts = lanes_in_reach(cluster, row, &batch->images, variant.masked, r2, reach2);
    radial_places places;
    if (variant.interpolates)
        place_radially(r2, &places);

    pair_term coulomb = {{0}, {0}}, lj = {{0}, {0}};
    if (variant.ewald_terms) {
        const simd_real qq = batch->images.x[3] * cluster->x[row][3];
        coulomb = variant.interpolates
                      ? interpolate_lanes(job->domain->templates.radial_tables, TS_SCREENED_COULOMB, &places, qq)
                      : screened_coulomb(potential, variant.ewald_terms, r2, apart.inv_r, qq);
        if (has_own_cutoffs)
            coulomb = term_within(broadcast(potential->cutoff2), r2, coulomb);
    }
    simd_real force_over_r = coulomb.force_over_r;
    if (variant.lj != NO_LJ) {
        lj = dispersion(variant, job->domain, &batch->lj, &shape, &apart, &places);
        if (variant.cuts_lj)
            lj = term_within(shape.cutoff2, r2, lj);
        force_over_r = variant.ewald_terms ? force_over_r + lj.force_over_r : lj.force_over_r;
    }
    force_over_r = where(interacts, force_over_r);

    if (variant.tally) {
        batch->tally.coulomb += summands(where(interacts, coulomb.energy));
        batch->tally.energy += summands(where(interacts, lj.energy));
        if (!takes_virial_from_sums(variant))
            add_virial(apart.r, force_over_r, batch->tally.virial);
    }
    if (gives_forces(variant))
        add_row_forces(apart.r, force_over_r, sums->force[row], batch->force);
}

PHYSICS void meet_rows(pair_variant variant, const ts_force_job *job, const cluster_atoms *cluster, int row, int end,
                       batch_state *batch, cluster_sums *sums)
{
    if (!MEASURES_AHEAD || !gives_forces(variant)) {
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
    batch.lj = (lane_coefficients){0};
    batch.force[0] = batch.force[1] = batch.force[2] = batch.force[3] = (lane_sums){0};
    batch.images = *images;
    if (variant.tally)
        batch.tally = sums->tally;
    drop_padding(&batch.images, end - first);
    const bool has_own_instance = variant.ewald_terms && !variant.cuts_lj && !variant.tally && !variant.has_c4;
    if (has_lj && has_own_instance && potential->lj_form == TS_LJ_FORCE_SWITCH)
        meet_lj_rows(variant, FORCE_SWITCHED_LJ, job, cluster, &batch, sums);
    else if (has_lj && !variant.interpolates && !variant.has_c4 && TS_IS_SWITCHED(potential->lj_form))
        meet_lj_rows(variant, SWITCHED_LJ, job, cluster, &batch, sums);
    else if (has_lj)
        meet_lj_rows(variant, PLAIN_LJ, job, cluster, &batch, sums);
    variant.lj = NO_LJ;
    if (variant.ewald_terms)
        meet_rows(variant, job, cluster, has_lj ? cluster->rows.n_with_lj : 0, cluster->rows.n_atoms, &batch, sums);
    if (takes_virial_from_sums(variant))
        add_virial_of_forces(batch.images.x, batch.force, batch.tally.virial);
    if (variant.tally)
        sums->tally = batch.tally;
    if (first + LANES < end)
        load_images(job, cluster, entries, first + LANES, images);
    if (gives_forces(variant))
        add_each_lane(batch.force, entries.offset + first, job->domain->force);
}

PHYSICS void meet_list(pair_variant variant, const ts_force_job *job, const ts_list_chunk *chunk,
                       const ts_cluster_list *list)
{
    const bool tally = variant.tally;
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
    if (variant.is_joint)
        clear_sums(false, &sums);

    int32_t e = 0;
    variant.lj = SOME_LJ;
    variant.masked = true;
    for (; e < masked_end; e += LANES)
        meet_batch(variant, job, &cluster, entries, e, end, &images, &sums);
    variant.masked = false;
    for (; !tally && e < lj_end; e += LANES)
        meet_batch(variant, job, &cluster, entries, e, end, &images, &sums);
    variant.lj = NO_LJ;
    for (; !tally && variant.ewald_terms && e < end; e += LANES)
        meet_batch(variant, job, &cluster, entries, e, end, &images, &sums);
    for (int row = 0; takes_virial_from_sums(variant) && row < cluster.rows.n_atoms; row++) {
        const simd_real x[3] = {broadcast(cluster.x[row][0]), broadcast(cluster.x[row][1]),
                                broadcast(cluster.x[row][2])};
        add_virial_of_forces(x, sums.force[row], sums.tally.virial);
    }
    store_sums(tally, TS_E_LJ, job, list, &sums);
    if (variant.is_joint)
        store_sums(false, TS_E_LJ, job, list, &sums);
}

/* A cluster without charges needs no Coulomb terms, as most in a coarse-grained model do not. The instances round
 * differently, so a reproducible run has no such choice. */
PHYSICS int ewald_terms_for(const ts_domain *domain, const ts_cluster_list *list)
{
    if (TS_IS_REPRODUCIBLE || TS_COULOMB_IS_LONGER(domain->potential))
        return domain->potential.ewald_terms;
    bool is_charged = false;
    UNROLL
    for (int atom = 0; atom < TS_CLUSTER; atom++)
        is_charged |= domain->xyzq[list->first_slot + atom].charge != 0;
    return is_charged ? domain->potential.ewald_terms : 0;
}

/* The tally's one instance serves a longer Coulomb cutoff too. */
PHYSICS void meet_regular_list(bool tally, const ts_force_job *job, const ts_list_chunk *chunk,
                               const ts_cluster_list *list)
{
    const int terms = ewald_terms_for(job->domain, list);
    if (terms == 0)
        meet_list((pair_variant){.tally = tally}, job, chunk, list);
    else if (terms <= TS_EWALD_SHORT)
        meet_list((pair_variant){TS_EWALD_SHORT, tally, .cuts_lj = tally}, job, chunk, list);
    else if (terms <= TS_EWALD_MEDIUM)
        meet_list((pair_variant){TS_EWALD_MEDIUM, tally, .cuts_lj = tally}, job, chunk, list);
    else
        meet_list((pair_variant){TS_EWALD_LONG, tally, .cuts_lj = tally}, job, chunk, list);
}

static void add_pair_forces(const ts_force_job *restrict job, const ts_list_chunk *chunk, const ts_cluster_list *list)
{
    meet_regular_list(false, job, chunk, list);
}

/* For one cutoff, and up to the short polynomial. */
static void add_and_tally_pairs(const ts_force_job *restrict job, const ts_list_chunk *chunk,
                                const ts_cluster_list *list)
{
    if (ewald_terms_for(job->domain, list))
        meet_list((pair_variant){TS_EWALD_SHORT, true, .is_joint = true}, job, chunk, list);
    else
        meet_list((pair_variant){.tally = true, .is_joint = true}, job, chunk, list);
}

/* The medium polynomial shares the long one's instance, which keeps the build short. */
PHYSICS void add_forces_of_two_ranges(bool own_cutoffs, const ts_force_job *job, const ts_list_chunk *chunk,
                                      const ts_cluster_list *list)
{
    if (job->domain->potential.ewald_terms <= TS_EWALD_SHORT)
        meet_list((pair_variant){TS_EWALD_SHORT, .cuts_lj = true, .own_cutoffs = own_cutoffs}, job, chunk, list);
    else
        meet_list((pair_variant){TS_EWALD_LONG, .cuts_lj = true, .own_cutoffs = own_cutoffs}, job, chunk, list);
}

static void add_longer_coulomb_forces(const ts_force_job *restrict job, const ts_list_chunk *chunk,
                                      const ts_cluster_list *list)
{
    add_forces_of_two_ranges(false, job, chunk, list);
}

static void add_own_cutoff_forces(const ts_force_job *restrict job, const ts_list_chunk *chunk,
                                  const ts_cluster_list *list)
{
    if (job->domain->potential.ewald_terms)
        add_forces_of_two_ranges(true, job, chunk, list);
    else
        meet_list((pair_variant){.own_cutoffs = true}, job, chunk, list);
}

static void add_interpolated_forces(const ts_force_job *restrict job, const ts_list_chunk *chunk,
                                    const ts_cluster_list *list)
{
    if (job->domain->potential.ewald_terms)
        meet_list((pair_variant){TS_EWALD_LONG, .cuts_lj = true, .interpolates = true}, job, chunk, list);
    else
        meet_list((pair_variant){.interpolates = true}, job, chunk, list);
}

/* Only the usual potential has a fast instance. */
PHYSICS void meet_list_with_c4(bool tally, const ts_force_job *job, const ts_list_chunk *chunk,
                               const ts_cluster_list *list)
{
    const ts_pair_potential *potential = &job->domain->potential;
    if (potential->ewald_terms == 0)
        meet_list((pair_variant){.tally = tally, .has_c4 = true}, job, chunk, list);
    else if (!tally && potential->ewald_terms <= TS_EWALD_SHORT && !TS_COULOMB_IS_LONGER(*potential))
        meet_list((pair_variant){TS_EWALD_SHORT, .has_c4 = true}, job, chunk, list);
    else
        meet_list((pair_variant){TS_EWALD_LONG, tally, .cuts_lj = true, .has_c4 = true}, job, chunk, list);
}

static void add_c4_forces(const ts_force_job *restrict job, const ts_list_chunk *chunk, const ts_cluster_list *list)
{
    meet_list_with_c4(false, job, chunk, list);
}

static void tally_pairs(const ts_force_job *restrict job, const ts_list_chunk *chunk, const ts_cluster_list *list)
{
    const ts_pair_potential *potential = &job->domain->potential;
    if (potential->has_c4)
        meet_list_with_c4(true, job, chunk, list);
    else if (potential->is_interpolated && potential->ewald_terms)
        meet_list((pair_variant){TS_EWALD_LONG, true, .cuts_lj = true, .interpolates = true}, job, chunk, list);
    else if (potential->is_interpolated)
        meet_list((pair_variant){.tally = true, .interpolates = true}, job, chunk, list);
    else if (!potential->has_one_cutoff && potential->ewald_terms)
        meet_list((pair_variant){TS_EWALD_LONG, true, .cuts_lj = true, .own_cutoffs = true}, job, chunk, list);
    else if (!potential->has_one_cutoff)
        meet_list((pair_variant){.tally = true, .own_cutoffs = true}, job, chunk, list);
    else
        meet_regular_list(true, job, chunk, list);
}

#endif
