/* The head of an H5MD trajectory, which the HDF5 library makes in memory. */
#ifndef TS_IO_TRAJECTORY_H5MD_HEAD_H
#define TS_IO_TRAJECTORY_H5MD_HEAD_H

#include "io/trajectory/h5md_layout.h"

/* Where the superblock has the size of the file, and where a cut keeps a copy of that. HDF5's own numbers are
 * little-endian. */
enum { TS_H5MD_SIZE_AT = 40, TS_H5MD_UNCUT_SIZE_AT = TS_H5MD_HEAD_BYTES - 8 };

typedef struct {
    uint8_t bytes[TS_H5MD_HEAD_BYTES];
} ts_h5md_head;

/* `head` must start as zeros. */
bool ts_h5md_make_head(const ts_h5md_layout *layout, const bool periodic[3], ts_h5md_head *head);

/* False unless the head is one that was made for this layout. */
bool ts_h5md_find_offsets(const ts_h5md_layout *layout, const ts_h5md_head *head, ts_h5md_offsets *sites);

/* Zero outside the head. */
int64_t ts_h5md_number_at(const ts_h5md_head *head, int64_t offset, int bytes);

#endif
