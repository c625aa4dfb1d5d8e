/* What signals have asked of this rank. */
#ifndef TS_RUN_CLI_SIGNALS_H
#define TS_RUN_CLI_SIGNALS_H

#include <stdbool.h>

/* From now on the signals of terminals and schedulers are noted, and do not end the process. */
void ts_catch_signals(void);

bool ts_signal_asks_to_stop(void);

/* Until the request is cleared. */
bool ts_signal_asks_to_save(void);
void ts_clear_request_to_save(void);

#endif
