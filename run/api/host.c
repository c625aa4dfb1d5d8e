#include "run/api/host.h"

#include "comm/watchdog.h"
#include "src/base/locks.h"

#include <stdlib.h>
#include <time.h>

bool ts_mpi_has_ended(void)
{
    int has_ended;
    MPI_Finalized(&has_ended);
    return has_ended;
}

static void end_mpi(void)
{
    if (!ts_mpi_has_ended())
        ts_comm_stop();
}

static void start_mpi_once(void)
{
    int has_started;
    MPI_Initialized(&has_started);
    if (has_started)
        return;
    ts_start_mpi(NULL, NULL, MPI_THREAD_MULTIPLE);
    atexit(end_mpi);
}

ts_status ts_join_mpi(const MPI_Comm *given, ts_comm *comm, ts_error *err)
{
    if (ts_mpi_has_ended())
        return TS_REFUSE(err, NULL, "MPI has been finalized, and cannot start again; call MPI_Finalize later");
    if (given && *given == MPI_COMM_NULL)
        return TS_REFUSE(err, NULL, "the communicator is MPI_COMM_NULL; create a simulation only on its own ranks");
    ts_take_turn(TS_MPI_SETUP);
    start_mpi_once();
    if (!given)
        *comm = ts_comm_create(MPI_COMM_SELF);
    ts_end_turn(TS_MPI_SETUP);
    if (given)
        *comm = ts_comm_create(*given);
    return TS_OK;
}

locale_t ts_begin_plain_numbers(void)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : (locale_t)0;
}

void ts_end_plain_numbers(locale_t before)
{
    if (before)
        freelocale(uselocale(before));
}

/* Two simulations that each held the lock on some of their ranks would wait for each other for ever, so the ranks take
 * it all together or not at all. Pauses of uneven length keep the two from meeting again. */
locale_t ts_begin_file_work(const ts_comm *comm)
{
    for (;;) {
        const bool has_turn = ts_try_turn(TS_FILE_LIBRARIES);
        double must_wait = !has_turn;
        ts_comm_max(comm, &must_wait, 1);
        ts_note_progress(comm);
        if (must_wait == 0)
            return ts_begin_plain_numbers();
        if (has_turn)
            ts_end_turn(TS_FILE_LIBRARIES);
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        nanosleep(&(struct timespec){.tv_nsec = now.tv_nsec % 997 * 10000}, NULL);
    }
}

void ts_end_file_work(locale_t before)
{
    ts_end_plain_numbers(before);
    ts_end_turn(TS_FILE_LIBRARIES);
}
