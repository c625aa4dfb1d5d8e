/* Measuring a step without waiting for it: its tally goes into a log on the device. */
#ifndef TS_RUN_STEP_LOG_H
#define TS_RUN_STEP_LOG_H

#include "run/step/state.h"
#include "src/device/tally_log.h"

/* Once the modules have claimed their sums. */
void ts_open_log(ts_simulation *sim);

/* One of these two follows ts_compute_forces with a tally. The first only queues kernels, and puts the tally to the
 * `uses` of tally_log.h. */
void ts_close_tally(ts_simulation *sim, int uses);
void ts_drop_tally(ts_simulation *sim);

/* Tells the host of an entry that has been queued or replayed. */
void ts_expect_in_log(ts_simulation *sim, ts_log_entry entry);

/* The first queues the log's copy to the host. The second is collective, once that has arrived, and empties the log: it
 * holds the reports for output, brings the host's box up to date, and puts the sums of a row for the caller into
 * `live`. */
void ts_send_for_log(ts_simulation *sim);
void ts_read_log(ts_simulation *sim, ts_live *live);

#endif
