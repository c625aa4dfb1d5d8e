/* Ends the job when this rank has made no progress for too long, wherever it is stuck. A rank cannot tell its own stall
 * from that of one it waits for, so each watches only itself, and sends nothing. Nothing here is collective, and all of
 * it may be called on a ts_comm that has no watchdog. */
#ifndef TS_COMM_WATCHDOG_H
#define TS_COMM_WATCHDOG_H

#include "comm/comm.h"

/* For a failure that may only follow from another rank's end: a GPU faults when a peer's memory goes away. Leaves the
 * launcher time to end this rank first, so that the job's one message is the cause. `comm` must have an `abort`. */
void ts_abort_unless_ended(const ts_comm *comm, const char *message);

/* Gives `comm` one, unless it has a single rank or no `abort`. It rests until the first progress. */
ts_status ts_watchdog_create(ts_comm *comm, ts_error *err);
void ts_watchdog_destroy(ts_comm *comm);

void ts_note_progress(const ts_comm *comm);
void ts_note_step(const ts_comm *comm, int64_t step);

/* Time does not count from here to the next progress. */
void ts_watchdog_rest(const ts_comm *comm);

/* Sets the time that may pass without progress. */
void ts_watchdog_allow(const ts_comm *comm, double timeout_s);

/* The same, but half an hour at least: for work on whole files, which one rank may do while the others wait. */
void ts_watchdog_allow_file_work(const ts_comm *comm, double timeout_s);

#endif
