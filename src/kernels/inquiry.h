/* Kernels that find the atom, pair or term with the largest force. `launch->buffer` is a ts_inquiry. Each runs twice:
 * `launch->component` is 0 to find the maximum, and 1 to record who has it. */
#ifndef TS_KERNELS_INQUIRY_H
#define TS_KERNELS_INQUIRY_H

#include "src/device/inquiry.h"
#include "src/kernels/all_pairs.h"
#include "src/kernels/bonded.h"

/* True for the one item that is to record its finding. */
PHYSICS bool is_largest(const ts_launch *launch, vec3 force)
{
    ts_inquiry *inquiry = (ts_inquiry *)launch->buffer;
    const double size = sqrt((double)force.x * force.x + (double)force.y * force.y + (double)force.z * force.z);
    const int32_t bits = raise_shared(&inquiry->largest_force, (ts_real)size);
    return launch->component == 1 && bits == inquiry->largest_force && !exchange_shared(&inquiry->claimed, 1);
}

PHYSICS void name_atom(const ts_domain *d, const ts_launch *launch, int32_t atom)
{
    const int64_t *position = d->motion[atom].position;
    const ts_finding finding = {
        {{position[0], position[1], position[2]}, d->identity[atom].kind}, {d->identity[atom].id}, 0};
    ((ts_inquiry *)launch->buffer)->finding = finding;
}

PHYSICS void weigh_atoms(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    (void)sum;
    if (atom < d->live->n_home && is_largest(launch, total_force(d, atom, d->slot_of[atom])))
        name_atom(d, launch, atom);
}

PHYSICS void weigh_pairs(const ts_domain *d, const ts_launch *launch, int32_t atom, double *sum)
{
    (void)sum;
    const ts_finding *suspect = &((const ts_inquiry *)launch->buffer)->suspect;
    if (atom >= d->live->n_home || is_excluded(d, suspect->atom.kind, d->identity[atom].id - suspect->id[0]))
        return;
    int count[3];
    const vec3 r =
        nearest_image(&d->geometry->cell, displacement(d->motion[atom].position, suspect->atom.position), count);
    const pair_atom a = atom_of_kind(d, suspect->atom.kind), b = atom_of_kind(d, d->identity[atom].kind);
    const ts_real r2 = dot(r, r);
    ts_real force_over_r = r2 < d->potential.analytic_reach2 ? analytic_pair(d, a, b, r2).force_over_r : 0;
    if (r2 < d->potential.tabulated_reach2)
        force_over_r += tabulated_pair(TS_TABLE_PAIRS, d, a, b, r2).force_over_r;
    if (is_largest(launch, times(force_over_r, r)))
        name_atom(d, launch, atom);
}

PHYSICS void weigh_terms(const ts_domain *d, const ts_launch *launch, int32_t record, double *sum)
{
    (void)sum;
    ts_inquiry *inquiry = (ts_inquiry *)launch->buffer;
    ts_term_class term_class;
    term_forces term;
    double unused[TS_FORCE_SUMS] = {0};
    if (!evaluate_record(d, record, &term_class, &term, unused))
        return;
    for (int k = 0; k < term_atoms(term_class); k++) {
        if (inquiry->slot_id[term.slot[k]] != inquiry->suspect.id[0] || !is_largest(launch, cell_row(term.f[k])))
            continue;
        inquiry->finding.term_class = term_class;
        for (int other = 0; other < term_atoms(term_class); other++)
            inquiry->finding.id[other] = inquiry->slot_id[term.slot[other]];
    }
}

#endif
