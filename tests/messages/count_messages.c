/* A library for LD_PRELOAD that counts a rank's calls of MPI. At the end it writes them to a file, named after the
 * rank, in the folder MESSAGES_FOLDER: lines of "to RANK n" and "from RANK n" for messages, and "call NAME n" for
 * collectives. It takes every communicator that carries messages for a copy of the world. */
#include <limits.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#pragma GCC visibility push(default)

enum { MOST_RANKS = 4096, MOST_KINDS = 64 };

static long sent[MOST_RANKS], received[MOST_RANKS];

static struct {
    const char *name;
    long calls;
} collectives[MOST_KINDS];

static void count_message(long *by_rank, int rank)
{
    if (rank >= 0 && rank < MOST_RANKS)
        by_rank[rank]++;
}

static void count_collective(const char *name)
{
    int kind = 0;
    while (collectives[kind].name && collectives[kind].name != name)
        kind++;
    collectives[kind].name = name;
    collectives[kind].calls++;
}

/* NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */
#define COUNTED(name, counting, parameters, arguments) \
    int MPI_##name parameters                          \
    {                                                  \
        counting;                                      \
        return PMPI_##name arguments;                  \
    }

#define SENT count_message(sent, peer)
#define RECEIVED count_message(received, peer)
#define MESSAGE int n, MPI_Datatype type, int peer, int tag, MPI_Comm comm
COUNTED(Send, SENT, (const void *data, MESSAGE), (data, n, type, peer, tag, comm))
COUNTED(Ssend, SENT, (const void *data, MESSAGE), (data, n, type, peer, tag, comm))
COUNTED(Isend, SENT, (const void *data, MESSAGE, MPI_Request *r), (data, n, type, peer, tag, comm, r))
COUNTED(Issend, SENT, (const void *data, MESSAGE, MPI_Request *r), (data, n, type, peer, tag, comm, r))
COUNTED(Recv, RECEIVED, (void *data, MESSAGE, MPI_Status *s), (data, n, type, peer, tag, comm, s))
COUNTED(Irecv, RECEIVED, (void *data, MESSAGE, MPI_Request *r), (data, n, type, peer, tag, comm, r))
COUNTED(Sendrecv, (count_message(sent, to), RECEIVED),
        (const void *out, int n_out, MPI_Datatype out_type, int to, int out_tag, void *data, MESSAGE, MPI_Status *s),
        (out, n_out, out_type, to, out_tag, data, n, type, peer, tag, comm, s))

/* Each in its blocking and its non-blocking form. */
#define LIST(...) __VA_ARGS__
#define COLLECTIVE(name, non_blocking, parameters, arguments)                                            \
    COUNTED(name, count_collective(__func__), (parameters MPI_Comm comm), (arguments comm))              \
    COUNTED(non_blocking, count_collective(__func__), (parameters MPI_Comm comm, MPI_Request * request), \
            (arguments comm, request))

#define REDUCTION const void *out, void *in, int n, MPI_Datatype type, MPI_Op op,
#define EVEN_OUT const void *out, int n_out, MPI_Datatype out_type,
#define EVEN_IN void *in, int n_in, MPI_Datatype in_type,
#define UNEVEN_OUT const void *out, const int *n_out, const int *out_at, MPI_Datatype out_type,
#define UNEVEN_IN void *in, const int *n_in, const int *in_at, MPI_Datatype in_type,
COLLECTIVE(Barrier, Ibarrier, , )
COLLECTIVE(Bcast, Ibcast, LIST(void *data, int n, MPI_Datatype type, int root, ), LIST(data, n, type, root, ))
COLLECTIVE(Reduce, Ireduce, LIST(REDUCTION int root, ), LIST(out, in, n, type, op, root, ))
COLLECTIVE(Allreduce, Iallreduce, REDUCTION, LIST(out, in, n, type, op, ))
COLLECTIVE(Scan, Iscan, REDUCTION, LIST(out, in, n, type, op, ))
COLLECTIVE(Exscan, Iexscan, REDUCTION, LIST(out, in, n, type, op, ))
COLLECTIVE(Gather, Igather, LIST(EVEN_OUT EVEN_IN int root, ), LIST(out, n_out, out_type, in, n_in, in_type, root, ))
COLLECTIVE(Scatter, Iscatter, LIST(EVEN_OUT EVEN_IN int root, ), LIST(out, n_out, out_type, in, n_in, in_type, root, ))
COLLECTIVE(Gatherv, Igatherv, LIST(EVEN_OUT UNEVEN_IN int root, ),
           LIST(out, n_out, out_type, in, n_in, in_at, in_type, root, ))
COLLECTIVE(Scatterv, Iscatterv, LIST(UNEVEN_OUT EVEN_IN int root, ),
           LIST(out, n_out, out_at, out_type, in, n_in, in_type, root, ))
COLLECTIVE(Allgather, Iallgather, EVEN_OUT EVEN_IN, LIST(out, n_out, out_type, in, n_in, in_type, ))
COLLECTIVE(Allgatherv, Iallgatherv, EVEN_OUT UNEVEN_IN, LIST(out, n_out, out_type, in, n_in, in_at, in_type, ))
COLLECTIVE(Alltoall, Ialltoall, EVEN_OUT EVEN_IN, LIST(out, n_out, out_type, in, n_in, in_type, ))
COLLECTIVE(Alltoallv, Ialltoallv, UNEVEN_OUT UNEVEN_IN, LIST(out, n_out, out_at, out_type, in, n_in, in_at, in_type, ))

/* What MPI-IO sends cannot be seen from here, but that it is used can. */
COUNTED(File_open, count_collective(__func__),
        (MPI_Comm comm, const char *path, int mode, MPI_Info info, MPI_File *file), (comm, path, mode, info, file))
/* NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name) */

int MPI_Finalize(void)
{
    int own;
    char path[PATH_MAX];
    const char *folder = getenv("MESSAGES_FOLDER");
    PMPI_Comm_rank(MPI_COMM_WORLD, &own);
    snprintf(path, sizeof path, "%s/%d", folder ? folder : ".", own);
    FILE *file = fopen(path, "w");
    if (!file)
        return PMPI_Abort(MPI_COMM_WORLD, 1);
    for (int rank = 0; rank < MOST_RANKS; rank++)
        if (rank != own && sent[rank] + received[rank] > 0)
            fprintf(file, "to %d %ld\nfrom %d %ld\n", rank, sent[rank], rank, received[rank]);
    for (int kind = 0; collectives[kind].name; kind++)
        fprintf(file, "call %s %ld\n", collectives[kind].name, collectives[kind].calls);
    fclose(file);
    return PMPI_Finalize();
}

#pragma GCC visibility pop
