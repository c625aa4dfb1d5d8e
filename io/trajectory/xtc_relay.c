#include "io/trajectory/xtc_relay.h"

enum { PLACES_TAG = 7005 };

/* The oldest frame goes first, since each step frees the array that the next one fills. */
ts_status ts_xtc_relay_work(ts_xtc_relay *relay, const ts_trajectory_file *file, const ts_frame_head *head,
                            const float *position_nm, ts_error *err)
{
    if (relay->writing.magic)
        TS_TRY(ts_xtc_write_slice(file, &relay->writing, &relay->slice, err));
    if (relay->compressing.magic)
        ts_xtc_compress(file, &relay->compressing, &relay->slice);
    if (position_nm)
        relay->rounding = ts_xtc_round(file, head, position_nm, &relay->slice);
    return TS_OK;
}

/* The size of a step is the one that suits most atoms. */
static void agree_on_packing(const ts_comm *comm, int64_t atoms, ts_xtc_packing *packing)
{
    MPI_Allreduce(MPI_IN_PLACE, packing->lowest, 3, MPI_INT32_T, MPI_MIN, comm->world);
    MPI_Allreduce(MPI_IN_PLACE, packing->highest, 3, MPI_INT32_T, MPI_MAX, comm->world);
    int64_t votes[TS_XTC_STEP_SIZES] = {0};
    votes[packing->step_bits] = atoms;
    ts_comm_sum_integers(comm, votes, TS_XTC_STEP_SIZES);
    packing->step_bits = 0;
    for (int bits = 1; bits < TS_XTC_STEP_SIZES; bits++)
        if (votes[bits] > votes[packing->step_bits])
            packing->step_bits = bits;
}

/* By recursive doubling, since Open MPI's MPI_Exscan passes through the ranks one after another. */
static void agree_on_places(const ts_comm *comm, ts_xtc_frame *frame)
{
    frame->before = (ts_xtc_stretch){0};
    frame->whole = frame->own;
    for (int stride = 1; stride < comm->size; stride *= 2) {
        const int to = comm->rank + stride < comm->size ? comm->rank + stride : MPI_PROC_NULL;
        const int from = comm->rank >= stride ? comm->rank - stride : MPI_PROC_NULL;
        ts_xtc_stretch earlier = {0};
        MPI_Sendrecv(&frame->whole, 2, MPI_UINT64_T, to, PLACES_TAG, &earlier, 2, MPI_UINT64_T, from, PLACES_TAG,
                     comm->world, MPI_STATUS_IGNORE);
        frame->before = ts_xtc_join(earlier, frame->before);
        frame->whole = ts_xtc_join(earlier, frame->whole);
    }
    MPI_Bcast(&frame->whole, 2, MPI_UINT64_T, comm->size - 1, comm->world);
}

/* The end of one frame and the head of the next are written here, while no worker writes: a slice written before them
 * would leave a hole that readers could see. */
ts_status ts_xtc_relay_advance(ts_xtc_relay *relay, const ts_comm *comm, ts_trajectory_file *file, ts_error *err)
{
    if (comm->rank == 0 && relay->writing.magic && ts_xtc_write_end(file, &relay->writing, err) == TS_OK)
        file->frames++;
    relay->writing = relay->compressing;
    relay->compressing = relay->rounding;
    relay->rounding = (ts_xtc_frame){0};
    if (relay->compressing.magic)
        agree_on_packing(comm, relay->slice.count, &relay->compressing.packing);
    if (relay->writing.magic) {
        agree_on_places(comm, &relay->writing);
        ts_comm_broadcast(comm, &file->xtc_bytes, sizeof file->xtc_bytes);
        if (comm->rank == 0 && err->status == TS_OK)
            ts_xtc_write_head(file, &relay->writing, err);
    }
    return ts_agree(comm, err);
}

bool ts_xtc_relay_has_work(const ts_xtc_relay *relay)
{
    return relay->compressing.magic || relay->writing.magic;
}
