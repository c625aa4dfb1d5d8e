/* Trying the routes at start-up. All of it is collective, and none of it hangs on a route that does not work. */
#ifndef TS_COMM_TRIALS_H
#define TS_COMM_TRIALS_H

#include "comm/fabric.h"

/* Gives the peer route to those `members` of the node that pass. Returns one that failed, either way, or -1. */
int ts_try_peers(ts_fabric *fabric, const int *members);

/* Each tries pairs of ranks that still have the host's route: NCCL any, and MPI those within a node too if `in_nodes`.
 * All ranks get the same cause of a failure in `why`. */
ts_status ts_try_nccl(ts_fabric *fabric, double timeout_s, ts_error *why);
ts_status ts_try_cuda_mpi(ts_fabric *fabric, const ts_settings *settings, bool in_nodes, ts_error *why);

#endif
