#include "src/lists/pair_strength.h"

#include "src/kernels/general_pairs.h"

/* Pairs do not get further into a repulsive core than this. */
static const double CORE_KJ_MOL = 100;

double ts_list_cutoff(const ts_pair_potential *potential)
{
    return isinf(potential->analytic_reach2) ? 0 : sqrt(fmax(potential->analytic_reach2, potential->tabulated_reach2));
}

/* An estimate of an atom's F', which is not known before the run. */
static ts_real mean_embedding_slope(const ts_tables *tables, int32_t type)
{
    const ts_embedding *embedding = &tables->embeddings[type];
    double sum = 0;
    for (int32_t piece = 0; piece < (int32_t)embedding->grid.n_pieces; piece++)
        sum += fabs(tables->pieces[embedding->first_piece + piece].c[1]);
    return (ts_real)(sum * embedding->grid.pieces_per_unit / embedding->grid.n_pieces);
}

static ts_domain host_view(const ts_tables *tables)
{
    return (ts_domain){.potential = tables->potential,
                       .templates = {.lj = tables->lj,
                                     .lj_shapes = tables->lj_shapes,
                                     .pair_curves = tables->pair_curves,
                                     .pieces = tables->pieces,
                                     .n_lj_types = tables->n_lj_types}};
}

/* A truncated potential's step at the cutoff has no force, so missing it costs nothing. */
static double lennard_jones_energy(const ts_domain *d, pair_atom a, pair_atom b, ts_real r2)
{
    const int32_t types = a.type * d->templates.n_lj_types + b.type;
    const ts_lj_coefficients lj = d->templates.lj[types];
    const ts_real cutoff2 = d->templates.lj_shapes[types].cutoff2;
    const bool has_step = d->potential.lj_form == TS_LJ_TRUNCATE && r2 < cutoff2;
    return analytic_pair(d, a, b, r2).energy -
           (has_step ? lennard_jones(1 / cutoff2, lj.six_c6, lj.twelve_c12).energy : 0);
}

static double pair_energy(const ts_tables *tables, const ts_domain *d, int32_t type_a, int32_t type_b, double r_nm)
{
    const pair_atom a = {0, 0, type_a}, b = {0, 0, type_b};
    const ts_real r2 = (ts_real)(r_nm * r_nm);
    const double analytic = tables->largest_lj_scale * fabs(lennard_jones_energy(d, a, b, r2));
    if (d->potential.tabulated == TS_NOT_TABULATED)
        return analytic;
    const pair_result result = tabulated_pair(TS_TABULATED_PASS(d->potential), d, a, b, r2);
    return analytic + fabs(result.energy) + fabs(result.density[0]) * mean_embedding_slope(tables, type_a) +
           fabs(result.density[1]) * mean_embedding_slope(tables, type_b);
}

double ts_mean_pair_energy(const ts_tables *tables, double r_nm)
{
    const ts_domain d = host_view(tables);
    double mean = 0;
    for (int32_t a = 1; a < tables->n_lj_types; a++)
        for (int32_t b = 1; b < tables->n_lj_types; b++)
            mean += tables->type_fraction[a] * tables->type_fraction[b] *
                    fmin(pair_energy(tables, &d, a, b, r_nm), CORE_KJ_MOL);
    return mean;
}

double ts_screened_energy(const ts_pair_potential *potential, double r_nm)
{
    const double cutoff = sqrt((double)potential->cutoff2);
    if (potential->ewald_terms == 0 || r_nm >= cutoff)
        return 0;
    return fabs(1 / r_nm - mesh_part(potential, TS_EWALD_LONG, (ts_real)(r_nm * r_nm)).energy - 1 / cutoff +
                mesh_part(potential, TS_EWALD_LONG, potential->cutoff2).energy);
}

/* The pair's energy just inside its own range, which may be well short of the lists' cutoff. */
static double edge_energy(const ts_tables *tables, const ts_domain *d, int32_t a, int32_t b, double cutoff_nm)
{
    for (int twentieths = 19; twentieths > 0; twentieths--) {
        const double r_nm = cutoff_nm * twentieths / 20;
        if (pair_energy(tables, d, a, b, r_nm) > 0)
            return pair_energy(tables, d, a, b, r_nm) + pair_energy(tables, d, a, b, 0.9 * r_nm);
    }
    return 0;
}

void ts_weigh_types(ts_tables *tables)
{
    const ts_domain d = host_view(tables);
    const double cutoff = ts_list_cutoff(&tables->potential);
    for (int32_t a = 1; cutoff > 0 && a < tables->n_lj_types; a++)
        for (int32_t b = 1; b < tables->n_lj_types; b++)
            tables->displacement_weight[a] =
                REAL(fmax)(tables->displacement_weight[a], (ts_real)sqrt(edge_energy(tables, &d, a, b, cutoff)));
}
