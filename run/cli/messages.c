#include "run/cli/messages.h"

#include "run/api/host.h"

#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { ABORT_SECONDS = 5 };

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

static void leave(int number)
{
    (void)number;
    _exit(TS_FAILED);
}

/* Another thread may be inside MPI or hold the lock of stderr, so what follows this may hang or crash. */
static void ensure_exit(void)
{
    static const int numbers[] = {SIGALRM, SIGSEGV, SIGBUS, SIGABRT};
    struct sigaction action = {.sa_handler = leave};
    sigemptyset(&action.sa_mask);
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t n = 0; n < sizeof numbers / sizeof *numbers; n++) {
        sigaction(numbers[n], &action, NULL);
        sigaddset(&caught, numbers[n]);
    }
    pthread_sigmask(SIG_UNBLOCK, &caught, NULL);
    alarm(ABORT_SECONDS);
}

void ts_abort_all_ranks(void *context, int rank, const char *message)
{
    (void)context;
    ensure_exit();
    fprintf(stderr, "tessera: error: rank %d: %s\n", rank, message);
    /* Only the launcher can end a rank that is stopped, and not every launcher does so when another merely exits. */
    if (!ts_mpi_has_ended())
        MPI_Abort(MPI_COMM_WORLD, TS_FAILED);
    _exit(TS_FAILED);
}
