#ifndef TS_DECOMP_MIGRATION_H
#define TS_DECOMP_MIGRATION_H

#include "decomp/decomposition.h"

/* Collective. Wraps the home atoms into the box, and leaves in each rank's saved state those that it now owns, however
 * far they came. Sets n_saved and layout.n_home. */
ts_status ts_migrate(ts_decomposition *dd, ts_error *err);

#endif
