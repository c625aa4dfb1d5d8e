/* LAMMPS data files, which hold both a topology and coordinates. Neither call is collective. */
#ifndef TS_IO_FORMATS_LAMMPS_DATA_H
#define TS_IO_FORMATS_LAMMPS_DATA_H

#include "io/formats/coordinate_reader.h"
#include "src/base/box.h"
#include "src/model/settings.h"
#include "src/model/topology.h"

/* Fills a zeroed topology from settings->topology, except for `copies`. Masses are 0 where they are left to an EAM
 * file. */
ts_status ts_read_data_topology(const ts_settings *settings, ts_topology *topology, ts_error *err);

typedef struct {
    double position_nm[3], velocity_nm_ps[3];
    int32_t type;
} ts_data_motion;

typedef struct {
    ts_box box;
    double corner_nm[3];
    bool has_velocities;
    ts_data_motion *atoms; /* by ID, unwrapped by their image flags, and from the box's corner; the caller frees it */
} ts_data_coordinates;

/* Refuses a file that does not hold `n_atoms`. `key` is the setting that gave the path. */
ts_status ts_read_data_coordinates(const ts_settings *settings, const char *key, const char *path, int64_t n_atoms,
                                   ts_data_coordinates *coordinates, ts_error *err);

extern const ts_coordinate_reader ts_data_reader;

#endif
