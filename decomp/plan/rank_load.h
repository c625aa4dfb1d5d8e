/* What one rank of a division holds and sends, by the geometry that the run itself uses. */
#ifndef TS_DECOMP_PLAN_RANK_LOAD_H
#define TS_DECOMP_PLAN_RANK_LOAD_H

#include "decomp/partition.h"
#include "decomp/plan/workload.h"
#include "src/model/density_profile.h"

/* One side of an exchange, without what stays on the rank. */
typedef struct {
    double bytes, messages;
} ts_flow;

typedef struct {
    double atoms, sent_atoms, halo_atoms;
    double density; /* the local density at its atoms */
    int links;
    ts_flow halo[2]; /* for one byte an atom: from the owners, and back to them */
    double mesh_points[TS_MESH_DISTRIBUTIONS];
    ts_flow mesh[3][2]; /* into the pencils along each axis, and back */
} ts_rank_load;

ts_halo_shape ts_halo_of(const ts_workload *work, const ts_division *division);

/* Each fills its own fields of the load. The profile may be null, for a uniform system. */
void ts_load_atoms(const ts_workload *work, const ts_halo_shape *halo, const ts_density_profile *profile, int rank,
                   ts_rank_load *load);

/* A run of mesh points along an axis. */
typedef struct {
    int first, count;
} ts_mesh_run;

/* Fills the bricks' runs along x, then y, then z: one for each domain along the axis. */
void ts_list_brick_runs(const ts_workload *work, const ts_division *division, ts_mesh_run *runs);
void ts_load_mesh(const ts_division *division, const ts_mesh_run *brick_runs, int rank, ts_rank_load *load);

/* The bytes of a halo atom that go each way in a step. */
double ts_halo_atom_bytes(const ts_workload *work);

/* All that the rank sends in a step between rebuilds. */
ts_flow ts_sent_a_step(const ts_workload *work, const ts_rank_load *load);

#endif
