#include "comm/totals.h"

#include "comm/watchdog.h"

/* MPI may cut a reduction anywhere between its elements, so each has one of both. */
typedef struct {
    double sum, most;
} total;

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI sets the signature */
static void join_totals(void *from, void *into, int *n, MPI_Datatype *type)
{
    (void)type;
    const total *other = from;
    total *own = into;
    for (int i = 0; i < *n; i++)
        own[i] = (total){own[i].sum + other[i].sum, other[i].most > own[i].most ? other[i].most : own[i].most};
}

ts_status ts_agree_on_totals(const ts_comm *comm, double *sums, int n_sums, double *maxima, int n_maxima, ts_error *err)
{
    ts_note_progress(comm);
    if (comm->size == 1)
        return err->status;
    const int n = n_sums > n_maxima ? n_sums : n_maxima + 1;
    total totals[n];
    for (int i = 0; i < n; i++)
        totals[i] = (total){i < n_sums ? sums[i] : 0, i < n_maxima ? maxima[i] : err->status != TS_OK};

    MPI_Datatype pair;
    MPI_Op join;
    MPI_Type_contiguous(2, MPI_DOUBLE, &pair);
    MPI_Type_commit(&pair);
    MPI_Op_create(join_totals, true, &join);
    MPI_Allreduce(MPI_IN_PLACE, totals, n, pair, join, comm->world);
    MPI_Op_free(&join);
    MPI_Type_free(&pair);

    for (int i = 0; i < n_sums; i++)
        sums[i] = totals[i].sum;
    for (int i = 0; i < n_maxima; i++)
        maxima[i] = totals[i].most;
    const bool has_any_failed = totals[n - 1].most > 0;
    return has_any_failed ? ts_agree(comm, err) : TS_OK;
}
