#include "src/model/atom_data.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ts_data_name ts_name_in(const char *section, const char *what)
{
    ts_data_name name = {""};
    snprintf(name.text, sizeof name.text, "%s/%s", section, what);
    return name;
}

static int find_group(const ts_atom_data *data, const char *name)
{
    for (int g = 0; g < TS_MASK_BITS; g++)
        if (strcmp(data->groups[g].name.text, name) == 0)
            return g;
    return -1;
}

uint32_t ts_group_bit(const ts_atom_data *data, const char *name)
{
    const int g = find_group(data, name);
    return g < 0 ? 0 : 1U << g;
}

int64_t ts_group_atoms(const ts_atom_data *data, const char *name)
{
    const int g = find_group(data, name);
    return g < 0 ? 0 : data->groups[g].atoms;
}

ts_status ts_add_atom_group(ts_atom_data *data, const char *name, int64_t count, int *index, ts_error *err)
{
    *index = find_group(data, "");
    if (*index < 0)
        return TS_REFUSE(err, NULL, "more than %d selections act in this run; join some of their sections",
                         TS_MASK_BITS);
    if (!data->mask)
        data->mask = calloc((size_t)count + 1, sizeof *data->mask);
    snprintf(data->groups[*index].name.text, TS_DATA_NAME_BYTES, "%s", name);
    return data->mask ? TS_OK : ts_out_of_memory(err, "the selections");
}

void ts_remove_atom_group(ts_atom_data *data, const char *name, int64_t count)
{
    const int g = find_group(data, name);
    if (g < 0)
        return;
    for (int64_t i = 0; i < count; i++)
        data->mask[i] &= ~(1U << g);
    data->groups[g] = (ts_atom_group){0};
}

bool ts_has_atom_groups(const ts_atom_data *data)
{
    for (int g = 0; g < TS_MASK_BITS; g++)
        if (*data->groups[g].name.text)
            return true;
    return false;
}

bool ts_is_of_named_section(const ts_atom_group *group)
{
    return strchr(group->name.text, ' ');
}

double *ts_add_atom_column(ts_atom_data *data, const char *name, int width, int64_t count, ts_error *err)
{
    if (data->n_columns == TS_MAX_COLUMNS) {
        ts_fail(err, TS_BAD_INPUT, NULL, "the atoms would carry more than %d columns; use fewer sections",
                TS_MAX_COLUMNS);
        return NULL;
    }
    ts_atom_column *column = &data->columns[data->n_columns++];
    *column = (ts_atom_column){.width = width, .values = calloc((size_t)count * (size_t)width + 1, sizeof(double))};
    snprintf(column->name.text, sizeof column->name.text, "%.95s", name);
    if (!column->values)
        ts_out_of_memory(err, name);
    return column->values;
}

const ts_atom_column *ts_find_atom_column(const ts_atom_data *data, const char *name)
{
    for (const ts_atom_column *column = data->columns; column < data->columns + data->n_columns; column++)
        if (strcmp(column->name.text, name) == 0)
            return column;
    return NULL;
}

int ts_column_start(const ts_atom_data *data, const ts_atom_column *column)
{
    int start = 0;
    for (const ts_atom_column *before = data->columns; before < column; before++)
        start += before->width;
    return start;
}

ts_status ts_copy_atom_data(const ts_atom_data *data, int64_t count, ts_atom_data *copy, ts_error *err)
{
    memcpy(copy->groups, data->groups, sizeof copy->groups);
    if (data->mask) {
        copy->mask = calloc((size_t)count + 1, sizeof *copy->mask);
        if (!copy->mask)
            return ts_out_of_memory(err, "the selections");
        memcpy(copy->mask, data->mask, (size_t)count * sizeof *copy->mask);
    }
    for (const ts_atom_column *column = data->columns; column < data->columns + data->n_columns; column++) {
        double *values = ts_add_atom_column(copy, column->name.text, column->width, count, err);
        if (!values)
            return err->status;
        memcpy(values, column->values, (size_t)count * (size_t)column->width * sizeof *values);
    }
    return TS_OK;
}

void ts_atom_data_release(ts_atom_data *data)
{
    free(data->mask);
    for (int c = 0; c < data->n_columns; c++)
        free(data->columns[c].values);
    *data = (ts_atom_data){0};
}
