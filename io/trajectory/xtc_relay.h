/* XTC on several ranks, each of which compresses and writes its own atoms.
 *
 * The ranks must agree on a frame's packing before they compress it, and on their places before they write it. So a
 * frame takes three rounds of the workers, between which the main threads talk, and up to three are under way. */
#ifndef TS_IO_TRAJECTORY_XTC_RELAY_H
#define TS_IO_TRAJECTORY_XTC_RELAY_H

#include "comm/comm.h"
#include "io/trajectory/xtc.h"

/* It starts as zeros, except for the slice. A frame whose magic number is 0 is absent. */
typedef struct {
    ts_xtc_slice slice;
    ts_xtc_frame rounding, compressing, writing;
} ts_xtc_relay;

/* A worker's round. `position_nm` is null if no new frame joins. */
ts_status ts_xtc_relay_work(ts_xtc_relay *relay, const ts_trajectory_file *file, const ts_frame_head *head,
                            const float *position_nm, ts_error *err);

/* Moves each frame on, once after every round that has succeeded on all ranks. Collective. */
ts_status ts_xtc_relay_advance(ts_xtc_relay *relay, const ts_comm *comm, ts_trajectory_file *file, ts_error *err);

/* Whether it needs another round. */
bool ts_xtc_relay_has_work(const ts_xtc_relay *relay);

#endif
