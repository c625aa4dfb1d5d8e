/* The atoms and the box, from the caller to the engine. */
#include "io/selections/selections.h"
#include "run/api/handle.h"
#include "src/base/vector3.h"
#include "src/model/unit_systems.h"
#include "src/model/whole_molecules.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Rotating a cell into the usual axes leaves this part of its edges where there should be zeros. */
static const double ROUNDING = 1e-12;

/* No atom fits the first, and positions do not reach beyond the second. */
static const double THINNEST_BOX_NM = 0.01, LONGEST_EDGE_NM = 1e6;

typedef struct {
    const double *positions, *velocities, *box;
} given_state;

static ts_status read_box(const double *numbers, ts_unit_system units, ts_box *box, ts_error *err)
{
    const double unit = ts_unit_factor(units, TS_LENGTH);
    for (int d = 0; d < 3; d++) {
        for (int k = 0; k < 3; k++)
            box->vector[d][k] = numbers[3 * d + k] * unit;
        if (!(ts_box_edge(box, d) < LONGEST_EDGE_NM))
            return TS_REFUSE(err, NULL, "vector %c of the box is not finite, or longer than %g %s; check the box",
                             "abc"[d], LONGEST_EDGE_NM / unit, ts_unit_name(units, TS_LENGTH));
        for (int k = d + 1; k < 3; k++) {
            if (fabs(box->vector[d][k]) > ROUNDING * ts_box_edge(box, d))
                return TS_REFUSE(err, NULL,
                                 "vector %c of the box has a part along %c; turn the system so that a lies along x and "
                                 "b in the xy plane",
                                 "abc"[d], "xyz"[k]);
            box->vector[d][k] = 0;
        }
    }
    for (int d = 0; d < 3; d++)
        if (!(box->vector[d][d] >= THINNEST_BOX_NM && ts_box_width(box, d) >= THINNEST_BOX_NM))
            return TS_REFUSE(err, NULL,
                             "the box is flat or inside out; give a, b and c positive lengths along x, y and z");
    return TS_OK;
}

static ts_status read_vectors(const double *all, double unit, const char *name, const ts_slice *slice, double *own,
                              ts_error *err)
{
    for (int64_t i = 0; i < 3 * slice->count; i++) {
        own[i] = all[3 * slice->first_id + i] * unit;
        if (!isfinite(own[i]))
            return TS_REFUSE(err, NULL, "the %s of atom %" PRId64 " (counting from 1) is not finite; check the array",
                             name, slice->first_id + i / 3 + 1);
    }
    return TS_OK;
}

/* The image counts stay zero, so the positions come back as they were given. */
static ts_status read_positions(const ts_job *job, const double *positions, ts_slice *slice, ts_error *err)
{
    const double unit = ts_unit_factor(job->settings.units, TS_LENGTH);
    TS_TRY(read_vectors(positions, unit, "position", slice, slice->position_nm, err));
    double corner_nm[3];
    ts_box_point(&slice->box, slice->corner, corner_nm);
    for (int64_t i = 0; i < 3 * slice->count; i++)
        slice->position_nm[i] -= corner_nm[i % 3];
    return ts_make_molecules_whole(&job->settings, job->topology, slice, NULL, err);
}

/* The engine wraps each rigid group by itself. Here a molecule's atoms get its first atom's image counts, so that it
 * is whole again. */
static void carry_positions(const ts_job *job, const ts_slice *from, ts_slice *to)
{
    const ts_box reciprocal = ts_box_reciprocal(&from->box);
    ts_box growth;
    for (int d = 0; d < 3; d++)
        for (int k = 0; k < 3; k++)
            growth.vector[d][k] = to->box.vector[d][k] - from->box.vector[d][k];
    for (int64_t i = 0; i < from->count; i++) {
        const int64_t first = ts_topology_molecule_of(job->topology, from->first_id + i).first_id - from->first_id;
        double fraction[3], cells[3], stretch_nm[3], shift_nm[3];
        for (int d = 0; d < 3; d++) {
            fraction[d] = ts_dot3(reciprocal.vector[d], &from->position_nm[3 * i]);
            to->image[3 * i + d] = from->image[3 * first + d];
            cells[d] = from->image[3 * i + d] - from->image[3 * first + d];
        }
        ts_box_point(&growth, fraction, stretch_nm);
        ts_box_point(&to->box, cells, shift_nm);
        for (int k = 0; k < 3; k++)
            to->position_nm[3 * i + k] = from->position_nm[3 * i + k] + stretch_nm[k] + shift_nm[k];
    }
}

/* Velocities that were given are used again as they came, since a trip through the integrator's would round them by
 * the forces of each new set of positions. */
static ts_status fetch_present(tessera_simulation *sim, given_state given, ts_error *err)
{
    ts_job *job = &sim->job;
    if (!given.velocities && !sim->has_given_velocities) {
        if (job->settings.method != TS_MINIMIZE)
            TS_TRY(ts_ensure_measured(sim, err));
        TS_TRY(ts_simulation_fetch(job->sim, NULL, NULL, job->slice->velocity_nm_ps, NULL, err));
    }
    return ts_simulation_fetch(job->sim, job->slice, &job->start.atom_data, NULL, NULL, err);
}

static ts_status fill_slice(const ts_job *job, given_state given, ts_slice *slice, ts_error *err)
{
    const ts_unit_system units = job->settings.units;
    memcpy(slice->corner, job->slice->corner, sizeof slice->corner);
    if (given.positions)
        TS_TRY(read_positions(job, given.positions, slice, err));
    else
        carry_positions(job, job->slice, slice);
    if (given.velocities)
        return read_vectors(given.velocities, ts_unit_factor(units, TS_VELOCITY), "velocity", slice,
                            slice->velocity_nm_ps, err);
    memcpy(slice->velocity_nm_ps, job->slice->velocity_nm_ps, 3 * (size_t)slice->count * sizeof(double));
    return TS_OK;
}

/* On success the job has the slice, and the caller the job's old one. */
static ts_status load_slice(tessera_simulation *sim, ts_slice **slice, bool has_moved, ts_error *err)
{
    ts_job *job = &sim->job;
    ts_atom_data data = {0};
    const ts_selectable system = {.comm = job->comm,
                                  .settings = &job->settings,
                                  .topology = job->topology,
                                  .slice = *slice,
                                  .before = job->slice};
    ts_copy_atom_data(&job->start.atom_data, job->slice->count, &data, err);
    if (ts_agree(job->comm, err) == TS_OK && (!has_moved || ts_follow_moved_atoms(&system, &data, err) == TS_OK)) {
        const ts_replacement change = {*slice, &data, job->slice, &job->start.atom_data};
        ts_simulation_replace(job->sim, &change, &sim->report, err);
        sim->is_measured = err->status == TS_OK && job->settings.method != TS_MINIMIZE;
        if (err->status == TS_FAILED)
            ts_fail_as(&sim->failure, err);
    }
    ts_atom_data_release(err->status == TS_OK ? &job->start.atom_data : &data);
    TS_TRY(err->status);
    ts_slice *old = job->slice;
    job->start.atom_data = data;
    job->slice = *slice;
    *slice = old;
    sim->has_given_velocities = true;
    return TS_OK;
}

static ts_status set_state(tessera_simulation *sim, given_state given, ts_error *err)
{
    const ts_job *job = &sim->job;
    const int parts = (given.positions != NULL) + 2 * (given.velocities != NULL) + 4 * (given.box != NULL);
    TS_TRY(ts_require_same(sim, parts, "which arrays are null", err));
    if (parts == 0)
        return TS_REFUSE(err, NULL, "there is nothing to set; give an array that is not null");
    if (given.velocities && job->settings.method == TS_MINIMIZE)
        return TS_REFUSE(err, NULL, "a minimisation has no velocities; set dynamics.method = dynamics");
    TS_TRY(fetch_present(sim, given, err));

    ts_box box = job->slice->box;
    if (given.box)
        read_box(given.box, job->settings.units, &box, err);
    TS_TRY(ts_agree(job->comm, err));
    ts_comm_broadcast(job->comm, &box, sizeof box);
    ts_slice *slice = NULL;
    if (ts_slice_create(job->topology, job->comm->rank, job->comm->size, &slice, err) == TS_OK) {
        slice->box = box;
        fill_slice(job, given, slice, err);
    }
    if (ts_agree(job->comm, err) == TS_OK)
        load_slice(sim, &slice, given.positions || given.box, err);
    ts_slice_destroy(&slice);
    return err->status;
}

tessera_status tessera_set_state(tessera_simulation *sim, const double *positions, const double *velocities,
                                 const double *box, tessera_error *error)
{
    ts_error err;
    if (ts_begin_call(sim, &err) == TS_OK)
        set_state(sim, (given_state){positions, velocities, box}, &err);
    return ts_end_call(sim, &err, error);
}

tessera_status tessera_set_positions(tessera_simulation *sim, const double *positions, tessera_error *error)
{
    return tessera_set_state(sim, positions, NULL, NULL, error);
}

tessera_status tessera_set_velocities(tessera_simulation *sim, const double *velocities, tessera_error *error)
{
    return tessera_set_state(sim, NULL, velocities, NULL, error);
}

tessera_status tessera_set_box(tessera_simulation *sim, const double *box, tessera_error *error)
{
    return tessera_set_state(sim, NULL, NULL, box, error);
}
