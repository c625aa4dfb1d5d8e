/* A data file as a source of coordinates. It is read whole, since its atoms may come in any order. */
#include "io/formats/lammps/data.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ts_data_coordinates file;
    int64_t n_read;
} data_reader;

static ts_status open_data(void *state, const ts_settings *settings, const char *key, const char *path, int64_t n_atoms,
                           ts_error *err)
{
    data_reader *data = state;
    return ts_read_data_coordinates(settings, key, path, n_atoms, &data->file, err);
}

static ts_status read_atom(void *state, ts_atom_record *atom, ts_error *err)
{
    (void)err;
    data_reader *data = state;
    const ts_data_motion *motion = &data->file.atoms[data->n_read++];
    memcpy(atom->position_nm, motion->position_nm, sizeof atom->position_nm);
    memcpy(atom->velocity_nm_ps, motion->velocity_nm_ps, sizeof atom->velocity_nm_ps);
    atom->type_number = motion->type + 1;
    return TS_OK;
}

static ts_status finish(void *state, ts_coordinate_ending *end, ts_error *err)
{
    (void)err;
    const data_reader *data = state;
    *end = (ts_coordinate_ending){
        .box = data->file.box, .has_box = true, .has_corner = true, .has_velocities = data->file.has_velocities};
    memcpy(end->corner_nm, data->file.corner_nm, sizeof end->corner_nm);
    return TS_OK;
}

static void close_data(void *state)
{
    data_reader *data = state;
    free(data->file.atoms);
}

const ts_coordinate_reader ts_data_reader = {sizeof(data_reader), 0, open_data, read_atom, finish, close_data};
