/* How the program answers what the library has to say. */
#ifndef TS_RUN_CLI_MESSAGES_H
#define TS_RUN_CLI_MESSAGES_H

#include "src/base/error.h"

void ts_print_warning(void *context, const char *text);
void ts_print_news(void *context, ts_news kind, const char *text);

/* Ends this process within seconds, whatever MPI does. Any thread may call it. */
void ts_abort_all_ranks(void *context, int rank, const char *message);

#endif
