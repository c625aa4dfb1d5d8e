/* The messages of an exchange that go through MPI. */
#ifndef TS_COMM_MPI_TRANSFERS_H
#define TS_COMM_MPI_TRANSFERS_H

#include "comm/exchange.h"

/* Makes room for sending either side. A failure is the processor's to report. */
void ts_mpi_transfer_reserve(ts_exchange *exchange);
void ts_mpi_transfer_destroy(ts_mpi_transfer **transfer);

/* As ts_exchange_start and ts_exchange_finish. */
void ts_mpi_transfer_start(ts_exchange *exchange, int from);
void ts_mpi_transfer_finish(ts_exchange *exchange, int from);

#endif
