#include "comm/watchdog.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { TICKS_A_SECOND = 4, NS_A_SECOND = 1000000000, FILE_WORK_S = 1800, STACK_BYTES = 1 << 20 };

/* A launcher takes up to two seconds to end the other ranks. */
enum { TURN_S = 3 };

typedef enum { RESTING, MOVED, QUIET } activity;

struct ts_watchdog {
    ts_comm comm;
    _Atomic activity state;
    _Atomic int64_t step; /* -1 before the first */
    _Atomic double timeout_s;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t ending;
    bool is_ending;
};

/* All ranks stall together. They take turns, in groups that double, so that the lowest one alive speaks for the job. */
static int delay_s(int rank)
{
    int delay = 0;
    for (; rank > 0; rank /= 2)
        delay += TURN_S;
    return delay;
}

static void end_job(const ts_watchdog *dog, double quiet_s)
{
    char host[256] = "", when[64] = "before the first step", message[640];
    gethostname(host, sizeof host - 1);
    const int64_t step = dog->step;
    if (step >= 0)
        snprintf(when, sizeof when, "at step %" PRId64, step);
    snprintf(message, sizeof message,
             "no progress for %.0f s on host %s %s, so this rank or another has died or stalled; check the nodes, "
             "their GPUs and the file system, and restart from the last checkpoint; if the job was only slow, raise "
             "parallel.timeout",
             quiet_s, host, when);
    dog->comm.abort(dog->comm.abort_context, dog->comm.rank, message);
}

void ts_abort_unless_ended(const ts_comm *comm, const char *message)
{
    ts_note_progress(comm);
    /* The launcher's first signals may be ones that the program handles. */
    struct timespec left = {.tv_sec = comm->size > 1 ? TURN_S : 0};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        ;
    comm->abort(comm->abort_context, comm->rank, message);
}

/* False if the watchdog is being destroyed. */
static bool await_tick(ts_watchdog *dog)
{
    struct timespec next;
    clock_gettime(CLOCK_MONOTONIC, &next);
    next.tv_nsec += NS_A_SECOND / TICKS_A_SECOND;
    next.tv_sec += next.tv_nsec / NS_A_SECOND;
    next.tv_nsec %= NS_A_SECOND;
    pthread_mutex_lock(&dog->mutex);
    int outcome = 0;
    while (!dog->is_ending && outcome != ETIMEDOUT)
        outcome = pthread_cond_timedwait(&dog->ending, &dog->mutex, &next);
    const bool goes_on = !dog->is_ending;
    pthread_mutex_unlock(&dog->mutex);
    return goes_on;
}

/* It counts ticks and reads no clock, so a suspension of any length is one tick. */
static void *watch(void *context)
{
    ts_watchdog *dog = context;
    double quiet_s = 0;
    while (await_tick(dog)) {
        /* Read before the state, so that a shorter timeout is never held against the time before it was set. */
        const double timeout_s = dog->timeout_s;
        activity seen = MOVED;
        atomic_compare_exchange_strong(&dog->state, &seen, QUIET);
        quiet_s = seen == QUIET ? quiet_s + 1.0 / TICKS_A_SECOND : 0;
        if (quiet_s >= timeout_s + delay_s(dog->comm.rank)) {
            end_job(dog, quiet_s);
            break;
        }
    }
    return NULL;
}

/* The thread inherits a mask that leaves all signals to the program's own threads. */
static bool start_thread(ts_watchdog *dog)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    /* A program's thread-local variables may need more than the small stack. */
    const bool has_started = pthread_create(&dog->thread, &attributes, watch, dog) == 0 ||
                             pthread_create(&dog->thread, NULL, watch, dog) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

static void release(ts_watchdog *dog)
{
    pthread_cond_destroy(&dog->ending);
    pthread_mutex_destroy(&dog->mutex);
    free(dog);
}

ts_status ts_watchdog_create(ts_comm *comm, ts_error *err)
{
    if (comm->size == 1 || !comm->abort)
        return TS_OK;
    ts_watchdog *dog = malloc(sizeof *dog);
    if (!dog)
        return ts_out_of_memory(err, "the watchdog");
    *dog = (ts_watchdog){.comm = *comm, .state = RESTING, .step = -1, .timeout_s = FILE_WORK_S};
    pthread_mutex_init(&dog->mutex, NULL);
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&dog->ending, &steady);
    pthread_condattr_destroy(&steady);
    if (!start_thread(dog)) {
        release(dog);
        return ts_out_of_memory(err, "the watchdog's thread");
    }
    comm->watchdog = dog;
    return TS_OK;
}

void ts_watchdog_destroy(ts_comm *comm)
{
    ts_watchdog *dog = comm->watchdog;
    if (!dog)
        return;
    comm->watchdog = NULL;
    pthread_mutex_lock(&dog->mutex);
    dog->is_ending = true;
    pthread_cond_signal(&dog->ending);
    pthread_mutex_unlock(&dog->mutex);
    pthread_join(dog->thread, NULL);
    release(dog);
}

void ts_note_progress(const ts_comm *comm)
{
    if (comm->watchdog)
        atomic_store_explicit(&comm->watchdog->state, MOVED, memory_order_relaxed);
}

void ts_note_step(const ts_comm *comm, int64_t step)
{
    if (comm->watchdog)
        atomic_store_explicit(&comm->watchdog->step, step, memory_order_relaxed);
    ts_note_progress(comm);
}

void ts_watchdog_rest(const ts_comm *comm)
{
    if (comm->watchdog)
        comm->watchdog->state = RESTING;
}

void ts_watchdog_allow(const ts_comm *comm, double timeout_s)
{
    ts_note_progress(comm);
    if (comm->watchdog)
        comm->watchdog->timeout_s = timeout_s;
}

void ts_watchdog_allow_file_work(const ts_comm *comm, double timeout_s)
{
    ts_watchdog_allow(comm, fmax(timeout_s, FILE_WORK_S));
}
