/* Files that several hosts use, where each host caches names, sizes and pages, as NFS clients do. On a local disk, and
 * on file systems that keep their clients' caches coherent, none of this costs more than a look at the file system. */
#ifndef TS_IO_OUTPUT_SHARED_FILE_H
#define TS_IO_OUTPUT_SHARED_FILE_H

#include "comm/comm.h"

/* Makes this host ask the server again what `path` names and what the file holds. Not collective. */
void ts_forget_cached(const char *path);

/* Gives every rank a descriptor of the file that `path` names on rank 0, where it has been written and closed. `access`
 * is O_RDONLY or O_RDWR. The ranks may write any ranges that do not overlap. After a failure it is -1. Collective. */
ts_status ts_open_shared(const ts_comm *comm, const char *path, int access, int *descriptor, ts_error *err);

#endif
