#include "io/trajectory/h5md_layout.h"

#include "io/trajectory/file.h"

/* HDF5 limits a chunk to 4 GiB. Small values share a chunk, or their index would be larger than they are. */
enum { MOST_CHUNK_ATOMS = 1 << 26, FRAMES_A_SHARED_CHUNK = 64 };

static int64_t parts_of(int64_t whole, int64_t part)
{
    return (whole + part - 1) / part;
}

static ts_h5md_series of_atoms(int64_t atoms, int width)
{
    const int64_t chunks = parts_of(atoms, MOST_CHUNK_ATOMS);
    return (ts_h5md_series){
        width > 1 ? 3 : 2, {1, atoms, width}, {1, parts_of(atoms, chunks), width}, sizeof(float), chunks};
}

static ts_h5md_series of_system(int rank, int edge)
{
    return (ts_h5md_series){rank, {1, edge, edge}, {FRAMES_A_SHARED_CHUNK, edge, edge}, sizeof(double), 1};
}

ts_h5md_layout ts_h5md_lay_out(int64_t atoms, int64_t fields, bool has_box)
{
    ts_h5md_layout layout = {
        {[TS_H5MD_STEP] = of_system(1, 1), [TS_H5MD_TIME] = of_system(1, 1), [TS_H5MD_POSITION] = of_atoms(atoms, 3)}};
    if (has_box)
        layout.series[TS_H5MD_BOX] = of_system(3, 3);
    for (ts_field field = 0; field < TS_FIELDS; field++)
        if (fields >> field & 1)
            layout.series[TS_H5MD_FIRST_FIELD + field] = of_atoms(atoms, ts_field_width(field));
    return layout;
}

int64_t ts_h5md_chunk_bytes(const ts_h5md_series *series)
{
    return series->chunk[0] * series->chunk[1] * series->chunk[2] * series->element_bytes;
}

/* A header of three words, and a key before and after each child's address. */
int64_t ts_h5md_node_bytes(const ts_h5md_series *series)
{
    return 8 * (3 + TS_H5MD_NODE_WIDTH + (TS_H5MD_NODE_WIDTH + 1) * (series->rank + 2));
}

int64_t ts_h5md_first_chunk(int level, int64_t node)
{
    for (; level >= 0; level--)
        node *= TS_H5MD_NODE_WIDTH;
    return node;
}

int64_t ts_h5md_count(const ts_h5md_series *series, int level, int64_t frames)
{
    if (series->rank == 0)
        return 0;
    return parts_of(parts_of(frames, series->chunk[0]) * series->chunks_a_frame, ts_h5md_first_chunk(level, 1));
}

static uint64_t item_bytes(const ts_h5md_series *series, int level)
{
    return level < 0 ? ts_h5md_chunk_bytes(series) : ts_h5md_node_bytes(series);
}

/* All that comes before what `frame` adds to one level of one series. Unsigned, since a node also lists children that
 * lie further off than any file can reach. */
static uint64_t bytes_before(const ts_h5md_layout *layout, int64_t frame, int series, int level)
{
    uint64_t bytes = TS_H5MD_HEAD_BYTES;
    for (int s = 0; s < TS_H5MD_SERIES; s++)
        for (int l = -1; l < TS_H5MD_LEVELS; l++) {
            const bool is_earlier = s < series || (s == series && l < level);
            bytes += ts_h5md_count(&layout->series[s], l, frame + is_earlier) * item_bytes(&layout->series[s], l);
        }
    return bytes;
}

int64_t ts_h5md_address(const ts_h5md_layout *layout, int series, int level, int64_t index)
{
    const ts_h5md_series *own = &layout->series[series];
    const int64_t frame = ts_h5md_first_chunk(level, index) / own->chunks_a_frame * own->chunk[0];
    return (int64_t)(bytes_before(layout, frame, series, level) +
                     (index - ts_h5md_count(own, level, frame)) * item_bytes(own, level));
}

int64_t ts_h5md_frame_address(const ts_h5md_layout *layout, int series, int64_t frame)
{
    const ts_h5md_series *own = &layout->series[series];
    return ts_h5md_address(layout, series, -1, frame / own->chunk[0] * own->chunks_a_frame) +
           frame % own->chunk[0] * (ts_h5md_chunk_bytes(own) / own->chunk[0]);
}

int64_t ts_h5md_bytes(const ts_h5md_layout *layout, int64_t frames)
{
    return (int64_t)bytes_before(layout, frames, 0, -1);
}
