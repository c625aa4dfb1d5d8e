/* The ranks of a run. Everything that takes a ts_comm here is collective. */
#ifndef TS_COMM_COMM_H
#define TS_COMM_COMM_H

#include "src/base/error.h"

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ts_watchdog ts_watchdog;

typedef struct {
    MPI_Comm world, node;
    int rank, size;
    int local_rank, local_size; /* within the node */
    int gpu;                    /* the index of this rank's, or -1 to choose it by local_rank */
    /* Must end every rank. It is for a GPU that fails while others wait for its signal, which no message can reach, and
     * for the watchdog, which calls it from its own thread. Where it is null, GPUs do not signal each other. */
    void (*abort)(void *context, int rank, const char *message);
    void *abort_context;
    ts_watchdog *watchdog; /* or null */
} ts_comm;

/* Of the same ranks, with communicators of its own, so that its messages never meet those of the caller. */
ts_comm ts_comm_create(MPI_Comm ranks);
void ts_comm_destroy(ts_comm *comm);

/* Starts MPI, for threads at up to that level. */
void ts_start_mpi(int *argc, char ***argv, int thread_level);

/* For a main program: the first starts MPI and gives all its ranks, and the second ends it. */
ts_comm ts_comm_start(int *argc, char ***argv);
void ts_comm_stop(void);

/* Gives every rank the failure of the lowest rank that has one in `err`, and returns its status. */
ts_status ts_agree(const ts_comm *comm, ts_error *err);

void ts_comm_sum(const ts_comm *comm, double *values, int n);
void ts_comm_sum_integers(const ts_comm *comm, int64_t *values, int n);
void ts_comm_max(const ts_comm *comm, double *values, int n);

/* Not collective. The caller frees it. */
MPI_Datatype ts_create_record_type(size_t record_bytes);

/* Gives every rank all the records, of which rank r has those from starts[r] up to starts[r + 1]. */
void ts_comm_gather_records(const ts_comm *comm, size_t record_bytes, const int *starts, void *records);

/* From rank 0. */
void ts_comm_broadcast(const ts_comm *comm, void *data, size_t bytes);

#endif
