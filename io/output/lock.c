/* A run holds flock on `.lock` where it can. It also creates `.owner`, which one process alone can do on any file
 * system, names its process in there, and touches it every second. That file is abandoned if the process is gone, or,
 * where it cannot be seen from here, if the touching has stopped. No two hosts' clocks are compared. */
#include "io/output/lock.h"

#include "io/output/files.h"
#include "io/output/shared_file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { BEAT_SECONDS = 1, LEASE_SECONDS = 10, LOOKS_A_SECOND = 4, TEXT_BYTES = 512, MOST_CLAIMS = 8 };

struct ts_lock {
    const char *folder;
    char path[TS_PATH_BYTES];
    int flocked, owned; /* descriptors, or -1 */
    atomic_bool is_lost;
    atomic_long beaten_s;
    bool has_thread, is_ending, follows_silence;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t ending;
};

/* An owner's file as it was at one look. */
typedef struct {
    struct stat status;
    char text[TEXT_BYTES];
} sighting;

static bool read_file(const char *path, sighting *seen)
{
    *seen = (sighting){0};
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool is_read = fstat(descriptor, &seen->status) == 0 && read(descriptor, seen->text, TEXT_BYTES - 1) >= 0;
    close(descriptor);
    return is_read;
}

static bool is_unchanged(const char *path, const sighting *before)
{
    sighting now;
    ts_forget_cached(path);
    return read_file(path, &now) && now.status.st_ino == before->status.st_ino &&
           now.status.st_mtime == before->status.st_mtime && strcmp(now.text, before->text) == 0;
}

/* The kernel and namespace in which process IDs mean what they mean here. Empty if unknown. */
static void name_process_table(char name[TEXT_BYTES])
{
    sighting boot;
    struct stat space;
    *name = '\0';
    if (read_file("/proc/sys/kernel/random/boot_id", &boot) && stat("/proc/self/ns/pid", &space) == 0)
        snprintf(name, TEXT_BYTES, "%.36s/%ju", boot.text, (uintmax_t)space.st_ino);
}

/* Tells a process from a later one with its ID. 0 for one that has ended or is hidden. */
static unsigned long long birth_of(long process)
{
    enum { FIELDS_FROM_NAME_TO_BIRTH = 20 };
    char path[64];
    sighting seen;
    snprintf(path, sizeof path, "/proc/%ld/stat", process);
    const char *field = read_file(path, &seen) ? strrchr(seen.text, ')') : NULL;
    if (!field || strncmp(field, ") Z", 3) == 0)
        return 0;
    for (int k = 0; field && k < FIELDS_FROM_NAME_TO_BIRTH; k++)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) : 0;
}

/* The file's own number tells it from a copy. A file that stays empty, as on a full disk, still keeps others out. */
static void sign(int descriptor)
{
    char table[TEXT_BYTES], host[128] = "";
    struct stat status = {0};
    name_process_table(table);
    gethostname(host, sizeof host - 1);
    fstat(descriptor, &status);
    dprintf(descriptor, "%s %ld %llu %ju %s\n", table, (long)getpid(), birth_of(getpid()), (uintmax_t)status.st_ino,
            host);
    fdatasync(descriptor);
}

static bool is_abandoned(ts_lock *lock, const char *path, const sighting *seen)
{
    char table[TEXT_BYTES], *rest;
    name_process_table(table);
    if (*table && strncmp(seen->text, table, strlen(table)) == 0 && seen->text[strlen(table)] == ' ') {
        const long process = strtol(seen->text + strlen(table), &rest, 10);
        const unsigned long long birth = strtoull(rest, &rest, 10), found = birth_of(process);
        if (birth && found == birth && strtoull(rest, NULL, 10) == seen->status.st_ino)
            return false;
        if (birth && found != birth && seen->status.st_uid == geteuid()) /* Other users' may be hidden. */
            return true;
    }
    for (int look = 0; look < LEASE_SECONDS * LOOKS_A_SECOND; look++) {
        for (struct timespec left = {.tv_nsec = 1000000000 / LOOKS_A_SECOND}; nanosleep(&left, &left) != 0;)
            continue;
        if (!is_unchanged(path, seen))
            return false;
    }
    lock->follows_silence = true;
    return true;
}

/* Returns a descriptor, or -1 with EEXIST if another run has the file. Of two runs that find it abandoned, only the one
 * that gets the file with the next longer name may replace it. */
/* NOLINTNEXTLINE(misc-no-recursion): a claim can be abandoned too */
static int claim(ts_lock *lock, const char *path, int claims_left)
{
    ts_forget_cached(path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor >= 0)
        sign(descriptor);
    if (descriptor >= 0 || errno != EEXIST)
        return descriptor;
    sighting seen;
    if (claims_left > 0 && read_file(path, &seen) && is_abandoned(lock, path, &seen)) {
        char next[TS_PATH_BYTES + 1];
        snprintf(next, sizeof next, "%s+", path);
        descriptor = claim(lock, next, claims_left - 1);
        if (descriptor < 0 || (is_unchanged(path, &seen) && rename(next, path) == 0))
            return descriptor;
        close(descriptor);
        unlink(next);
    }
    errno = EEXIST;
    return -1;
}

static long seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec;
}

static bool is_overdue(const ts_lock *lock)
{
    return seconds_now() - lock->beaten_s > LEASE_SECONDS / 2;
}

/* A clean-up may remove the file. While it was being touched no other run can have had the folder, so it is made anew.
 */
static bool restore(ts_lock *lock)
{
    const int descriptor = is_overdue(lock) || lock->is_lost ? -1 : claim(lock, lock->path, 0);
    if (descriptor < 0)
        return false;
    dup2(descriptor, lock->owned);
    close(descriptor);
    return true;
}

/* Touching comes first, so that a run which is watching sees it before this one goes on. */
static void beat(ts_lock *lock)
{
    const long began_s = seconds_now();
    futimens(lock->owned, NULL);
    if (is_overdue(lock))
        ts_forget_cached(lock->path);
    struct stat own, named;
    const bool is_seen = fstat(lock->owned, &own) == 0 && stat(lock->path, &named) == 0;
    if (is_seen ? own.st_ino != named.st_ino : (errno == ENOENT || errno == ESTALE) && !restore(lock))
        lock->is_lost = true;
    lock->beaten_s = began_s;
}

static void *keep_beating(void *context)
{
    ts_lock *lock = context;
    pthread_mutex_lock(&lock->mutex);
    while (!lock->is_ending) {
        struct timespec next;
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_sec += BEAT_SECONDS;
        if (pthread_cond_timedwait(&lock->ending, &lock->mutex, &next) == ETIMEDOUT)
            beat(lock);
    }
    pthread_mutex_unlock(&lock->mutex);
    return NULL;
}

static ts_status refuse(const char *folder, ts_error *err)
{
    const ts_origin origin = ts_origin_at(folder, 0);
    ts_fail(err, TS_BAD_INPUT, &origin, "locked by a run that is writing to it");
    return ts_advise(err, "wait for that run, or choose another --out");
}

static ts_status take(ts_lock *lock, ts_error *err)
{
    ts_path_in(lock->folder, ".lock", lock->path);
    ts_forget_cached(lock->path);
    if (access(lock->folder, W_OK) == 0) /* An old lock can be opened in a read-only folder too. */
        lock->flocked = open(lock->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock->flocked < 0)
        return ts_fail_on_file(err, TS_BAD_INPUT, "write to the folder", lock->folder);
    if (flock(lock->flocked, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        refuse(lock->folder, err);
        return ts_advise(err, "if its host has gone down, remove %s", lock->path);
    }
    ts_path_in(lock->folder, ".owner", lock->path);
    lock->owned = claim(lock, lock->path, MOST_CLAIMS);
    if (lock->owned < 0)
        return errno == EEXIST ? refuse(lock->folder, err)
                               : ts_fail_on_file(err, TS_BAD_INPUT, "write to the folder", lock->folder);
    lock->beaten_s = seconds_now();
    lock->has_thread = pthread_create(&lock->thread, NULL, keep_beating, lock) == 0;
    return lock->has_thread ? TS_OK : ts_out_of_memory(err, "the folder's lock");
}

ts_status ts_lock_create(const char *folder, ts_lock **out, ts_error *err)
{
    *out = malloc(sizeof **out);
    if (!*out)
        return ts_out_of_memory(err, "the folder's lock");
    **out = (ts_lock){.folder = folder,
                      .flocked = -1,
                      .owned = -1,
                      .mutex = PTHREAD_MUTEX_INITIALIZER,
                      .ending = PTHREAD_COND_INITIALIZER};
    if (take(*out, err) != TS_OK)
        ts_lock_destroy(out);
    return err->status;
}

/* `.lock` stays: removing it would let two later runs lock two different files. */
void ts_lock_destroy(ts_lock **lock)
{
    ts_lock *held = *lock;
    if (!held)
        return;
    if (held->has_thread) {
        pthread_mutex_lock(&held->mutex);
        held->is_ending = true;
        pthread_cond_signal(&held->ending);
        pthread_mutex_unlock(&held->mutex);
        pthread_join(held->thread, NULL);
    }
    if (held->owned >= 0) {
        beat(held);
        close(held->owned); /* NFS would keep an open file under another name. */
        if (!held->is_lost)
            unlink(held->path);
    }
    if (held->flocked >= 0)
        close(held->flocked);
    free(held);
    *lock = NULL;
}

bool ts_lock_follows_silence(const ts_lock *lock)
{
    return lock->follows_silence;
}

ts_status ts_lock_check(ts_lock *lock, ts_error *err)
{
    if (is_overdue(lock))
        beat(lock);
    if (!lock->is_lost)
        return TS_OK;
    const ts_origin origin = ts_origin_at(lock->folder, 0);
    ts_fail(err, TS_FAILED, &origin, "another run has taken the folder, or the folder was removed");
    return ts_advise(err, "this run writes no more; if no other goes on there, use --restart auto");
}
