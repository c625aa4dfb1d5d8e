#include "io/checkpoint/format_2.h"

#include <stdio.h>
#include <string.h>

#define OLD(name) TS_PARAMETERS name

static void read_state_array(ts_archive *archive, const char *path, int stored, const char *section, const char *what,
                             int length, ts_step_state *kept)
{
    ts_state_array *array = &kept->arrays[kept->n_arrays++];
    *array = (ts_state_array){.name = ts_name_in(section, what), .length = length};
    ts_archive_transfer(archive, &(ts_dataset){path, TS_FLOAT64, 1, {(hsize_t)stored}}, array->values);
}

void ts_read_state_of_format_2(ts_archive *archive, ts_run_state *state)
{
    enum { STAMPS = 4 };
    static const char *const stamped[STAMPS] = {"system.coordinates", "restraints.reference", "system.box",
                                                "system.topology"};
    ts_step_state *kept = &state->kept;
    uint64_t stamps[STAMPS] = {0};
    ts_archive_transfer(archive, &(ts_dataset){OLD("baths/mesh_checked_at"), TS_FLOAT64, 1, {3}},
                        kept->mesh_checked_at_nm);
    ts_archive_transfer(archive, &(ts_dataset){OLD("baths/stage_key"), TS_INT64, 0, {0}}, &kept->stage_key);
    read_state_array(archive, OLD("baths/chain_velocity"), 4, "thermostat", "chain_velocity", 3, kept); /* and a zero */
    read_state_array(archive, OLD("baths/settled_pressure"), 3, "barostat", "pressure_after_change", 3, kept);
    ts_archive_transfer(archive, &(ts_dataset){OLD("start_stamps"), TS_INT64, 1, {STAMPS}}, stamps);
    state->stamps.count = STAMPS;
    for (int file = 0; file < STAMPS; file++) {
        snprintf(state->stamps.of[file].key, TS_KEY_NAME_BYTES, "%s", stamped[file]);
        state->stamps.of[file].stamp = stamps[file];
    }
}

void ts_read_atom_data_names_of_format_2(ts_archive *archive, ts_atom_data *data)
{
    static const struct {
        const char *count;
        ts_data_name name;
    } marks[] = {{OLD("roles/n_frozen"), {TS_FROZEN_GROUP}},
                 {OLD("roles/n_restrained"), {"restraints/atoms"}},
                 {OLD("roles/n_in_trajectory"), {TS_TRAJECTORY_GROUP}}};
    int32_t has_marks = 0, has_reference = 0;
    ts_archive_transfer(archive, &(ts_dataset){OLD("roles/has_marks"), TS_INT32, 0, {0}}, &has_marks);
    ts_archive_transfer(archive, &(ts_dataset){OLD("roles/has_reference"), TS_INT32, 0, {0}}, &has_reference);
    for (size_t bit = 0; bit < sizeof marks / sizeof *marks; bit++) {
        int64_t atoms = 0;
        ts_archive_transfer(archive, &(ts_dataset){marks[bit].count, TS_INT64, 0, {0}}, &atoms);
        if (has_marks && atoms > 0)
            data->groups[bit] = (ts_atom_group){marks[bit].name, atoms};
    }
    if (has_reference)
        data->columns[data->n_columns++] = (ts_atom_column){.name = {"restraints/reference"}, .width = 3};
}

void ts_redirect_atom_arrays_to_format_2(ts_atom_arrays *arrays)
{
    for (ts_dataset *dataset = arrays->dataset; dataset < arrays->dataset + arrays->count; dataset++)
        if (strcmp(dataset->name, TS_GROUP_MASK) == 0)
            *dataset = (ts_dataset){OLD("roles/marks"), TS_UINT8, 1, {dataset->shape[0]}};
        else if (dataset->name == arrays->column_paths[0])
            dataset->name = OLD("roles/reference");
}

/* The bytes have been read into the start of the masks' memory, so the last is widened first. */
void ts_widen_masks_of_format_2(ts_atom_data *data, int64_t count)
{
    for (int64_t i = count; data->mask && i-- > 0;)
        data->mask[i] = ((const unsigned char *)data->mask)[i];
}
