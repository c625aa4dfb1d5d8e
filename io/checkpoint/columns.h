/* Arrays of structs as tables, with a dataset for each column. */
#ifndef TS_IO_CHECKPOINT_COLUMNS_H
#define TS_IO_CHECKPOINT_COLUMNS_H

#include "io/checkpoint/parts.h"

#define TS_TOPOLOGY TS_PARAMETERS "topology/"

/* One member of a struct. A list of columns ends with an empty one. */
typedef struct {
    const char *name;
    ts_element element;
    size_t offset;
    int width; /* of a member that is an array, or 0 */
} ts_column;

/* An array of structs. */
typedef struct {
    void *rows;
    int64_t count;
    size_t row_bytes;
} ts_row_list;

/* The rows of the lists follow one another in the table, which is one of the topology's unless its name starts with /.
 */
void ts_transfer_table(ts_archive *archive, const char *table, const ts_column *columns, const ts_row_list *lists,
                       int n_lists);

/* A table of up to `most` rows, with their count beside its columns. `table` is a whole path. */
void ts_transfer_index(ts_archive *archive, const char *table, const ts_column *columns, void *rows, size_t row_bytes,
                       int32_t *count, int32_t most);

#endif
