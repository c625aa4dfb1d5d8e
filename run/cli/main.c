#include "comm/watchdog.h"
#include "io/checkpoint/checkpoint.h"
#include "run/cli/commands.h"
#include "run/cli/messages.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static ts_status dispatch(const ts_comm *comm, const ts_options *options, ts_error *err)
{
    if (!options->help && !options->version)
        return options->command->execute(comm, options, err);
    if (comm->rank == 0 && options->help)
        ts_print_help(options->command);
    else if (comm->rank == 0)
        printf("tessera %s\n", TS_VERSION);
    return TS_OK;
}

/* Where stdout is the result, losing it is a failure. A run's result is its folder. */
static ts_status deliver_stdout(const ts_comm *comm, const ts_options *options, ts_error *err)
{
    if ((fflush(stdout) != 0 || ferror(stdout)) && !options->out)
        ts_fail(err, TS_FAILED, NULL, "cannot write to standard output: %s", strerror(errno));
    return ts_agree(comm, err);
}

/* Saves two nodes of a graph for each exchange. It holds for the whole process, so the library leaves it to its caller.
 */
static void tune_nccl(void)
{
    setenv("NCCL_GRAPH_MIXING_SUPPORT", "0", false);
}

int main(int argc, char **argv)
{
    ts_checkpoint_prepare_libraries();
    tune_nccl();
    ts_comm comm = ts_comm_start(&argc, &argv);
    comm.abort = ts_abort_all_ranks;
    ts_error err = {.listener = &(ts_listener){.hear = ts_print_news}};
    ts_options options;
    ts_watchdog_create(&comm, &err);
    ts_note_progress(&comm);
    ts_status status = ts_agree(&comm, &err);
    if (status == TS_OK)
        status = ts_parse_options(argc, argv, &options, &err);
    if (status == TS_OK)
        status = dispatch(&comm, &options, &err);
    if (status == TS_OK)
        status = deliver_stdout(&comm, &options, &err);
    if (comm.rank == 0 && status != TS_OK && status != TS_STOPPED)
        fprintf(stderr, "tessera: error: %s\n", err.message);
    ts_comm_stop();
    ts_watchdog_destroy(&comm);
    return (int)status;
}
