/* With D(r) the part of -C6 / r^6 that a pair is not given, N atoms lack the energy
 *
 *     (N / 2) (4 pi N / V times the integral of r^2 D, less D(0)),
 *
 * where the last term is for the place that an atom itself takes among its neighbours. Where the pair energy has no
 * step, the virial follows from that by V. A plain cutoff's step exerts no force, which doubles its virial. */
#include "src/tables/tail_correction.h"

#include "src/base/constants.h"
#include "src/physics/pair_potentials.h"

/* -D for a unit C6, inside the cutoff. */
static double taken_away(int form, const ts_lj_shape *shape, double r)
{
    const ts_real r2 = (ts_real)(r * r);
    return shaped_lennard_jones(form, shape, r2, (ts_real)(1 / r), 1 / r2, 6, 0).energy + pow(r, -6);
}

/* For a unit C6, and one pair of atoms counted one way. */
static ts_tail tail_of_shape(const ts_settings *settings, const ts_lj_shape *shape)
{
    enum { PANELS = 128 };
    const double cutoff = sqrt((double)shape->cutoff2), beyond = -2 * TS_PI / (3 * pow(cutoff, 3));
    if (settings->lj == TS_LJ_TRUNCATE || settings->tail_covers == TS_TAIL_BEYOND_CUTOFF)
        return (ts_tail){beyond, 2 * beyond, 0, settings->lj == TS_LJ_TRUNCATE ? beyond : 0};
    const int form = (int)settings->lj;
    const double from = TS_IS_SWITCHED(form) ? shape->from : cutoff, width = (cutoff - from) / PANELS;
    const double shift = taken_away(form, shape, from);
    double inside = shift * pow(from, 3) / 3;
    for (int panel = 0; width > 0 && panel < PANELS; panel++)
        for (int side = -1; side <= 1; side += 2) {
            const double r = from + width * (panel + 0.5 + side / sqrt(12)); /* Gauss's two points */
            inside += width / 2 * r * r * taken_away(form, shape, r);
        }
    const double all = beyond - 2 * TS_PI * inside;
    return (ts_tail){all, all, shift / 2, 0};
}

ts_tail ts_tail_of(const ts_tables *tables, const ts_settings *settings, double atoms)
{
    const int32_t n = tables->n_lj_types;
    ts_tail sum = {0}, unit = {0};
    ts_real unit_cutoff2 = 0;
    const bool is_needed = settings->tail_correction || settings->lj == TS_LJ_TRUNCATE;
    for (int32_t pair = 0; is_needed && pair < n * n; pair++) {
        const double c6 =
            tables->type_fraction[pair / n] * tables->type_fraction[pair % n] * tables->lj[pair].six_c6 / 6;
        if (c6 == 0)
            continue;
        const ts_lj_shape *shape = &tables->lj_shapes[tables->potential.has_one_cutoff ? 0 : pair];
        if (shape->cutoff2 != unit_cutoff2)
            unit = tail_of_shape(settings, shape);
        unit_cutoff2 = shape->cutoff2;
        sum.energy_nm3 += atoms * atoms * c6 * unit.energy_nm3;
        sum.virial_nm3 += atoms * atoms * c6 * unit.virial_nm3;
        sum.constant += atoms * c6 * unit.constant;
        sum.step_nm3 += atoms * atoms * c6 * unit.step_nm3;
    }
    return settings->tail_correction ? sum : (ts_tail){.step_nm3 = sum.step_nm3};
}
