/* An HDF5 file whose datasets carry checksums.
 *
 * A transfer writes or reads, as the archive was opened, so that one piece of code lays down the format for both. The
 * first failure is kept in `err` and makes later calls do nothing, so a sequence needs one check, at its end. */
#ifndef TS_IO_CHECKPOINT_ARCHIVE_H
#define TS_IO_CHECKPOINT_ARCHIVE_H

#include "comm/comm.h"
#include "io/checkpoint/checksum.h"
#include "io/hdf5_errors.h"

#include <hdf5.h>
#include <stdbool.h>

/* clang-format off */
#define TS_UINT8 {TS_INTEGER, sizeof(uint8_t)}
#define TS_INT32 {TS_INTEGER, sizeof(int32_t)}
#define TS_INT64 {TS_INTEGER, sizeof(int64_t)}
#define TS_FLOAT64 {TS_FLOAT, sizeof(double)}
/* clang-format on */

typedef struct {
    const char *name;
    ts_element element;
    int rank; /* 0 for a scalar */
    hsize_t shape[3];
} ts_dataset;

typedef struct {
    const char *path;
    bool writing;
    ts_error *err;
    hid_t file;
    ts_hdf5_printer printer; /* until it is closed */
    uint64_t *fingerprint;   /* where this is set there is no file, and writing adds each checksum to it */
    int32_t format;          /* the version of what the file holds, once that is known */
    bool is_too_new;         /* its failure is no damage */
} ts_archive;

/* Writing creates the file. Each rank opens it by itself, so MPI-IO, which needs locks on NFS, plays no part. */
ts_archive ts_archive_open(const char *path, bool writing, ts_error *err);
ts_status ts_archive_close(ts_archive *archive);

bool ts_archive_ok(const ts_archive *archive);

/* Records that the file is damaged: "`name` `fault`". */
void ts_archive_reject(ts_archive *archive, const char *name, const char *fault);

hsize_t ts_archive_bytes(ts_archive *archive);

/* Zeroed room for `count` items, or null after a failure. In reading, refuses more items than the file has bytes. */
void *ts_archive_allocate(ts_archive *archive, int64_t count, size_t item_bytes);

/* Whether a group that exists holds the last part of `name`. */
bool ts_archive_has(ts_archive *archive, const char *name);

/* The size of each element of a dataset that is to be read. */
size_t ts_archive_element_bytes(ts_archive *archive, const char *name);

void ts_archive_transfer(ts_archive *archive, const ts_dataset *dataset, void *data);

/* Makes room in the file for a dataset that is filled after the archive has been closed, and returns its address. */
int64_t ts_archive_reserve(ts_archive *archive, const ts_dataset *dataset, uint64_t checksum);

/* This rank's part of a dataset: `count` indices along `axis` from `first` on. Axes before it have length 1. */
typedef struct {
    int axis;
    hsize_t first, count;
    void *data;
} ts_slab;

/* The elements at each of its indices. */
hsize_t ts_slab_width(const ts_dataset *dataset, const ts_slab *slab);

/* These two are collective. */
uint64_t ts_slab_checksum(const ts_comm *comm, const ts_dataset *dataset, const ts_slab *slab);
void ts_archive_read_together(const ts_comm *comm, ts_archive *archive, const ts_dataset *dataset, const ts_slab *slab);

/* For one rank that reads a whole dataset slab by slab: each adds to `checksum`, which is verified after the last. */
void ts_archive_read_slab(ts_archive *archive, const ts_dataset *dataset, const ts_slab *slab, uint64_t *checksum);
void ts_archive_verify(ts_archive *archive, const char *name, uint64_t found);

/* What a dataset's checksum should be, without reading its data. */
uint64_t ts_archive_stored_checksum(ts_archive *archive, const char *name);

/* For writing alone. An attribute is described like a dataset. */
void ts_archive_add_group(ts_archive *archive, const char *name);
void ts_archive_add_link(ts_archive *archive, const char *name, const char *target);
void ts_archive_add_attribute(ts_archive *archive, const char *owner, const ts_dataset *attribute, const void *data);

#endif
