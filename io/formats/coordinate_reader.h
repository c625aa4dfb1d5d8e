/* What each format of coordinates provides. A file is read in order: open, each atom, finish. */
#ifndef TS_IO_FORMATS_COORDINATE_READER_H
#define TS_IO_FORMATS_COORDINATE_READER_H

#include "src/base/box.h"
#include "src/model/settings.h"
#include "src/model/topology.h"

#include <stddef.h>

typedef struct {
    double position_nm[3], velocity_nm_ps[3];
    char name[TS_NAME_BYTES]; /* without blanks */
    const ts_origin *origin;  /* of the name; null in a format that has none */
    int32_t type_number;      /* of a data file; otherwise 0 */
    bool is_unplaced;         /* the file marks the position as unknown */
} ts_atom_record;

/* What is known only at the end of a file. */
typedef struct {
    ts_box box;
    double corner_nm[3]; /* of the box, from which the positions count */
    bool has_box, has_corner, has_velocities;
    bool velocities_lag; /* they are half a step before the positions */
    bool keeps_box;      /* the settings do not override this box */
} ts_coordinate_ending;

/* `state` starts as state_bytes zeros. It is closed whether or not it opened. */
typedef struct {
    size_t state_bytes, name_columns;
    /* `key` is the setting that named the file. Refuses a file that does not hold `n_atoms`. */
    ts_status (*open)(void *state, const ts_settings *, const char *key, const char *path, int64_t n_atoms, ts_error *);
    ts_status (*read_atom)(void *state, ts_atom_record *zeroed, ts_error *);
    ts_status (*finish)(void *state, ts_coordinate_ending *zeroed, ts_error *);
    void (*close)(void *state);
} ts_coordinate_reader;

ts_status ts_refuse_atom_count(const ts_origin *origin, int64_t found, int64_t n_atoms, ts_error *err);

/* Sets the position, and is_unplaced if it is 9999, CHARMM's mark for an unknown position. */
void ts_place_in_angstrom(ts_atom_record *atom, const double position_angstrom[3]);

#endif
