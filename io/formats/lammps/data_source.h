/* What a run keeps of the data file that its system comes from, so that it can write another. */
#ifndef TS_IO_FORMATS_LAMMPS_DATA_SOURCE_H
#define TS_IO_FORMATS_LAMMPS_DATA_SOURCE_H

#include "io/formats/lammps/data_file.h"

/* A data file's IDs, type numbers and constrained bonds, which the topology no longer knows. */
typedef struct {
    char atom_style[32];
    int32_t n_types[TS_DATA_FAMILIES];
    ts_list atoms;                        /* ts_data_atom; none where the system has another source */
    ts_list terms[TS_DATA_TERM_FAMILIES]; /* ts_data_term */
    ts_list coefficients;                 /* char: the sections about types, verbatim except for EAM masses */
} ts_data_source;

/* From the data file of system.topology. Clear it after a failure too. */
ts_status ts_read_data_source(const ts_settings *settings, const ts_topology *topology, ts_data_source *source,
                              ts_error *err);

void ts_data_source_clear(ts_data_source *source);

#endif
