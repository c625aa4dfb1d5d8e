/* The curves of EAM files and pair tables, so that a restart needs neither. */
#include "io/checkpoint/columns.h"
#include "io/checkpoint/format_2.h"

#include <math.h>
#include <stdlib.h>

static const ts_column curve_columns[] = {
    {"first", TS_FLOAT64, offsetof(ts_curve, first), 0},
    {"spacing", TS_FLOAT64, offsetof(ts_curve, spacing), 0},
    {"cutoff", TS_FLOAT64, offsetof(ts_curve, cutoff_nm), 0},
    {"first_piece", TS_INT32, offsetof(ts_curve, first_piece), 0},
    {"n_pieces", TS_INT32, offsetof(ts_curve, n_pieces), 0},
    {0},
};

static const ts_column columns_since_format_3[] = {{"level_for", TS_FLOAT64, offsetof(ts_curve, level_for), 0}, {0}};
static const ts_column piece_columns[] = {{"coefficients", TS_FLOAT64, offsetof(ts_cubic, c), 4}, {0}};
static const ts_column index_columns[] = {{"curve", TS_INT32, 0, 0}, {0}};

static void reject(ts_archive *archive)
{
    ts_archive_reject(archive, "its tabulated potential", "has an index or a number out of range");
}

static bool is_in_range(const ts_curve *curve, int32_t n_pieces)
{
    return isfinite(curve->first) && isfinite(curve->spacing) && curve->spacing > 0 && curve->cutoff_nm >= 0 &&
           curve->level_for >= 0 && curve->first_piece >= 0 && curve->n_pieces > 0 &&
           curve->n_pieces <= n_pieces - curve->first_piece;
}

static void transfer_curves(ts_archive *archive, ts_tabulated *set)
{
    ts_archive_transfer(archive, &(ts_dataset){TS_TOPOLOGY "tabulated/n_curves", TS_INT32, 0, {0}}, &set->n_curves);
    ts_archive_transfer(archive, &(ts_dataset){TS_TOPOLOGY "tabulated/n_pieces", TS_INT32, 0, {0}}, &set->n_pieces);
    if (!archive->writing) {
        set->curves = ts_archive_allocate(archive, set->n_curves, sizeof *set->curves);
        set->pieces = ts_archive_allocate(archive, set->n_pieces, sizeof *set->pieces);
    }
    const ts_row_list curves = {set->curves, set->n_curves, sizeof *set->curves};
    ts_transfer_table(archive, "tabulated/curves", curve_columns, &curves, 1);
    if (archive->format != TS_RELEASED_FORMAT_2)
        ts_transfer_table(archive, "tabulated/curves", columns_since_format_3, &curves, 1);
    ts_transfer_table(archive, "tabulated/pieces", piece_columns,
                      &(ts_row_list){set->pieces, set->n_pieces, sizeof *set->pieces}, 1);
    for (int32_t c = 0; !archive->writing && ts_archive_ok(archive) && c < set->n_curves; c++)
        if (!is_in_range(&set->curves[c], set->n_pieces))
            reject(archive);
}

static void transfer_index(ts_archive *archive, const char *table, int64_t count, int32_t n_curves, int32_t **index)
{
    if (!archive->writing)
        *index = ts_archive_allocate(archive, count, sizeof **index);
    ts_transfer_table(archive, table, index_columns, &(ts_row_list){*index, count, sizeof **index}, 1);
    for (int64_t i = 0; !archive->writing && ts_archive_ok(archive) && i < count; i++)
        if ((*index)[i] < -1 || (*index)[i] >= n_curves)
            reject(archive);
}

void ts_transfer_tabulated(ts_archive *archive, int32_t n_types, ts_tabulated *tabulated)
{
    ts_archive_transfer(archive, &(ts_dataset){TS_TOPOLOGY "tabulated/kind", TS_INT32, 0, {0}}, &tabulated->kind);
    if (!ts_archive_ok(archive) || tabulated->kind == TS_NOT_TABULATED)
        return;
    if (tabulated->kind != TS_EAM && tabulated->kind != TS_PAIR_TABLES)
        reject(archive);
    const int64_t n_pairs = (int64_t)n_types * n_types;
    transfer_curves(archive, tabulated);
    transfer_index(archive, "tabulated/pair", n_pairs, tabulated->n_curves, &tabulated->pair);
    if (tabulated->kind != TS_EAM)
        return;
    transfer_index(archive, "tabulated/density", n_pairs, tabulated->n_curves, &tabulated->density);
    transfer_index(archive, "tabulated/embedding", n_types, tabulated->n_curves, &tabulated->embedding);
}
