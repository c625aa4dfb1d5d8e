#ifndef TS_DECOMP_MIGRATION_H
#define TS_DECOMP_MIGRATION_H

#include "decomp/decomposition.h"

/* Collective. Wraps the home atoms into the box, and leaves in each rank's saved state those that it now owns, however
 * far they came. Sets n_saved and layout.n_home. On several ranks, ts_confirm_sent must follow. */
ts_status ts_migrate(ts_decomposition *dd, ts_error *err);

/* ts_fabric_drain, for between an exchange of a rebuild and the next message. After a download it costs no wait. */
void ts_confirm_sent(ts_decomposition *dd);

#endif
