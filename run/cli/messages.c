#include "run/cli/messages.h"

#include <mpi.h>
#include <stdio.h>

void ts_print_warning(void *context, const char *text)
{
    (void)context;
    fprintf(stderr, "tessera: warning: %s\n", text);
}

void ts_print_news(void *context, ts_news kind, const char *text)
{
    if (kind == TS_WARNING)
        ts_print_warning(context, text);
    else if (kind == TS_NOTICE)
        puts(text);
}

void ts_abort_all_ranks(void *context, int rank, const char *message)
{
    (void)context;
    fprintf(stderr, "tessera: error: rank %d: %s\n", rank, message);
    MPI_Abort(MPI_COMM_WORLD, TS_FAILED);
}
