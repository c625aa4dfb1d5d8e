#include "io/output/shared_file.h"

#include "io/output/files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { ZFS_MAGIC = 0x2fc12fc1, LUSTRE_MAGIC = 0x0bd00bd0, GPFS_MAGIC = 0x47504653 };

/* NFS clients trust what they know of a folder for up to a minute. */
enum { PAUSE_US = 100000, MOST_TRIES = 700 };

/* Of the file, or else of the nearest folder above it that exists. */
static uint32_t file_system_of(const char *path)
{
    char above[TS_PATH_BYTES];
    snprintf(above, sizeof above, "%s%s", *path == '/' ? "/./" : "./", path);
    struct statfs system;
    for (char *slash; statfs(above, &system) != 0; *slash = '\0')
        if (!(slash = strrchr(above, '/')))
            return 0;
    return (uint32_t)system.f_type;
}

/* A file system that is not known here is treated with the care that NFS needs. */
static bool is_coherent(uint32_t system)
{
    static const uint32_t known[] = {EXT4_SUPER_MAGIC,      XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC,
                                     OVERLAYFS_SUPER_MAGIC, ZFS_MAGIC,       LUSTRE_MAGIC,      GPFS_MAGIC};
    for (size_t k = 0; k < sizeof known / sizeof *known; k++)
        if (system == known[k])
            return true;
    return false;
}

/* Opening a folder makes a client ask whether it has changed, and if so drop the names in it. */
static void forget_names(const char *path)
{
    char folder[TS_PATH_BYTES];
    snprintf(folder, sizeof folder, "%s%s", *path == '/' ? "" : "./", path);
    for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (descriptor >= 0)
            close(descriptor);
        *slash = '/';
    }
}

void ts_forget_cached(const char *path)
{
    if (is_coherent(file_system_of(path)))
        return;
    forget_names(path);
    const int descriptor = ts_is_regular_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return;
    posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    close(descriptor);
}

/* NFS gives a file one number on all clients. Others need not, and a reader's checksums will tell. */
static bool is_same(const struct stat *own, const struct stat *first, uint32_t system, int access)
{
    if (is_coherent(system) || own->st_ino == first->st_ino)
        return true;
    return system != NFS_SUPER_MAGIC &&
           (access == O_RDONLY || (own->st_size == first->st_size && own->st_mtime == first->st_mtime));
}

/* Opening, unlike stat, fetches the attributes from the server. */
static bool look_at(const char *path, struct stat *status)
{
    ts_forget_cached(path);
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const bool is_seen = fstat(descriptor, status) == 0;
    close(descriptor);
    return is_seen;
}

/* A client may miss a change to a folder that came within one tick of the server's clock after its last look. */
static void touch_folder_of(const char *path)
{
    char folder[TS_PATH_BYTES];
    snprintf(folder, sizeof folder, "%s%s", *path == '/' ? "/./" : "./", path);
    *strrchr(folder, '/') = '\0';
    utimensat(AT_FDCWD, folder, NULL, 0);
}

/* A cached name may lead nowhere, or to the file that had it before, such as the last good checkpoint. */
static ts_status await_name(const ts_comm *comm, const char *path, int access, const struct stat *first,
                            struct stat *own, ts_error *err)
{
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        const uint32_t system = file_system_of(path);
        double is_stale = 0;
        if (comm->rank > 0 && look_at(path, own))
            is_stale = !is_same(own, first, system, access);
        else if (comm->rank > 0)
            is_stale = (errno == ENOENT || errno == ESTALE) && !is_coherent(system);
        ts_comm_max(comm, &is_stale, 1);
        if (!is_stale)
            return TS_OK;
        if (comm->rank == 0)
            touch_folder_of(path);
        usleep(PAUSE_US);
    }
    const ts_origin origin = ts_origin_at(path, 0);
    ts_fail(err, TS_FAILED, &origin, "the ranks do not all see the same file");
    err->is_of_resources = true;
    return ts_advise(err, "use a folder that all hosts share");
}

static bool share_one_cache(const ts_comm *comm, const struct stat *first, const struct stat *own)
{
    double differs = comm->local_size < comm->size || own->st_dev != first->st_dev;
    ts_comm_max(comm, &differs, 1);
    return !differs;
}

ts_status ts_open_shared(const ts_comm *comm, const char *path, int access, int *descriptor, ts_error *err)
{
    const ts_status failure = access == O_RDONLY ? TS_BAD_INPUT : TS_FAILED;
    const char *action = access == O_RDONLY ? "read" : "write";
    *descriptor = -1;
    struct stat first = {0};
    if (comm->rank == 0 && err->status == TS_OK && !look_at(path, &first))
        ts_fail_on_file(err, failure, action, path);
    TS_TRY(ts_agree(comm, err));
    ts_comm_broadcast(comm, &first, sizeof first);
    struct stat own = first;
    TS_TRY(await_name(comm, path, access, &first, &own, err));
    /* A client widens a delayed write to whole pages, and so undoes its neighbours'. A synchronous one is sent as it
     * is, and has reached the server before any rank publishes it. */
    const bool must_sync = !share_one_cache(comm, &first, &own) && !is_coherent(file_system_of(path));
    const int opened = open(path, access | O_CLOEXEC | (must_sync ? O_DSYNC : 0));
    if (opened < 0)
        ts_fail_on_file(err, failure, action, path);
    if (ts_agree(comm, err) == TS_OK)
        *descriptor = opened;
    else if (opened >= 0)
        close(opened);
    return err->status;
}
