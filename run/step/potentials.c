#include "run/step/potentials.h"

static void upload_volume_terms(ts_simulation *sim)
{
    const double charge = sim->work.charges.sum;
    const double background = sim->background_kj_nm3_mol * charge * charge / sim->settings->epsilon_r;
    const ts_volume_terms terms = {.energy_nm3 =
                                       background + sim->lj_scale * (sim->tail.energy_nm3 + sim->tail.step_nm3),
                                   .virial_nm3 = background + sim->lj_scale * sim->tail.virial_nm3};
    ts_overwrite(&sim->processor, &sim->dd.domain.live->volume_terms, &terms, sizeof terms);
}

void ts_set_pair_potential(ts_simulation *sim)
{
    ts_domain *d = &sim->dd.domain;
    const ts_box unit_box = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    double unused[TS_TENSOR];
    sim->self_kj_mol = ts_coulomb_polynomials(sim->settings, &sim->ewald, &sim->work.charges, &d->potential) +
                       ts_ewald_constant_terms(&sim->ewald, &unit_box, &(ts_charge_sums){.sum_squares = 1}, unused);
    sim->background_kj_nm3_mol = ts_ewald_constant_terms(&sim->ewald, &unit_box, &(ts_charge_sums){.sum = 1}, unused);
    upload_volume_terms(sim);
    /* The formulas are the faster on every processor that has been timed. */
    d->potential.is_interpolated = sim->settings->pair_kernel == TS_PAIR_KERNEL_TABLE;
    if (d->potential.is_interpolated)
        ts_upload_radial_tables(&d->potential, &sim->processor, &d->templates);
}

void ts_set_lj_scale(ts_simulation *sim, double scale)
{
    ts_processor *p = &sim->processor;
    const ts_real narrow = (ts_real)scale;
    sim->lj_scale = scale;
    ts_upload_lj_coefficients(sim->dd.tables, scale, p, &sim->dd.domain.templates);
    ts_overwrite(p, &sim->dd.domain.live->lj_scale, &narrow, sizeof narrow);
    upload_volume_terms(sim);
}

double ts_tail_energy(const ts_simulation *sim, double *diagonal_virial)
{
    const double volume = ts_box_volume(&sim->dd.box);
    *diagonal_virial = sim->lj_scale * sim->tail.virial_nm3 / volume;
    return sim->lj_scale * (sim->tail.energy_nm3 / volume + sim->tail.constant);
}

double ts_constant_coulomb(const ts_simulation *sim, const ts_charge_sums *charges, double virial[TS_TENSOR])
{
    const double epsilon = sim->settings->epsilon_r;
    const double background =
        sim->background_kj_nm3_mol * charges->sum * charges->sum / (epsilon * ts_box_volume(&sim->dd.box));
    for (int k = 0; k < TS_TENSOR; k++)
        virial[k] = k <= TS_ZZ ? background : 0;
    return sim->self_kj_mol * charges->sum_squares / epsilon + background;
}
