/* A rank's slice of the atoms on the host, in input order: how atoms enter and leave the engine. */
#ifndef TS_MODEL_SLICE_H
#define TS_MODEL_SLICE_H

#include "src/base/box.h"
#include "src/model/topology.h"

/* The IDs first_id to first_id + count - 1, as ts_topology_slice_start divides them. Each array has 3 * count
 * numbers. An atom's unwrapped position is its position plus its image counts times the box vectors. */
typedef struct {
    int64_t first_id, count;
    ts_box box;
    double corner[3]; /* Positions count from the box's lower corner, which is at these fractions of the vectors. */
    double *position_nm;
    double *velocity_nm_ps;      /* at the time of the positions */
    double *half_velocity_nm_ps; /* the integrator's own, half a step earlier */
    int32_t *image;
    bool velocities_lag; /* a file has given velocity_nm_ps for half a step before the positions */
} ts_slice;

/* All arrays start as zeros. */
ts_status ts_slice_create(const ts_topology *topology, int rank, int ranks, ts_slice **out, ts_error *err);
void ts_slice_destroy(ts_slice **slice);

#endif
