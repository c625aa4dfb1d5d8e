#include "comm/comm.h"

#include "comm/watchdog.h"

#include <limits.h>
#include <signal.h>

ts_comm ts_comm_create(MPI_Comm ranks)
{
    ts_comm comm = {.gpu = -1};
    MPI_Comm_dup(ranks, &comm.world);
    MPI_Comm_rank(comm.world, &comm.rank);
    MPI_Comm_size(comm.world, &comm.size);
    MPI_Comm_split_type(comm.world, MPI_COMM_TYPE_SHARED, comm.rank, MPI_INFO_NULL, &comm.node);
    MPI_Comm_rank(comm.node, &comm.local_rank);
    MPI_Comm_size(comm.node, &comm.local_size);
    return comm;
}

void ts_comm_destroy(ts_comm *comm)
{
    MPI_Comm_free(&comm->node);
    MPI_Comm_free(&comm->world);
}

void ts_start_mpi(int *argc, char ***argv, int thread_level)
{
    int provided;
    /* UCX takes SIGHUP for its debugging, which would hide that nohup has had it ignored. */
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    MPI_Init_thread(argc, argv, thread_level, &provided);
    sigaction(SIGHUP, &hangup, NULL);
}

ts_comm ts_comm_start(int *argc, char ***argv)
{
    ts_start_mpi(argc, argv, MPI_THREAD_FUNNELED);
    return ts_comm_create(MPI_COMM_WORLD);
}

void ts_comm_stop(void)
{
    MPI_Finalize();
}

ts_status ts_agree(const ts_comm *comm, ts_error *err)
{
    int first_failed = err->status == TS_OK ? comm->size : comm->rank;
    MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, comm->world);
    if (first_failed < comm->size)
        MPI_Bcast(err, offsetof(ts_error, listener), MPI_BYTE, first_failed, comm->world);
    ts_note_progress(comm);
    return err->status;
}

void ts_comm_sum(const ts_comm *comm, double *values, int n)
{
    MPI_Allreduce(MPI_IN_PLACE, values, n, MPI_DOUBLE, MPI_SUM, comm->world);
}

void ts_comm_sum_integers(const ts_comm *comm, int64_t *values, int n)
{
    MPI_Allreduce(MPI_IN_PLACE, values, n, MPI_INT64_T, MPI_SUM, comm->world);
}

void ts_comm_max(const ts_comm *comm, double *values, int n)
{
    MPI_Allreduce(MPI_IN_PLACE, values, n, MPI_DOUBLE, MPI_MAX, comm->world);
}

MPI_Datatype ts_create_record_type(size_t record_bytes)
{
    MPI_Datatype record;
    MPI_Type_contiguous((int)record_bytes, MPI_BYTE, &record);
    MPI_Type_commit(&record);
    return record;
}

void ts_comm_gather_records(const ts_comm *comm, size_t record_bytes, const int *starts, void *records)
{
    int counts[comm->size];
    for (int r = 0; r < comm->size; r++)
        counts[r] = starts[r + 1] - starts[r];
    MPI_Datatype record = ts_create_record_type(record_bytes);
    MPI_Allgatherv(MPI_IN_PLACE, 0, record, records, counts, starts, record, comm->world);
    MPI_Type_free(&record);
}

void ts_comm_broadcast(const ts_comm *comm, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += INT_MAX)
        MPI_Bcast((char *)data + done, bytes - done < INT_MAX ? (int)(bytes - done) : INT_MAX, MPI_BYTE, 0,
                  comm->world);
}
