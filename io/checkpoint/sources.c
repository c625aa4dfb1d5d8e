/* What a run keeps of its input files. A checkpoint may lack either part. */
#include "io/checkpoint/columns.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DATA_FILE TS_TOPOLOGY "data_file"

static const ts_column atom_columns[] = {
    {"id", TS_INT64, offsetof(ts_data_atom, id), 0},
    {"molecule", TS_INT64, offsetof(ts_data_atom, molecule), 0},
    {"type", TS_INT32, offsetof(ts_data_atom, type), 0},
    {"charge", TS_FLOAT64, offsetof(ts_data_atom, charge_e), 0},
    {0},
};

static void transfer_text(ts_archive *archive, const char *name, ts_list *text)
{
    const size_t bytes = archive->writing ? (size_t)text->count + 1 : ts_archive_element_bytes(archive, name);
    char *ended = ts_archive_allocate(archive, (int64_t)bytes, 1);
    if (!ended)
        return;
    if (text->count > 0)
        memcpy(ended, text->items, (size_t)text->count);
    ts_archive_transfer(archive, &(ts_dataset){name, {TS_TEXT, bytes}, 0, {0}}, ended);
    if (!archive->writing && ts_archive_ok(archive))
        ts_list_append(text, ended, strlen(ended), 1, archive->err);
    free(ended);
}

static void transfer_rows(ts_archive *archive, const char *family, const ts_column *columns, ts_list *rows,
                          size_t row_bytes)
{
    char table[64], count[128];
    snprintf(table, sizeof table, "data_file/%ss", family);
    snprintf(count, sizeof count, DATA_FILE "/n_%ss", family);
    ts_archive_transfer(archive, &(ts_dataset){count, TS_INT32, 0, {0}}, &rows->count);
    if (!archive->writing)
        rows->items = ts_archive_allocate(archive, rows->count, row_bytes);
    if (rows->count > 0)
        ts_transfer_table(archive, table, columns, &(ts_row_list){rows->items, rows->count, row_bytes}, 1);
}

static bool is_consistent(const ts_data_source *data, const ts_topology *topology)
{
    bool good = data->atoms.count == ts_topology_atoms_in_a_copy(topology);
    for (int family = 0; family < TS_DATA_TERM_FAMILIES; family++) {
        const ts_data_term *terms = data->terms[family].items;
        for (int32_t t = 0; t < data->terms[family].count; t++)
            for (int k = 0; k < 4; k++)
                good = good && terms[t].atom[k] >= 0 && terms[t].atom[k] < data->atoms.count;
    }
    return good && memchr(data->atom_style, '\0', sizeof data->atom_style);
}

static void transfer_data_file(ts_archive *archive, const ts_topology *topology, ts_data_source *data)
{
    ts_archive_transfer(archive, &(ts_dataset){DATA_FILE "/atom_style", {TS_TEXT, sizeof data->atom_style}, 0, {0}},
                        data->atom_style);
    ts_archive_transfer(archive, &(ts_dataset){DATA_FILE "/n_types", TS_INT32, 1, {TS_DATA_FAMILIES}}, data->n_types);
    transfer_text(archive, DATA_FILE "/coefficients", &data->coefficients);
    transfer_rows(archive, "atom", atom_columns, &data->atoms, sizeof(ts_data_atom));
    for (ts_data_family family = 0; family < TS_DATA_TERM_FAMILIES; family++) {
        const ts_column columns[] = {{"type", TS_INT32, offsetof(ts_data_term, type), 0},
                                     {"atoms", TS_INT32, offsetof(ts_data_term, atom), ts_data_term_atoms(family)},
                                     {0}};
        transfer_rows(archive, ts_data_family_name(family), columns, &data->terms[family], sizeof(ts_data_term));
    }
    if (!archive->writing && ts_archive_ok(archive) && !is_consistent(data, topology))
        ts_archive_reject(archive, "its copy of the data file", "has an index or a count out of range");
}

void ts_transfer_sources(ts_archive *archive, const ts_topology *topology, ts_sources *sources)
{
    if (archive->writing ? sources->files.count > 0 : ts_archive_has(archive, TS_TOPOLOGY "files"))
        transfer_text(archive, TS_TOPOLOGY "files", &sources->files);
    if (archive->writing ? sources->data.atoms.count > 0 : ts_archive_has(archive, DATA_FILE))
        transfer_data_file(archive, topology, &sources->data);
}
