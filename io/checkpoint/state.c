/* The state of a run, apart from its topology and its atoms. */
#include "io/checkpoint/columns.h"
#include "io/checkpoint/format_2.h"
#include "src/model/trajectories.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    ts_dataset dataset;
    void *data;
} entry;

static void transfer_entries(ts_archive *archive, const entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ts_archive_transfer(archive, &entries[i].dataset, entries[i].data);
}

static bool is_in_range(const ts_ewald_plan *plan)
{
    /* The pair lists reach as far as the plan's cutoff, whose square must fit a float. */
    static const double LONGEST_CUTOFF_NM = 1e6;
    if (plan->order == 0)
        return true;
    for (int d = 0; d < 3; d++)
        if (plan->grid[d] < plan->order || plan->grid[d] > TS_LONGEST_MESH_AXIS)
            return false;
    const double split = plan->alpha_per_nm + plan->bandwidth;
    return plan->order >= TS_MIN_PME_ORDER && plan->order <= TS_MAX_PME_ORDER &&
           (plan->terms == TS_EWALD_SHORT || plan->terms == TS_EWALD_MEDIUM || plan->terms == TS_EWALD_LONG) &&
           plan->cutoff_nm > 0 && plan->cutoff_nm < LONGEST_CUTOFF_NM && plan->alpha_per_nm >= 0 &&
           plan->bandwidth >= 0 && split > 0 && isfinite(split);
}

static bool is_cell(const ts_box *box)
{
    const double(*v)[3] = box->vector;
    return v[0][0] > 0 && v[1][1] > 0 && v[2][2] > 0 && isfinite(ts_box_volume(box) + v[1][0] + v[2][0] + v[2][1]);
}

static void transfer_module_state(ts_archive *archive, ts_step_state *kept)
{
    static const ts_column columns[] = {{"name", {TS_TEXT, TS_DATA_NAME_BYTES}, offsetof(ts_state_array, name), 0},
                                        {"length", TS_INT32, offsetof(ts_state_array, length), 0},
                                        {0}};
    ts_transfer_index(archive, TS_PARAMETERS "module_state", columns, kept->arrays, sizeof *kept->arrays,
                      &kept->n_arrays, TS_MAX_STATE_ARRAYS);
    for (ts_state_array *array = kept->arrays; array < kept->arrays + kept->n_arrays; array++) {
        char path[sizeof TS_MODULES_GROUP + TS_DATA_NAME_BYTES];
        snprintf(path, sizeof path, TS_MODULES_GROUP "%.95s", array->name.text);
        if (array->length < 1 || array->length > TS_LONGEST_STATE_ARRAY)
            ts_archive_reject(archive, path, "has a length out of range");
        ts_archive_transfer(archive, &(ts_dataset){path, TS_FLOAT64, 1, {(hsize_t)array->length}}, array->values);
    }
}

static void transfer_kept_state(ts_archive *archive, ts_run_state *state, double corner[3])
{
    static const ts_column stamp_columns[] = {{"key", {TS_TEXT, TS_KEY_NAME_BYTES}, offsetof(ts_start_stamp, key), 0},
                                              {"stamp", TS_INT64, offsetof(ts_start_stamp, stamp), 0},
                                              {0}};
    ts_step_state *kept = &state->kept;
    const entry table[] = {
        {{TS_PARAMETERS "box_corner", TS_FLOAT64, 1, {3}}, corner},
        {{TS_PARAMETERS "stage_key", TS_INT64, 0, {0}}, &kept->stage_key},
        {{TS_PARAMETERS "ewald/checked_at", TS_FLOAT64, 1, {3}}, kept->mesh_checked_at_nm},
        {{TS_PARAMETERS "crowding/charged_volume", TS_FLOAT64, 0, {0}}, &kept->crowding.charged_nm3},
        {{TS_PARAMETERS "crowding/most_density", TS_FLOAT64, 0, {0}}, &kept->crowding.most_atoms_per_nm3},
    };
    transfer_entries(archive, table, sizeof table / sizeof *table);
    const ts_dataset half_step = {TS_PARAMETERS "began_after_half_step", TS_INT64, 0, {0}};
    if (archive->writing ? kept->began_after_half_step : ts_archive_has(archive, half_step.name))
        ts_archive_transfer(archive, &half_step, &kept->began_after_half_step);
    ts_transfer_index(archive, TS_PARAMETERS "start_files", stamp_columns, state->stamps.of, sizeof *state->stamps.of,
                      &state->stamps.count, TS_MAX_START_FILES);
    transfer_module_state(archive, kept);
}

/* Format 2 has only the first. */
static void transfer_trajectory(ts_archive *archive, int which, ts_trajectory_record *record)
{
    const entry table[] = {
        {{"name", {TS_TEXT, TS_OUTPUT_NAME_BYTES}, 0, {0}}, record->name},
        {{"atoms", TS_INT64, 0, {0}}, &record->atoms},
        {{"fields", TS_INT64, 0, {0}}, &record->fields},
        {{"fingerprint", TS_INT64, 0, {0}}, &record->fingerprint},
        {{"first_step", TS_INT64, 0, {0}}, &record->first_step},
        {{"end_step", TS_INT64, 0, {0}}, &record->end_step},
    };
    const char *own = ts_names_of_trajectory(which)->own;
    char path[sizeof TS_PARAMETERS + TS_DATA_NAME_BYTES];
    snprintf(path, sizeof path, TS_PARAMETERS "%s", own);
    if (which > 0 && !archive->writing && !ts_archive_has(archive, path))
        return;
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        ts_dataset dataset = table[i].dataset;
        snprintf(path, sizeof path, TS_PARAMETERS "%s/%s", own, dataset.name);
        dataset.name = path;
        ts_archive_transfer(archive, &dataset, table[i].data);
    }
}

void ts_transfer_state(ts_archive *archive, ts_run_state *state, ts_box *box, double corner[3])
{
    const entry table[] = {
        {{TS_PARTICLES "position/step", TS_INT64, 1, {1}}, &state->step},
        {{TS_PARTICLES "position/time", TS_FLOAT64, 1, {1}}, &state->time_ps},
        {{TS_PARTICLES "box/edges/value", TS_FLOAT64, 3, {1, 3, 3}}, box->vector},
        {{TS_PARAMETERS "step", TS_INT64, 0, {0}}, &state->step},
        {{TS_PARAMETERS "heat", TS_FLOAT64, 0, {0}}, &state->kept.heat_kj_mol},
        {{TS_PARAMETERS "last_logged_step", TS_INT64, 0, {0}}, &state->last_logged_step},
        {{TS_PARAMETERS "ewald/grid", TS_INT32, 1, {3}}, state->ewald.grid},
        {{TS_PARAMETERS "ewald/order", TS_INT32, 0, {0}}, &state->ewald.order},
        {{TS_PARAMETERS "ewald/polynomial_terms", TS_INT32, 0, {0}}, &state->ewald.terms},
        {{TS_PARAMETERS "ewald/cutoff", TS_FLOAT64, 0, {0}}, &state->ewald.cutoff_nm},
        {{TS_PARAMETERS "ewald/alpha", TS_FLOAT64, 0, {0}}, &state->ewald.alpha_per_nm},
        {{TS_PARAMETERS "ewald/bandwidth", TS_FLOAT64, 0, {0}}, &state->ewald.bandwidth},
    };
    transfer_entries(archive, table, sizeof table / sizeof *table);
    for (int t = 0; t < TS_TRAJECTORIES; t++)
        transfer_trajectory(archive, t, &state->trajectories.of[t]);
    if (archive->format == TS_RELEASED_FORMAT_2)
        ts_read_state_of_format_2(archive, state);
    else
        transfer_kept_state(archive, state, corner);
    if (archive->writing || !ts_archive_ok(archive))
        return;
    if (!is_in_range(&state->ewald))
        ts_archive_reject(archive, "its Ewald plan", "has a number out of range");
    if (!is_cell(box) || !isfinite(corner[0] + corner[1] + corner[2]))
        ts_archive_reject(archive, "its box", "encloses no volume");
}

void ts_transfer_atom_data_names(ts_archive *archive, ts_atom_data *data)
{
    enum { WIDEST_COLUMN = 64 };
    static const ts_column of_groups[] = {{"name", {TS_TEXT, TS_DATA_NAME_BYTES}, offsetof(ts_atom_group, name), 0},
                                          {"atoms", TS_INT64, offsetof(ts_atom_group, atoms), 0},
                                          {0}};
    static const ts_column of_columns[] = {{"name", {TS_TEXT, TS_DATA_NAME_BYTES}, offsetof(ts_atom_column, name), 0},
                                           {"width", TS_INT32, offsetof(ts_atom_column, width), 0},
                                           {0}};
    int32_t n_groups = TS_MASK_BITS;
    while (n_groups > 0 && !*data->groups[n_groups - 1].name.text)
        n_groups--;
    ts_transfer_index(archive, TS_PARAMETERS "atom_groups", of_groups, data->groups, sizeof *data->groups, &n_groups,
                      TS_MASK_BITS);
    ts_transfer_index(archive, TS_PARAMETERS "atom_columns", of_columns, data->columns, sizeof *data->columns,
                      &data->n_columns, TS_MAX_COLUMNS);
    for (int c = 0; c < data->n_columns; c++)
        if (data->columns[c].width < 1 || data->columns[c].width > WIDEST_COLUMN)
            ts_archive_reject(archive, "an atom column", "has a width out of range");
}

static ts_dataset settings_dataset(size_t bytes)
{
    return (ts_dataset){TS_PARAMETERS "settings", {TS_TEXT, bytes}, 0, {0}};
}

void ts_write_settings_record(ts_archive *archive, const json_t *settings)
{
    char *text = json_dumps(settings, JSON_INDENT(1) | JSON_ENSURE_ASCII);
    if (!text) {
        ts_out_of_memory(archive->err, "a checkpoint");
        return;
    }
    const ts_dataset dataset = settings_dataset(strlen(text) + 1);
    ts_archive_transfer(archive, &dataset, text);
    free(text);
}

json_t *ts_read_settings_record(ts_archive *archive)
{
    const ts_dataset dataset = settings_dataset(ts_archive_element_bytes(archive, settings_dataset(0).name));
    char *text = ts_archive_allocate(archive, (int64_t)dataset.element.bytes, 1);
    ts_archive_transfer(archive, &dataset, text);
    json_t *settings = ts_archive_ok(archive) ? json_loads(text, 0, NULL) : NULL;
    if (!json_is_object(settings))
        ts_archive_reject(archive, dataset.name, "is not a JSON object");
    free(text);
    return settings;
}
