/* The pair potentials in force, and the energies that depend on no atom's position. */
#ifndef TS_RUN_STEP_POTENTIALS_H
#define TS_RUN_STEP_POTENTIALS_H

#include "run/step/state.h"

void ts_set_pair_potential(ts_simulation *sim);
void ts_set_lj_scale(ts_simulation *sim, double scale);
double ts_tail_energy(const ts_simulation *sim, double *diagonal_virial);

/* The self energy and the background that these charges have in the run's box, and their virial. */
double ts_constant_coulomb(const ts_simulation *sim, const ts_charge_sums *charges, double virial[TS_TENSOR]);

#endif
