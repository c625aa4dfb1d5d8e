/* The parts of the error model that the planner needs beside ts_ewald_force_error. */
#ifndef TS_EWALD_FORCE_ERROR_H
#define TS_EWALD_FORCE_ERROR_H

#include "src/ewald/ewald.h"

/* What rounding adds to the RMS force error, in kJ/mol/nm. */
double ts_ewald_rounding_error(double cutoff_nm, const ts_box *box, const ts_charge_sums *charges);

/* The part of the RMS force error, in kJ/mol/nm, that the longest polynomial would remove from the Gaussian's fit. */
double ts_ewald_fit_error(const ts_ewald_plan *plan, const ts_box *box, const ts_charge_sums *charges);

/* The mean of |sum of q exp(i k r)|^2 over the sum of q^2, for molecules placed and turned at random. */
double ts_charge_structure(const ts_charge_sums *charges, double k_per_nm);

#endif
