/* The atoms and the box, from the engine to the caller. */
#include "run/api/handle.h"
#include "src/model/unit_systems.h"

#include <limits.h>

int64_t tessera_atoms(const tessera_simulation *sim)
{
    return ts_topology_atoms(sim->job.topology);
}

/* Converts this rank's part of a whole array, and fills in the other ranks' parts. */
static void share(const tessera_simulation *sim, ts_dimension dimension, double *vectors)
{
    const ts_comm *comm = &sim->comm;
    const ts_slice *slice = sim->job.slice;
    const double unit = ts_unit_factor(sim->job.settings.units, dimension);
    for (int64_t i = 3 * slice->first_id; i < 3 * (slice->first_id + slice->count); i++)
        vectors[i] /= unit;
    int starts[comm->size + 1];
    for (int rank = 0; rank <= comm->size; rank++)
        starts[rank] = (int)ts_topology_slice_start(sim->job.topology, rank, comm->size);
    ts_comm_gather_records(comm, 3 * sizeof *vectors, starts, vectors);
}

static ts_status begin_getting(tessera_simulation *sim, const double *vectors, const char *name, ts_error *err)
{
    TS_TRY(ts_begin_call(sim, err));
    TS_TRY(ts_require_argument(sim, vectors, name, err));
    if (tessera_atoms(sim) > INT_MAX)
        return TS_REFUSE(err, NULL, "one array cannot gather over %d atoms; write a checkpoint, and read that",
                         INT_MAX);
    return TS_OK;
}

/* Leaves the slice's velocities alone. */
static ts_status get_positions(tessera_simulation *sim, double *positions, ts_error *err)
{
    TS_TRY(begin_getting(sim, positions, "positions", err));
    ts_slice *slice = sim->job.slice;
    TS_TRY(ts_simulation_fetch(sim->job.sim, slice, NULL, NULL, NULL, err));
    for (int64_t i = 0; i < slice->count; i++) {
        double cells[3], *position = &positions[3 * (slice->first_id + i)];
        for (int d = 0; d < 3; d++)
            cells[d] = slice->corner[d] + slice->image[3 * i + d];
        ts_box_point(&slice->box, cells, position);
        for (int k = 0; k < 3; k++)
            position[k] += slice->position_nm[3 * i + k];
    }
    share(sim, TS_LENGTH, positions);
    return TS_OK;
}

tessera_status tessera_get_positions(tessera_simulation *sim, double *positions, tessera_error *error)
{
    ts_error err;
    get_positions(sim, positions, &err);
    return ts_end_call(sim, &err, error);
}

/* Velocities need the forces too, which carry them on by half a step. */
static ts_status get_vectors(tessera_simulation *sim, ts_dimension dimension, double *vectors, ts_error *err)
{
    const bool are_forces = dimension == TS_FORCE;
    TS_TRY(begin_getting(sim, vectors, are_forces ? "forces" : "velocities", err));
    TS_TRY(ts_ensure_measured(sim, err));
    double *own = &vectors[3 * sim->job.slice->first_id];
    TS_TRY(ts_simulation_fetch(sim->job.sim, NULL, NULL, are_forces ? NULL : own, are_forces ? own : NULL, err));
    share(sim, dimension, vectors);
    return TS_OK;
}

tessera_status tessera_get_velocities(tessera_simulation *sim, double *velocities, tessera_error *error)
{
    ts_error err;
    get_vectors(sim, TS_VELOCITY, velocities, &err);
    return ts_end_call(sim, &err, error);
}

tessera_status tessera_get_forces(tessera_simulation *sim, double *forces, tessera_error *error)
{
    ts_error err;
    get_vectors(sim, TS_FORCE, forces, &err);
    return ts_end_call(sim, &err, error);
}

tessera_status tessera_get_box(tessera_simulation *sim, double *box, tessera_error *error)
{
    ts_error err;
    if (ts_begin_call(sim, &err) == TS_OK && ts_require_argument(sim, box, "box", &err) == TS_OK)
        for (int i = 0; i < 9; i++)
            box[i] = ts_in_units(sim->job.settings.units, TS_LENGTH, sim->job.slice->box.vector[i / 3][i % 3]);
    return ts_end_call(sim, &err, error);
}
