/* The atoms, as H5MD 1.1 lays them out. */
#include "io/checkpoint/parts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void copy_from_templates(const ts_topology *topology, const ts_slice *slice, ts_atom_arrays *arrays)
{
    for (int64_t i = 0; i < slice->count;) {
        const ts_molecule_type *type = &topology->types[ts_topology_molecule_of(topology, slice->first_id + i).type];
        for (const ts_atom_template *atom = type->atoms; atom < type->atoms + type->n_atoms; atom++, i++) {
            arrays->mass_amu[i] = atom->mass_amu;
            arrays->charge_e[i] = atom->charge_e;
            arrays->species[i] = atom->lj_type;
        }
    }
}

ts_status ts_atom_arrays_create(const ts_topology *topology, const ts_slice *slice, const ts_atom_data *data,
                                ts_atom_arrays *arrays, ts_error *err)
{
    const hsize_t atoms = (hsize_t)ts_topology_atoms(topology);
    const hsize_t first = (hsize_t)slice->first_id, count = (hsize_t)slice->count;
    double *mass_amu = calloc(count + 1, sizeof *mass_amu), *charge_e = calloc(count + 1, sizeof *charge_e);
    int32_t *species = calloc(count + 1, sizeof *species);
    const struct {
        ts_dataset dataset;
        int atom_axis;
        void *data;
    } table[] = {
        {{TS_PARTICLES "position/value", TS_FLOAT64, 3, {1, atoms, 3}}, 1, slice->position_nm},
        {{TS_PARTICLES "velocity/value", TS_FLOAT64, 3, {1, atoms, 3}}, 1, slice->velocity_nm_ps},
        {{TS_PARTICLES "image/value", TS_INT32, 3, {1, atoms, 3}}, 1, slice->image},
        {{TS_PARTICLES "mass", TS_FLOAT64, 1, {atoms}}, 0, mass_amu},
        {{TS_PARTICLES "charge", TS_FLOAT64, 1, {atoms}}, 0, charge_e},
        {{TS_PARTICLES "species", TS_INT32, 1, {atoms}}, 0, species},
        {{TS_PARAMETERS "half_step_velocity", TS_FLOAT64, 2, {atoms, 3}}, 0, slice->half_velocity_nm_ps},
        {{TS_GROUP_MASK, TS_INT32, 1, {atoms}}, 0, ts_has_atom_groups(data) ? data->mask : NULL},
    };
    *arrays = (ts_atom_arrays){.mass_amu = mass_amu, .charge_e = charge_e, .species = species};
    for (size_t i = 0; i < sizeof table / sizeof *table; i++) {
        if (!table[i].data)
            continue;
        arrays->dataset[arrays->count] = table[i].dataset;
        arrays->slab[arrays->count++] = (ts_slab){table[i].atom_axis, first, count, table[i].data};
    }
    for (int c = 0; c < data->n_columns; c++) {
        const ts_atom_column *column = &data->columns[c];
        snprintf(arrays->column_paths[c], sizeof *arrays->column_paths, TS_MODULES_GROUP "%.95s", column->name.text);
        arrays->dataset[arrays->count] =
            (ts_dataset){arrays->column_paths[c], TS_FLOAT64, 2, {atoms, (hsize_t)column->width}};
        arrays->slab[arrays->count++] = (ts_slab){0, first, count, column->values};
    }
    if (!mass_amu || !charge_e || !species)
        return ts_out_of_memory(err, "a checkpoint");
    copy_from_templates(topology, slice, arrays);
    return TS_OK;
}

void ts_atom_arrays_release(ts_atom_arrays *arrays)
{
    free(arrays->mass_amu);
    free(arrays->charge_e);
    free(arrays->species);
}

static void add_text(ts_archive *archive, const char *owner, const char *name, const char *text)
{
    ts_archive_add_attribute(archive, owner, &(ts_dataset){.name = name, .element = {TS_TEXT, strlen(text) + 1}}, text);
}

static void add_versioned_group(ts_archive *archive, const char *name, int32_t major, int32_t minor)
{
    ts_archive_add_group(archive, name);
    ts_archive_add_attribute(archive, name, &(ts_dataset){"version", TS_INT32, 1, {2}}, (int32_t[]){major, minor});
}

static void add_header(ts_archive *archive)
{
    add_versioned_group(archive, "/h5md", 1, 1);
    ts_archive_add_group(archive, "/h5md/author");
    add_text(archive, "/h5md/author", "name", "unspecified");
    ts_archive_add_group(archive, "/h5md/creator");
    add_text(archive, "/h5md/creator", "name", "Tessera");
    add_text(archive, "/h5md/creator", "version", TS_VERSION);
    add_versioned_group(archive, "/h5md/modules/units", 1, 0);
    add_text(archive, "/h5md/modules/units", "system", "SI");
}

static void add_boundary(ts_archive *archive, const bool periodic[3])
{
    char boundary[3][sizeof "periodic"] = {""};
    for (int d = 0; d < 3; d++)
        snprintf(boundary[d], sizeof boundary[d], "%s", periodic[d] ? "periodic" : "none");
    ts_archive_add_attribute(archive, TS_PARTICLES "box", &(ts_dataset){.name = "dimension", .element = TS_INT32},
                             &(int32_t){3});
    ts_archive_add_attribute(archive, TS_PARTICLES "box",
                             &(ts_dataset){"boundary", {TS_TEXT, sizeof *boundary}, 1, {3}}, boundary);
}

void ts_add_h5md_metadata(ts_archive *archive, const bool periodic[3])
{
    static const char *const links[][2] = {
        {TS_PARTICLES "velocity/step", TS_PARTICLES "position/step"},
        {TS_PARTICLES "velocity/time", TS_PARTICLES "position/time"},
        {TS_PARTICLES "image/step", TS_PARTICLES "position/step"},
        {TS_PARTICLES "image/time", TS_PARTICLES "position/time"},
        {TS_PARTICLES "box/edges/step", TS_PARTICLES "position/step"},
        {TS_PARTICLES "box/edges/time", TS_PARTICLES "position/time"},
    };
    static const char *const units[][2] = {
        {TS_PARTICLES "position/time", "ps"},   {TS_PARTICLES "position/value", "nm"},
        {TS_PARTICLES "box/edges/value", "nm"}, {TS_PARTICLES "velocity/value", "nm ps-1"},
        {TS_PARTICLES "mass", "g mol-1"},       {TS_PARTICLES "charge", "1.602176634e-19 C"},
    };
    add_header(archive);
    add_boundary(archive, periodic);
    for (size_t i = 0; i < sizeof links / sizeof *links; i++)
        ts_archive_add_link(archive, links[i][0], links[i][1]);
    for (size_t i = 0; i < sizeof units / sizeof *units; i++)
        add_text(archive, units[i][0], "unit", units[i][1]);
}
