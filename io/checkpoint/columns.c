#include "io/checkpoint/columns.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void copy_cells(const ts_row_list *lists, int n_lists, size_t offset, size_t cell_bytes, char *cells,
                       bool to_cells)
{
    for (const ts_row_list *list = lists; list < lists + n_lists; list++)
        for (int64_t row = 0; row < list->count; row++, cells += cell_bytes) {
            char *member = (char *)list->rows + (size_t)row * list->row_bytes + offset;
            memcpy(to_cells ? cells : member, to_cells ? member : cells, cell_bytes);
        }
}

void ts_transfer_table(ts_archive *archive, const char *table, const ts_column *columns, const ts_row_list *lists,
                       int n_lists)
{
    int64_t rows = 0;
    for (int i = 0; i < n_lists; i++)
        rows += lists[i].count;
    for (const ts_column *c = columns; c->name; c++) {
        const size_t cell_bytes = c->element.bytes * (size_t)(c->width ? c->width : 1);
        char *cells = ts_archive_allocate(archive, rows, cell_bytes);
        if (!cells)
            return;
        char name[128];
        snprintf(name, sizeof name, "%s%s/%s", *table == '/' ? "" : TS_TOPOLOGY, table, c->name);
        if (archive->writing)
            copy_cells(lists, n_lists, c->offset, cell_bytes, cells, true);
        ts_archive_transfer(archive, &(ts_dataset){name, c->element, c->width ? 2 : 1, {rows, c->width}}, cells);
        if (!archive->writing)
            copy_cells(lists, n_lists, c->offset, cell_bytes, cells, false);
        free(cells);
    }
}

void ts_transfer_index(ts_archive *archive, const char *table, const ts_column *columns, void *rows, size_t row_bytes,
                       int32_t *count, int32_t most)
{
    char name[128];
    snprintf(name, sizeof name, "%s/rows", table);
    ts_archive_transfer(archive, &(ts_dataset){name, TS_INT32, 0, {0}}, count);
    if (*count < 0 || *count > most)
        ts_archive_reject(archive, name, "is out of range");
    *count = ts_archive_ok(archive) ? *count : 0;
    if (*count > 0)
        ts_transfer_table(archive, table, columns, &(ts_row_list){rows, *count, row_bytes}, 1);
}
