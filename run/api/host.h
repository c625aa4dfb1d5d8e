/* Sharing a process with its main program, and with other simulations. */
#ifndef TS_RUN_API_HOST_H
#define TS_RUN_API_HOST_H

#include "comm/comm.h"

#include <locale.h>

/* Of the ranks of `given`, or of this process alone for null. Starts MPI if need be, and then ends it at exit. */
ts_status ts_join_mpi(const MPI_Comm *given, ts_comm *comm, ts_error *err);

bool ts_mpi_has_ended(void);

/* Between these two, the thread reads and writes numbers with a decimal point. The second takes what the first gave. */
locale_t ts_begin_plain_numbers(void);
void ts_end_plain_numbers(locale_t before);

/* The same, and it has HDF5 and PnetCDF to itself as well. The first is collective. */
locale_t ts_begin_file_work(const ts_comm *comm);
void ts_end_file_work(locale_t before);

#endif
