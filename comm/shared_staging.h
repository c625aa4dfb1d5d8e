/* Staging memory that the ranks of a node share. A rank then copies a message to its GPU from where the sender's GPU
 * has put it, and MPI only says that it is there. That saves MPI's copies, which are slower than the bus. */
#ifndef TS_COMM_SHARED_STAGING_H
#define TS_COMM_SHARED_STAGING_H

#include "comm/fabric.h"

/* Collective. Sets shares_staging if it works on every node. */
void ts_try_shared_staging(ts_fabric *fabric);

/* As ts_window_reserve and ts_fabric_reach. The memory is shared only if the fabric says so. */
void ts_reserve_staging_window(ts_fabric *fabric, ts_window *window, size_t bytes);
char *ts_reach_staging(ts_fabric *fabric, const ts_address *address);

void ts_release_shared_staging(ts_fabric *fabric);

#endif
