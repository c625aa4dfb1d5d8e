#include "run/cli/signals.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

/* Any thread may get a signal. */
static atomic_bool asks_to_stop, asks_to_save;

/* Open MPI's launcher sends SIGCONT a second before SIGTERM, and so two before SIGKILL. It also comes after a
 * suspension, so it must not stop the run. */
static void note_signal(int number)
{
    if (number == SIGCONT)
        asks_to_save = true;
    else
        asks_to_stop = true;
}

void ts_catch_signals(void)
{
    static const int numbers[] = {SIGTERM, SIGINT, SIGUSR1, SIGUSR2, SIGXCPU, SIGALRM, SIGCONT};
    struct sigaction note = {.sa_handler = note_signal, .sa_flags = SA_RESTART}, hangup;
    sigemptyset(&note.sa_mask);
    for (size_t n = 0; n < sizeof numbers / sizeof *numbers; n++)
        sigaction(numbers[n], &note, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as it is under nohup */
        sigaction(SIGHUP, &note, NULL);
    /* A closed stdout must not end a run, and a limit on file size should fail a write as a full disk does. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

bool ts_signal_asks_to_stop(void)
{
    return asks_to_stop;
}

bool ts_signal_asks_to_save(void)
{
    return asks_to_save;
}

void ts_clear_request_to_save(void)
{
    asks_to_save = false;
}
