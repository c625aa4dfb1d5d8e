/* Sums, maxima and the agreement on a failure, in one collective. */
#ifndef TS_COMM_TOTALS_H
#define TS_COMM_TOTALS_H

#include "comm/comm.h"

/* As ts_comm_sum, ts_comm_max and ts_agree, for a few hundred numbers at most. */
ts_status ts_agree_on_totals(const ts_comm *comm, double *sums, int n_sums, double *maxima, int n_maxima,
                             ts_error *err);

#endif
