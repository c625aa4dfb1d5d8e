/* Where everything lies in an H5MD trajectory.
 *
 * The HDF5 library rewrites its indices in place and in no safe order, so a kill can cost a file that it has open. Here
 * it makes only the head: the groups, the attributes, and a dataset of no frames for each series. What follows is laid
 * out by formula. Each frame adds, series by series, the chunks that it begins and then the nodes of the chunks' index
 * that those begin. The index is HDF5's version 1 B-tree, filled from the left and of a fixed depth, so no node ever
 * splits or moves: only its count of children changes. */
#ifndef TS_IO_TRAJECTORY_H5MD_LAYOUT_H
#define TS_IO_TRAJECTORY_H5MD_LAYOUT_H

#include "src/model/settings.h"

enum { TS_H5MD_HEAD_BYTES = 32768, TS_H5MD_NODE_WIDTH = 64, TS_H5MD_LEVELS = 5 };

/* In the order in which a frame is published. Readers count frames by the last. */
enum {
    TS_H5MD_STEP,
    TS_H5MD_TIME,
    TS_H5MD_BOX,
    TS_H5MD_FIRST_FIELD,
    TS_H5MD_POSITION = TS_H5MD_FIRST_FIELD + TS_FIELDS,
    TS_H5MD_SERIES
};

/* One dataset that grows by frames. A chunk holds several frames, or a part of one. */
typedef struct {
    int rank;                   /* 0 where the file lacks it */
    int64_t shape[3], chunk[3]; /* the shape is one frame's; unused axes have 1 */
    int64_t element_bytes, chunks_a_frame;
} ts_h5md_series;

typedef struct {
    ts_h5md_series series[TS_H5MD_SERIES];
} ts_h5md_layout;

/* Where the head has the two words of each series that change: its count of frames, and the address of its index. */
typedef struct {
    int64_t frames_at[TS_H5MD_SERIES], root_at[TS_H5MD_SERIES];
} ts_h5md_offsets;

ts_h5md_layout ts_h5md_lay_out(int64_t atoms, int64_t fields, bool has_box);

int64_t ts_h5md_chunk_bytes(const ts_h5md_series *series);
int64_t ts_h5md_node_bytes(const ts_h5md_series *series);

/* How many nodes of a level so many frames have. Level 0 points at chunks, and level -1 counts those. */
int64_t ts_h5md_count(const ts_h5md_series *series, int level, int64_t frames);

/* The first chunk under a node. */
int64_t ts_h5md_first_chunk(int level, int64_t node);

/* The address of a node, or for level -1 of a chunk. */
int64_t ts_h5md_address(const ts_h5md_layout *layout, int series, int level, int64_t index);

/* The address of a frame's values, which follow one another even if they fill several chunks. */
int64_t ts_h5md_frame_address(const ts_h5md_layout *layout, int series, int64_t frame);

/* The size of a file of so many frames. */
int64_t ts_h5md_bytes(const ts_h5md_layout *layout, int64_t frames);

#endif
