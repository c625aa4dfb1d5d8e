#include "run/step/potentials.h"

void ts_set_pair_potential(ts_simulation *sim)
{
    ts_domain *d = &sim->dd.domain;
    sim->field_self_kj_mol = ts_coulomb_polynomials(sim->settings, &sim->ewald, &sim->work.charges, &d->potential);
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
    const ts_charge_sums screened = {.sum = charges->sum / sqrt(epsilon),
                                     .sum_squares = charges->sum_squares / epsilon};
    return ts_ewald_constant_terms(&sim->ewald, &sim->dd.box, &screened, virial) +
           sim->field_self_kj_mol * screened.sum_squares;
}
