/* Moving atoms between the host's shares, in input order, and the devices. All collective. */
#ifndef TS_DECOMP_SHARES_H
#define TS_DECOMP_SHARES_H

#include "decomp/decomposition.h"

/* Makes the share's atoms this rank's home atoms, until a rebuild finds their owners. `velocity` is one of its arrays.
 */
ts_status ts_load_share(ts_decomposition *dd, const ts_share *share, const double *velocity, ts_error *err);

/* Fills the share's positions, images and half-step velocities, if there is one, and `vectors` from the device's array
 * of three numbers a home atom. */
ts_status ts_collect_share(ts_decomposition *dd, ts_share *share, const double *device_vectors, double *vectors,
                           ts_error *err);

/* Sets TS_PER_ATOM values for each atom of the share to the sums of those of all the slots that it has on any rank. */
ts_status ts_collect_by_slot(ts_decomposition *dd, const double *device_values, double *values, ts_error *err);

#endif
