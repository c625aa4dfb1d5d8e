/* A library for LD_PRELOAD that makes the end of MPI go wrong.
 *
 *   FAULT_MPI  abort-hangs, abort-crashes, or finalize-stops: rank 1 gets SIGSTOP just before MPI_Finalize */
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_fault(const char *name)
{
    const char *fault = getenv("FAULT_MPI");
    return fault && strcmp(fault, name) == 0;
}

int MPI_Abort(MPI_Comm comm, int errorcode)
{
    while (is_fault("abort-hangs"))
        pause();
    if (is_fault("abort-crashes"))
        raise(SIGSEGV);
    return PMPI_Abort(comm, errorcode);
}

int MPI_Finalize(void)
{
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1 && is_fault("finalize-stops"))
        raise(SIGSTOP);
    return PMPI_Finalize();
}
