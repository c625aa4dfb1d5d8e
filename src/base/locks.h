/* The only state that the simulations of a process share: a lock for each library that is not safe for threads. */
#ifndef TS_BASE_LOCKS_H
#define TS_BASE_LOCKS_H

#include <stdbool.h>

typedef enum {
    TS_MPI_SETUP,      /* starting MPI, and copying MPI_COMM_SELF */
    TS_FILE_LIBRARIES, /* HDF5 and PnetCDF */
    TS_FFTW_PLANNER,
    TS_SHARED_LIBRARIES
} ts_shared_library;

void ts_take_turn(ts_shared_library library);
bool ts_try_turn(ts_shared_library library);
void ts_end_turn(ts_shared_library library);

#endif
