/* Between EAM's two passes over the pairs: each home slot's density becomes its F', and is cleared for the next step.
 */
#ifndef TS_KERNELS_EMBEDDING_H
#define TS_KERNELS_EMBEDDING_H

#include "src/kernels/general_pairs.h"

/* Returns F. */
PHYSICS ts_real embed(const ts_domain *d, int32_t slot)
{
    if (slot >= d->live->n_home_slots || d->lj_type[slot] == TS_FILLER)
        return 0;
    const ts_embedding embedding = d->templates.embeddings[d->lj_type[slot]];
    ts_real overshoot;
    const curve_point point = extended_curve_at(&embedding.grid, d->templates.pieces, embedding.first_piece,
                                                (ts_real)d->density[slot], &overshoot);
    if (overshoot < (ts_real)-0.01 || overshoot > embedding.level_for + (ts_real)0.01)
        d->live->outside_tables = 1;
    d->density[slot] = 0;
    d->embedding_slope[slot] = point.slope;
    if (overshoot > 0)
        return point.value - point.slope * lesser(overshoot, embedding.level_for) / embedding.grid.pieces_per_unit;
    return point.value;
}

PHYSICS void embed_atoms(const ts_domain *d, const ts_launch *launch, int32_t slot, double *sum)
{
    (void)launch, (void)sum;
    embed(d, slot);
}

PHYSICS void embed_and_tally_atoms(const ts_domain *d, const ts_launch *launch, int32_t slot, double *sum)
{
    (void)launch;
    const ts_real energy = embed(d, slot);
    *sum += energy;
    if (d->by_atom)
        d->by_atom[(int64_t)slot * TS_PER_ATOM] += QUANTISED(TS_QUANTUM, energy);
}

#endif
