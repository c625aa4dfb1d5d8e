/* Limits on what one rank can hold. */
#ifndef TS_DECOMP_PLAN_LIMITS_H
#define TS_DECOMP_PLAN_LIMITS_H

#include "decomp/plan/workload.h"

enum { TS_MOST_ATOMS_A_RANK = 1 << TS_SLOT_BITS }; /* with its halo */

/* Checks a division that is complete except for its pencils. A refusal names the limit and the nearest rank counts that
 * meet it. This assumes evenly spread atoms, so a rebuild checks its own counts too. */
ts_status ts_check_limits(const ts_workload *work, const ts_division *division, ts_error *err);

/* Whether the halo and each rank's counts are within their limits. */
bool ts_fits_limits(const ts_workload *work, const ts_division *division);

#endif
