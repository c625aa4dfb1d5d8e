/* The part of ts_ewald_force_error that no plan can lower. */
#ifndef TS_EWALD_FORCE_ERROR_H
#define TS_EWALD_FORCE_ERROR_H

#include "src/ewald/ewald.h"

/* What single precision adds to the RMS force error, in kJ/mol/nm. */
double ts_ewald_rounding_error(double cutoff_nm, const ts_box *box, const ts_charge_sums *charges);

#endif
