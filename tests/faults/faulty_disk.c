/* A library for LD_PRELOAD that fails, or is stopped or killed in, one call that changes a run's folder.
 *
 *   FAULT_FOLDER  the folder, as a real path
 *   FAULT_TRACE   a file that gets "rank name call" for every such call; the folder's own name is "."
 *   FAULT_AT      "rank name n": that rank's n-th call on that file, from 0. Counting by file keeps threads apart.
 *   FAULT_KIND    once: that call fails; full: so do all later ones that need space; kill: SIGKILL half-way through;
 *                 lost: a write keeps half of its bytes, and reports success; stop: SIGSTOP just before it;
 *                 slow: it starts half a second late
 *   FAULT_FLOCK   the errno of every flock in the folder; with 0 they succeed and lock nothing, as between two hosts */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for RTLD_NEXT */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

typedef enum { SUCCEED, FAIL, DIE, LOSE } fate;

static const char *variable(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value ? value : otherwise;
}

static void trace(const char *place, const char *call)
{
    const char *path = variable("FAULT_TRACE", "");
    const int file = *path ? open(path, O_WRONLY | O_APPEND | O_CREAT, 0666) : -1;
    if (file < 0)
        return;
    dprintf(file, "%s%s\n", place, call);
    close(file);
}

static fate fate_of_path(const char *path, const char *call, bool needs_space)
{
    static atomic_int calls;
    static atomic_bool is_full;
    const char *folder = variable("FAULT_FOLDER", "?"), *target = variable("FAULT_AT", "");
    const char *kind = variable("FAULT_KIND", "once");
    if (strncmp(path, folder, strlen(folder)) != 0)
        return SUCCEED;
    const char *name = path + strlen(folder);
    char place[PATH_MAX];
    snprintf(place, sizeof place, "%s %s ", variable("OMPI_COMM_WORLD_RANK", variable("PMI_RANK", "0")),
             *name ? name + 1 : ".");
    trace(place, call);
    const bool is_hit =
        strncmp(target, place, strlen(place)) == 0 && calls++ == strtol(target + strlen(place), NULL, 10);
    if (is_hit && strcmp(kind, "kill") == 0)
        return DIE;
    if (is_hit && strcmp(kind, "stop") == 0)
        return raise(SIGSTOP) == 0 ? SUCCEED : FAIL;
    if (is_hit && strcmp(kind, "slow") == 0)
        return usleep(500000) == 0 ? SUCCEED : FAIL;
    if (is_hit && strcmp(kind, "lost") == 0)
        return LOSE;
    if (is_hit && strcmp(kind, "full") == 0)
        is_full = true;
    if (!is_hit && !(is_full && needs_space))
        return SUCCEED;
    errno = is_full ? ENOSPC : EIO;
    return FAIL;
}

static bool find_path(int file, char path[PATH_MAX])
{
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    return readlink(link, path, PATH_MAX - 1) >= 0;
}

static fate fate_of(int file, const char *call, bool needs_space)
{
    char path[PATH_MAX] = "";
    return find_path(file, path) ? fate_of_path(path, call, needs_space) : SUCCEED;
}

static bool fails(fate outcome)
{
    if (outcome == DIE)
        raise(SIGKILL);
    return outcome == FAIL;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved */

/* A write that goes wrong has put half of its bytes into the file. */
ssize_t pwrite(int file, const void *data, size_t bytes, off_t offset)
{
    const fate outcome = fate_of(file, "write", true);
    const ssize_t written = REAL(pwrite)(file, data, outcome == SUCCEED ? bytes : bytes / 2, offset);
    return fails(outcome) ? -1 : outcome == LOSE ? (ssize_t)bytes : written;
}

ssize_t pwrite64(int file, const void *data, size_t bytes, off64_t offset)
{
    return pwrite(file, data, bytes, offset);
}

ssize_t pwritev(int file, const struct iovec *pieces, int count, off_t offset)
{
    return fails(fate_of(file, "write", true)) ? -1 : REAL(pwritev)(file, pieces, count, offset);
}

int ftruncate(int file, off_t bytes)
{
    return fails(fate_of(file, "resize", false)) ? -1 : REAL(ftruncate)(file, bytes);
}

int ftruncate64(int file, off64_t bytes)
{
    return ftruncate(file, bytes);
}

int posix_fallocate(int file, off_t offset, off_t bytes)
{
    return fails(fate_of(file, "allocate", true)) ? errno : REAL(posix_fallocate)(file, offset, bytes);
}

int fsync(int file)
{
    return fails(fate_of(file, "sync", false)) ? -1 : REAL(fsync)(file);
}

int flock(int file, int operation)
{
    const char *cause = getenv("FAULT_FLOCK"), *folder = variable("FAULT_FOLDER", "?");
    char path[PATH_MAX] = "";
    if (!cause || !find_path(file, path) || strncmp(path, folder, strlen(folder)) != 0)
        return REAL(flock)(file, operation);
    errno = (int)strtol(cause, NULL, 10);
    return errno ? -1 : 0;
}

/* A test must be able to name the files in a scratch folder, so that keeps its XXXXXX. */
char *mkdtemp(char *path)
{
    const char *folder = variable("FAULT_FOLDER", "?");
    if (strncmp(path, folder, strlen(folder)) != 0)
        return REAL(mkdtemp)(path);
    return mkdir(path, 0700) == 0 ? path : NULL;
}

int rename(const char *from, const char *to)
{
    return fails(fate_of_path(to, "rename", false)) ? -1 : REAL(rename)(from, to);
}

/* The C library's streams write by calls that cannot be replaced, so the end of what they wrote is cut off again. */
static bool spoils(FILE *stream)
{
    const bool is_written = stream && (fcntl(fileno(stream), F_GETFL) & O_ACCMODE) != O_RDONLY;
    const fate outcome = is_written ? fate_of(fileno(stream), "write", true) : SUCCEED;
    struct stat before, after;
    if (outcome != SUCCEED && fstat(fileno(stream), &before) == 0 && REAL(fflush)(stream) == 0 &&
        fstat(fileno(stream), &after) == 0)
        REAL(ftruncate)(fileno(stream), (before.st_size + after.st_size) / 2);
    return fails(outcome);
}

int fflush(FILE *stream)
{
    return spoils(stream) ? EOF : REAL(fflush)(stream);
}

int fclose(FILE *stream)
{
    const bool is_spoilt = spoils(stream);
    return REAL(fclose)(stream) != 0 || is_spoilt ? EOF : 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
