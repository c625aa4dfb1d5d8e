/* The forces of bonded terms, one term to a lane. */
#ifndef TS_CPU_SIMD_TERM_KERNELS_H
#define TS_CPU_SIMD_TERM_KERNELS_H

#include "src/cpu/simd/lane_sums.h"
#include "src/kernels/bonded.h"

/* Batches of dihedrals with higher multiplicities than this take their terms one by one. */
enum { COMMON_MULTIPLICITY = 6, TORSION_ENTRIES = 1 + COMMON_MULTIPLICITY / 2 };

/* After so many, a tally goes on in double precision. */
enum { TERMS_A_SUM = 8 * LANES };

typedef struct {
    simd_real r[TS_MAX_TERM_ATOMS][4], f[TS_MAX_TERM_ATOMS][3], p[TORSION_ENTRIES][4];
    simd_real energy[TS_ENERGY_TERMS];
} term_lanes;

/* `term_class` is a constant, here and below. Positions are from each term's first atom. */
PHYSICS void load_term_atoms(ts_term_class term_class, const ts_force_job *job, const ts_word *batch, term_lanes *t)
{
    const simd_int shifts = load_ints(batch + TS_TERM_SHIFTS);
    const bool is_shifted = mask_bits(has_any(shifts ^ TS_NO_TERM_SHIFTS, INT32_MAX));
    simd_real origin[4];
    load_components(job->domain->xyzq, batch + TS_TERM_OFFSETS, origin);
    UNROLL
    for (int k = 1; k < term_atoms(term_class); k++) {
        const simd_int shift = shifts >> TS_TERM_SHIFT_BITS * (k - 1) & TS_TAG_SHIFT_MASK;
        load_components(job->domain->xyzq, batch + TS_TERM_OFFSETS + (ptrdiff_t)k * TS_MAX_LANES, t->r[k]);
        UNROLL
        for (int d = 0; d < 3; d++) {
            simd_word apart = (simd_word)t->r[k][d] - (simd_word)origin[d];
            if (is_shifted)
                apart += (simd_word)look_up(job->shift[d], TS_SHIFTS, shift);
            t->r[k][d] = xyz_distances(apart);
        }
    }
}

/* Loads the torsions' series, with zeros for entries that a term lacks. False if a lane's multiplicity is too high, or
 * negative, which marks a harmonic well in the unsigned angle. */
PHYSICS bool load_torsion_series(const ts_term_parameters *parameters, const ts_word *batch, term_lanes *t)
{
    const simd_real multiplicity = t->p[0][1];
    if (mask_bits(is_less(broadcast(COMMON_MULTIPLICITY), multiplicity)) |
        mask_bits(is_less(multiplicity, broadcast(0))))
        return false;
    for (int entry = 1; entry < TORSION_ENTRIES; entry++) {
        const simd_int has_entry = multiplicity > (ts_real)(2 * entry - 2);
        const simd_int bytes = load_ints(batch) + (has_entry & entry * (int)sizeof *parameters);
        ts_word offset[LANES];
        store_offsets(&offset, bytes);
        load_components(parameters, offset, t->p[entry]);
        UNROLL
        for (int k = 0; k < 4; k++)
            t->p[entry][k] = (simd_real)((simd_int)t->p[entry][k] & has_entry);
    }
    return true;
}

/* Whether a cutoff or a switch may change the force of a weighted pair in some lane. A shift changes every energy.
 * Always true in a reproducible run: the two formulas round differently, so the choice must not depend on the other
 * lanes. */
PHYSICS bool may_be_shaped(const ts_pair_potential *potential, bool tally, const term_lanes *t)
{
    if (!potential->has_weighted_pairs)
        return false;
    const simd_real *r = t->r[1], r2 = r[0] * r[0] + r[1] * r[1] + r[2] * r[2];
    return TS_IS_REPRODUCIBLE || tally ||
           mask_bits(is_less(broadcast((ts_real)0.9999 * potential->unshaped_reach2), r2));
}

/* Without `offset`, the parameters are those in the lanes, and the loop has no branch that stops a vectoriser. */
PHYSICS void evaluate_lanes(ts_term_class term_class, const ts_domain *d, const ts_pair_potential *potential,
                            const ts_word *offset, bool tally, term_lanes *t)
{
    const ts_real lj_scale = d->live->lj_scale;
    for (int lane = 0; lane < LANES; lane++) {
        vec3 r[TS_MAX_TERM_ATOMS] = {{0, 0, 0}}, f[TS_MAX_TERM_ATOMS] = {{0, 0, 0}};
        UNROLL
        for (int k = 1; k < term_atoms(term_class); k++)
            r[k] = vec(t->r[k][0][lane], t->r[k][1][lane], t->r[k][2][lane]);
        ts_term_parameters own[TORSION_ENTRIES] = {{{0}}};
        const int entries = offset ? 0 : term_class == TS_DIHEDRALS ? TORSION_ENTRIES : 1;
        UNROLL
        for (int e = 0; e < entries; e++)
            own[e] = (ts_term_parameters){{t->p[e][0][lane], t->p[e][1][lane], t->p[e][2][lane], t->p[e][3][lane]}};
        if (term_class == TS_DIHEDRALS)
            own[0].p[1] = COMMON_MULTIPLICITY;
        ts_real energy[TS_ENERGY_TERMS]; /* An initialiser would keep GCC from vectorising the pairs. */
        UNROLL
        for (int term = 0; tally && term < TS_ENERGY_TERMS; term++)
            energy[term] = 0;
        apply_term_potential(term_class, potential, offset ? &d->templates : NULL, &lj_scale,
                             offset ? d->templates.parameters + offset[lane] / sizeof *own : own, r, f, energy);
        UNROLL
        for (int term = 0; tally && term < TS_ENERGY_TERMS; term++)
            t->energy[term][lane] = energy[term];
        UNROLL
        for (int k = 0; k < term_atoms(term_class); k++) {
            t->f[k][0][lane] = f[k].x;
            t->f[k][1][lane] = f[k].y;
            t->f[k][2][lane] = f[k].z;
        }
    }
}

typedef struct {
    lane_sums energy[TS_ENERGY_TERMS], virial[TS_TENSOR];
} term_tally;

/* `batch` points at a lane of a batch, and `n` terms are left from there. A `tally` takes the place of the forces. */
PHYSICS void add_batch_of_terms(ts_term_class term_class, const ts_force_job *job, const ts_pair_potential *potential,
                                const ts_word *batch, int32_t n, term_tally *tally)
{
    const ts_templates *templates = &job->domain->templates;
    term_lanes t;
    load_term_atoms(term_class, job, batch, &t);
    load_components(templates->parameters, batch, t.p[0]);
    if (term_class == TS_CMAPS ||
        (TS_IS_PAIR_CLASS(term_class) && (templates->radial_tables || may_be_shaped(potential, tally, &t))) ||
        (term_class == TS_DIHEDRALS && !load_torsion_series(templates->parameters, batch, &t)))
        evaluate_lanes(term_class, job->domain, potential, batch, tally, &t);
    else
        evaluate_lanes(term_class, job->domain, potential, NULL, tally, &t);
    const simd_mask is_term = has_any(lane_numbers() < n, 1);
    UNROLL
    for (int k = 0; k < term_atoms(term_class); k++) {
        const lane_sums force[4] = {summands(where(is_term, t.f[k][0])),
                                    summands(where(is_term, t.f[k][1])),
                                    summands(where(is_term, t.f[k][2])),
                                    {0}};
        if (!tally)
            add_each_lane(force, batch + TS_TERM_OFFSETS + (ptrdiff_t)k * TS_MAX_LANES, job->domain->force);
        else if (k > 0)
            add_virial_of_forces(t.r[k], force, tally->virial);
    }
    UNROLL
    for (int term = 0; tally && term < TS_ENERGY_TERMS; term++)
        tally->energy[term] += summands(where(is_term, t.energy[term]));
}

PHYSICS void store_tally(const term_tally *tally, const ts_force_job *job)
{
    for (int term = 0; term < TS_ENERGY_TERMS; term++)
        add_to_sum(&job->sum[TS_SUM_ENERGY + term], sum_in_double(tally->energy[term]));
    for (int k = 0; k < TS_TENSOR; k++)
        add_to_sum(&job->sum[TS_SUM_VIRIAL + k], sum_in_double(tally->virial[k]));
}

PHYSICS void add_class_of_terms(ts_term_class term_class, int ewald_terms, bool tally, const ts_force_job *job,
                                const ts_term_list *list)
{
    ts_pair_potential potential = job->domain->potential;
    potential.ewald_terms = ewald_terms;
    const ts_word *words = (const ts_word *)list->words.data + list->first_word[term_class];
    const int32_t count = list->count[term_class];
    term_tally sums = {0};
    for (int32_t term = 0; term < count; term += LANES) {
        add_batch_of_terms(term_class, job, &potential, words + term_word(term_class, term), count - term,
                           tally ? &sums : NULL);
        if (tally && (term + LANES >= count || term % TERMS_A_SUM == 0)) {
            store_tally(&sums, job);
            sums = (term_tally){0};
        }
    }
}

PHYSICS void add_terms(bool tally, const ts_force_job *job, const ts_term_list *list)
{
    UNROLL
    for (int term_class = 0; term_class < TS_SPECIAL_PAIRS; term_class++)
        add_class_of_terms((ts_term_class)term_class, 0, tally, job, list);
    UNROLL
    for (int term_class = TS_SPECIAL_PAIRS; term_class <= TS_RIGID_EXCLUSIONS; term_class++)
        if (job->domain->potential.ewald_terms == TS_EWALD_SHORT)
            add_class_of_terms((ts_term_class)term_class, TS_EWALD_SHORT, tally, job, list);
        else
            add_class_of_terms((ts_term_class)term_class, TS_EWALD_LONG, tally, job, list);
}

static void add_term_forces(const ts_force_job *job, const ts_term_list *list)
{
    add_terms(false, job, list);
}

/* A pass of its own, so that asking for energies cannot change the forces. */
static void tally_terms(const ts_force_job *job, const ts_term_list *list)
{
    add_terms(true, job, list);
}

#endif
