/* What a run keeps of its input files besides the topology, so that a restart needs none of them. On rank 0 alone. */
#ifndef TS_IO_SOURCES_H
#define TS_IO_SOURCES_H

#include "io/formats/lammps/data_source.h"

/* It starts as zeros. */
typedef struct {
    ts_list files; /* that the topology was read from; see file_stamps.h */
    ts_data_source data;
} ts_sources;

void ts_sources_release(ts_sources *sources);

#endif
