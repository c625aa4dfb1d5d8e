/* A library for LD_PRELOAD that spoils the large messages that a rank sends from host memory.
 *
 *   FAULT_BYTES  the size from which it does
 *   FAULT_KIND   garble: the last byte changes; kill: the rank dies */
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

int MPI_Isend(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm, MPI_Request *request)
{
    const char *least = getenv("FAULT_BYTES"), *kind = getenv("FAULT_KIND");
    int size;
    PMPI_Type_size(datatype, &size);
    const long bytes = (long)count * size;
    if (least && kind && bytes >= strtol(least, NULL, 10)) {
        if (strcmp(kind, "kill") == 0)
            raise(SIGKILL);
        ((unsigned char *)buf)[bytes - 1]++;
    }
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}
