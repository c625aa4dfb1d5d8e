#include "src/engine/weak_scale.h"

#include "src/engine/pair_strength.h"

/* It leaves the pairs of a protein in water weak, and those of a metal. */
static const double COARSEST_GRAIN = 0x1p-10;
/* Fewer would round a long cutoff's tail away, or a minimiser's last forces. */
static const double GRAINS_AT_THE_CUTOFF = 8, GRAINS_IN_A_TOLERANCE = 64;
/* Of a bare Coulomb force, about this much outlasts the screening. */
static const double UNSCREENED_SHARE = 1.0 / 64;

/* A type's travel_weight is the root of its energies over the cutoff's last fifth. */
static double force_near_cutoff(const ts_tables *tables, const ts_totals *totals, double cutoff_nm)
{
    const double charge = tables->charge_unit * totals->absolute_charge / totals->atoms;
    double force = UNSCREENED_SHARE * pow(charge / cutoff_nm, 2);
    for (int32_t type = 1; type < tables->n_lj_types; type++)
        force = fmax(force, pow(tables->travel_weight[type], 2) / (cutoff_nm / 5));
    return force;
}

ts_weak_scale ts_choose_weak_scale(const ts_tables *tables, const ts_totals *totals, const ts_settings *settings)
{
    const double cutoff_nm = ts_list_cutoff(&tables->law);
    const double force = cutoff_nm > 0 ? force_near_cutoff(tables, totals, cutoff_nm) : 0;
    double most = force > 0 ? fmin(force / GRAINS_AT_THE_CUTOFF, COARSEST_GRAIN) : COARSEST_GRAIN;
    if (settings->method == TS_MINIMIZE)
        most = fmin(most, settings->force_tolerance_kj_mol_nm / GRAINS_IN_A_TOLERANCE);
    const float grain = (float)exp2(logb(fmax(most, TS_GRAIN)));
    return (ts_weak_scale){.grain = grain,
                           .pair_limit = 0x1.Fp21F * grain,
                           .term_limit = 0x1p24F * grain,
                           .pair_rounder = 0x1.8p23F * grain * (float)TS_SITES_PER_NM};
}
