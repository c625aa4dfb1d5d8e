/* The ranks write a file and put it in place as they do a checkpoint, through the same calls. */
#include "run/doctor/folder_trial.h"

#include "io/output/files.h"
#include "io/output/folder.h"
#include "io/output/shared_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The ranks' pieces alternate, and several lie in each page. A second file takes the names that the first had, which a
 * client may have cached. */
enum { PIECE_BYTES = 1237, PIECES = 8, FILES = 2 };

static void find_existing(const char *out, char path[TS_PATH_BYTES])
{
    snprintf(path, TS_PATH_BYTES, "%s", out);
    while (lstat(path, &(struct stat){0}) != 0 && errno == ENOENT) {
        char *slash = strrchr(path, '/');
        if (!slash || slash == path) {
            snprintf(path, TS_PATH_BYTES, "%s", slash ? "/" : ".");
            return;
        }
        *slash = '\0';
    }
}

static ts_status make_scratch(const char *out, char scratch[TS_PATH_BYTES], ts_error *err)
{
    char parent[TS_PATH_BYTES];
    ts_folder named;
    TS_TRY(ts_folder_name(out, &named, err));
    find_existing(out, parent);
    ts_path_in(parent, "tessera-doctor-XXXXXX", scratch);
    return mkdtemp(scratch) ? TS_OK : ts_fail_on_file(err, TS_FAILED, "write to the folder", parent);
}

static ts_status create_file(const char *path, int ranks, ts_error *err)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    const bool is_sized = descriptor >= 0 && ftruncate(descriptor, (off_t)ranks * PIECES * PIECE_BYTES) == 0;
    return ts_sync_and_close(descriptor, is_sized, path, err);
}

/* Fills a rank's piece, with no zeros, and returns its offset. */
static int64_t make_piece(const ts_comm *comm, int file, int rank, int piece, unsigned char bytes[PIECE_BYTES])
{
    const int64_t offset = ((int64_t)piece * comm->size + rank) * PIECE_BYTES;
    for (int i = 0; i < PIECE_BYTES; i++)
        bytes[i] = (unsigned char)(1 + (offset + i + (int64_t)100 * file) % 251);
    return offset;
}

static ts_status write_pieces(const ts_comm *comm, int file, int descriptor, const char *path, ts_error *err)
{
    bool is_written = true;
    for (int piece = 0; piece < PIECES && is_written; piece++) {
        unsigned char bytes[PIECE_BYTES];
        const int64_t offset = make_piece(comm, file, comm->rank, piece, bytes);
        is_written = ts_write_at(descriptor, offset, bytes, sizeof bytes);
    }
    ts_sync_and_close(descriptor, is_written, path, err);
    return ts_agree(comm, err);
}

static ts_status read_neighbours_pieces(const ts_comm *comm, int file, const char *path, ts_error *err)
{
    const int writer = (comm->rank + 1) % comm->size;
    int descriptor;
    TS_TRY(ts_open_shared(comm, path, O_RDONLY, &descriptor, err));
    for (int piece = 0; piece < PIECES && err->status == TS_OK; piece++) {
        unsigned char expected[PIECE_BYTES], found[PIECE_BYTES];
        const int64_t offset = make_piece(comm, file, writer, piece, expected);
        const ssize_t bytes = pread(descriptor, found, sizeof found, offset);
        if (bytes < 0)
            ts_fail_on_file(err, TS_FAILED, "read", path);
        else if (bytes != PIECE_BYTES || memcmp(found, expected, sizeof found) != 0)
            ts_fail(err, TS_FAILED, NULL,
                    "rank %d does not read what rank %d wrote, though no write failed; use another file system",
                    comm->rank, writer);
    }
    close(descriptor);
    return ts_agree(comm, err);
}

/* ts_open_shared would blame the file's permissions. */
static ts_status explain_missing(const ts_comm *comm, const char *path, ts_error *err)
{
    ts_error missing = {0};
    char host[64] = "";
    gethostname(host, sizeof host - 1);
    if (access(path, F_OK) != 0)
        ts_fail(&missing, TS_FAILED, NULL,
                "rank %d on %s does not see a file that rank 0 has made there; use a folder that all hosts share "
                "under one path",
                comm->rank, host);
    return ts_agree(comm, &missing) == TS_OK ? err->status : ts_fail_as(err, &missing);
}

static ts_status try_file(const ts_comm *comm, const ts_folder *folder, int file, ts_folder_test *test, ts_error *err)
{
    const char *path = folder->path[TS_NEW_CHECKPOINT];
    *test = TS_FOLDER_CREATE;
    if (comm->rank == 0)
        create_file(path, comm->size, err);
    TS_TRY(ts_agree(comm, err));

    *test = TS_FOLDER_SHARED;
    int descriptor;
    if (ts_open_shared(comm, path, O_RDWR, &descriptor, err) != TS_OK)
        return explain_missing(comm, path, err);

    *test = TS_FOLDER_WRITE;
    TS_TRY(write_pieces(comm, file, descriptor, path, err));

    *test = TS_FOLDER_RENAME;
    if (comm->rank == 0)
        ts_folder_install_checkpoint(folder, TS_KEEP_AS_PREVIOUS, err);
    TS_TRY(ts_agree(comm, err));

    *test = TS_FOLDER_READ_BACK;
    return read_neighbours_pieces(comm, file, folder->path[TS_CHECKPOINT], err);
}

/* The last rank is the likeliest to be on another host. */
static ts_status try_lock(const ts_comm *comm, const char *folder, ts_error *err)
{
    ts_lock *first = NULL, *second = NULL;
    if (comm->rank == 0)
        ts_lock_create(folder, &first, err);
    TS_TRY(ts_agree(comm, err));
    if (comm->rank == comm->size - 1) {
        ts_error refusal = {0};
        if (ts_lock_create(folder, &second, &refusal) == TS_OK)
            ts_fail(err, TS_FAILED, NULL,
                    "rank %d can take the lock that rank 0 holds, so two runs could write to one folder; use another "
                    "file system",
                    comm->rank);
        else if (refusal.is_of_resources)
            ts_fail_as(err, &refusal);
        ts_lock_destroy(&second);
    }
    ts_agree(comm, err);
    ts_lock_destroy(&first);
    return err->status;
}

static double free_bytes_in(const ts_comm *comm, const char *folder)
{
    struct statvfs system;
    double bytes = -1;
    if (comm->rank == 0 && statvfs(folder, &system) == 0 && system.f_blocks > 0)
        bytes = (double)system.f_bavail * (double)system.f_frsize;
    ts_comm_broadcast(comm, &bytes, sizeof bytes);
    return bytes;
}

static ts_status try_scratch(const ts_comm *comm, const ts_folder *folder, double needed_bytes, ts_folder_trial *trial)
{
    ts_error *err = &trial->problem;
    trial->free_bytes = free_bytes_in(comm, folder->name);
    for (int file = 0; file < FILES; file++)
        TS_TRY(try_file(comm, folder, file, &trial->failed, err));
    trial->failed = TS_FOLDER_LOCK;
    TS_TRY(try_lock(comm, folder->name, err));
    trial->failed = TS_FOLDER_SPACE;
    if (trial->free_bytes >= 0 && trial->free_bytes < needed_bytes)
        return ts_fail(err, TS_FAILED, NULL, "the run's checkpoints need %.3g GB, and %.3g GB is free; free some space",
                       1e-9 * needed_bytes, 1e-9 * trial->free_bytes);
    trial->failed = TS_FOLDER_CLEAN_UP;
    return TS_OK;
}

static void remove_scratch(const char *scratch, ts_error *err)
{
    static const char *const NAMES[] = {"checkpoint.new", "checkpoint.h5", "checkpoint.previous.h5", ".lock", ".owner"};
    for (size_t n = 0; n < sizeof NAMES / sizeof *NAMES; n++) {
        char path[TS_PATH_BYTES];
        ts_path_in(scratch, NAMES[n], path);
        unlink(path);
    }
    if (rmdir(scratch) != 0 && err->status == TS_OK)
        ts_fail_on_file(err, TS_FAILED, "remove", scratch);
}

void ts_try_folder(const ts_comm *comm, const char *out, double needed_bytes, ts_folder_trial *trial)
{
    char scratch[TS_PATH_BYTES] = "";
    ts_folder folder;
    *trial = (ts_folder_trial){.failed = TS_FOLDER_CREATE, .free_bytes = -1};
    if (comm->rank == 0)
        make_scratch(out, scratch, &trial->problem);
    if (ts_agree(comm, &trial->problem) != TS_OK)
        return;
    ts_comm_broadcast(comm, scratch, sizeof scratch);
    if (ts_folder_name(scratch, &folder, &trial->problem) == TS_OK)
        try_scratch(comm, &folder, needed_bytes, trial);
    if (comm->rank == 0)
        remove_scratch(scratch, &trial->problem);
    if (ts_agree(comm, &trial->problem) == TS_OK)
        trial->failed = TS_FOLDER_TESTS;
}
