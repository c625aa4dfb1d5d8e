/* What the split leaves outside the mesh: the pair kernel's polynomials, the self energy and the background. */
#include "src/ewald/split.h"

/* Rewrites a polynomial in y as one in y - centre. */
static void recentre(int degree, double centre, ts_wide *coefficient)
{
    for (int i = 0; i < degree; i++)
        for (int k = degree - 1; k >= i; k--)
            coefficient[k] += centre * coefficient[k + 1];
}

static void set_polynomials(const ts_wide series[TS_SPLIT_SERIES], int terms, ts_pair_potential *potential)
{
    potential->ewald_terms = terms;
    for (int k = 0; k <= TS_EWALD_LONG; k++)
        potential->ewald_energy[k] = (ts_real)series[k];
    for (int k = 0; k < TS_EWALD_LONG; k++)
        potential->ewald_force[k] = (ts_real)(-2 * (k + 1) * series[k + 1]);
}

void ts_ewald_polynomials(const ts_ewald_plan *plan, ts_pair_potential *potential)
{
    ts_wide series[TS_SPLIT_SERIES] = {0};
    if (plan->order > 0) {
        const ts_split split = ts_split_of(plan);
        ts_split_powers(&split, series);
        for (int k = 0; k <= plan->terms; k++)
            series[k] /= (2 * k + 1) * ts_integer_power(plan->cutoff_nm, 2 * k + 1);
        if (plan->terms > TS_EWALD_SHORT)
            recentre(plan->terms, plan->cutoff_nm * plan->cutoff_nm / 2, series);
    }
    set_polynomials(series, plan->order > 0 ? plan->terms : 0, potential);
    potential->series_centre2 =
        potential->ewald_terms > TS_EWALD_SHORT ? (ts_real)(plan->cutoff_nm * plan->cutoff_nm / 2) : 0;
    potential->has_mesh = plan->order > 0;
}

/* The field's L is c - k r^2, with c such that a pair's energy ends at zero. */
static double reaction_field_polynomials(const ts_settings *settings, ts_pair_potential *potential)
{
    const double rc = ts_asked_coulomb_cutoff(settings), ratio = settings->epsilon_r / settings->epsilon_rf;
    ts_wide series[TS_SPLIT_SERIES] = {0};
    double at_zero = 0;
    if (settings->coulomb == TS_COULOMB_REACTION_FIELD) {
        const double k = (1 - ratio) / ((2 + ratio) * rc * rc * rc);
        series[0] = at_zero = 1 / rc + k * rc * rc;
        series[1] = -k;
    }
    set_polynomials(series, TS_EWALD_SHORT, potential);
    potential->has_mesh = false;
    return -TS_COULOMB_KJ_NM_MOL * at_zero / 2;
}

double ts_coulomb_cutoff(const ts_settings *settings, const ts_ewald_plan *plan, const ts_charge_sums *charges)
{
    const ts_coulomb_form form = settings->coulomb;
    if (plan->order)
        return plan->cutoff_nm;
    return charges->sum_squares > 0 && (form == TS_COULOMB_REACTION_FIELD || form == TS_COULOMB_TRUNCATE)
               ? ts_asked_coulomb_cutoff(settings)
               : 0;
}

double ts_coulomb_polynomials(const ts_settings *settings, const ts_ewald_plan *plan, const ts_charge_sums *charges,
                              ts_pair_potential *potential)
{
    const double rc = ts_coulomb_cutoff(settings, plan, charges);
    if (rc > settings->cutoff_nm) {
        potential->cutoff2 = (ts_real)(rc * rc);
        potential->analytic_reach2 = REAL(fmax)(potential->analytic_reach2, potential->cutoff2);
    }
    if (plan->order)
        ts_ewald_polynomials(plan, potential);
    else if (rc > 0)
        return reaction_field_polynomials(settings, potential);
    return 0;
}

double ts_ewald_constant_terms(const ts_ewald_plan *plan, const ts_box *box, const ts_charge_sums *charges,
                               double virial[TS_TENSOR])
{
    for (int c = 0; c < TS_TENSOR; c++)
        virial[c] = 0;
    if (plan->order == 0)
        return 0;
    const ts_split split = ts_split_of(plan);
    const double rc = plan->cutoff_nm;
    const double self = -TS_COULOMB_KJ_NM_MOL * charges->sum_squares * ts_split_peak(&split) / (2 * rc);
    const double background = -TS_COULOMB_KJ_NM_MOL * TS_PI * charges->sum * charges->sum * rc * rc *
                              ts_split_second_moment(&split) / ts_box_volume(box);
    virial[TS_XX] = virial[TS_YY] = virial[TS_ZZ] = background;
    return self + background;
}
