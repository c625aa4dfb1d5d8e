/* Rank 0 broadcasts the file's atoms a piece at a time, and each rank keeps what falls within its slice of the
 * replicated system. */
#include "io/input.h"

#include "io/checkpoint/as_coordinates.h"
#include "io/choose_box.h"
#include "io/coordinate_formats.h"
#include "io/formats/charmm/velocities.h"
#include "io/formats/extensions.h"
#include "io/formats/limits.h"
#include "io/lattice.h"
#include "io/name_check.h"
#include "src/base/vector3.h"
#include "src/model/whole_molecules.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE_ATOMS = 2048 };

typedef struct {
    double position_nm[PIECE_ATOMS][3], velocity_nm_ps[PIECE_ATOMS][3];
} piece;

/* Only rank 0 opens it. */
typedef struct {
    const char *key, *path;
    ts_copies copies;
    const ts_box *default_box; /* for a file without one; null for the run's own coordinates */
    bool holds_all_copies;     /* as a checkpoint of a replicated system does */
    bool is_taken_as_written;  /* without its own box, and with its molecules left split */
    bool moves;                /* some atom has a velocity that is not zero */
    bool has_corner;           /* the file says where its box begins; known on every rank */
    const ts_coordinate_reader *reader;
    void *state;
    ts_name_check names;
    ts_extent extent;
    ts_xsc cell;
    ts_velocity_file velocities; /* where they are not in the file itself */
} source;

/* A velocity file holds velocities at the time of the positions, even where it is the coordinates' own file. */
static bool is_velocity_file(const ts_settings *settings, const source *from)
{
    return strcmp(settings->velocity_file, from->path) == 0;
}

static ts_status open_source(const ts_settings *settings, int64_t n_atoms, source *from, ts_error *err)
{
    TS_TRY(ts_choose_coordinate_reader(settings, from->key, from->path, &from->reader, err));
    if (!ts_is_checkpoint(from->path)) /* whose atoms were rotated by the run that wrote it */
        TS_TRY(ts_read_box_file(settings, &from->cell, err));
    from->state = calloc(1, from->reader->state_bytes);
    if (!from->state)
        return ts_out_of_memory(err, "the coordinates");
    TS_TRY(from->reader->open(from->state, settings, from->key, from->path, n_atoms, err));
    if (!from->default_box && *settings->velocity_file && !is_velocity_file(settings, from))
        TS_TRY(ts_velocity_file_open(&from->velocities, settings, n_atoms, err));
    return ts_check_room_for_atoms(from->path, n_atoms, err);
}

/* A virtual site will be placed from its parents. */
static ts_status check_unplaced(const source *from, int64_t id, const ts_origin *line, ts_error *err)
{
    const ts_atom_template *atom = ts_topology_atom(from->names.topology, id);
    const ts_origin file = ts_origin_at(from->path, 0);
    if (atom->mass_amu > 0)
        return TS_REFUSE(err, line ? line : &file,
                         "the file marks the position of atom %" PRId64
                         " (%s) as unknown; build it first, with CHARMM's ic build or hbuild, or psfgen's guesscoord",
                         id + 1, atom->name);
    return TS_OK;
}

static ts_status read_piece(source *from, int64_t first, int64_t count, piece *atoms, ts_error *err)
{
    for (int64_t i = 0; i < count; i++) {
        ts_atom_record atom = {0};
        TS_TRY(from->reader->read_atom(from->state, &atom, err));
        if (atom.is_unplaced)
            TS_TRY(check_unplaced(from, first + i, atom.origin, err));
        if (from->velocities.state)
            TS_TRY(ts_velocity_file_next(&from->velocities, atom.velocity_nm_ps, err));
        ts_xsc_turn(&from->cell, atom.position_nm);
        ts_xsc_turn(&from->cell, atom.velocity_nm_ps);
        memcpy(atoms->position_nm[i], atom.position_nm, sizeof atom.position_nm);
        memcpy(atoms->velocity_nm_ps[i], atom.velocity_nm_ps, sizeof atom.velocity_nm_ps);
        for (int d = 0; d < 3; d++)
            from->moves |= atom.velocity_nm_ps[d] != 0;
        if (!atom.is_unplaced)
            ts_extend(&from->extent, atom.position_nm);
        if (atom.origin)
            ts_check_next_name(&from->names, atom.name, from->reader->name_columns, atom.origin);
        else if (atom.type_number > 0)
            ts_check_next_type(&from->names, atom.type_number);
    }
    return TS_OK;
}

static ts_status read_ending(const ts_settings *settings, source *from, ts_coordinate_ending *end, ts_error *err)
{
    TS_TRY(from->reader->finish(from->state, end, err));
    TS_TRY(ts_is_lammps_data(settings->topology) ? ts_judge_types(&from->names, from->path, err)
                                                 : ts_judge_names(&from->names, err));
    if (from->velocities.state) {
        TS_TRY(ts_velocity_file_finish(&from->velocities, err));
        end->has_velocities = true;
        end->velocities_lag = false;
    }
    /* Programs write zeros where they have no velocities. Zeros mean rest only if the run asks for the file's. */
    end->velocities_lag &= from->moves && !is_velocity_file(settings, from);
    end->has_velocities &= from->moves || settings->velocities == TS_VELOCITIES_FILE;
    if (from->default_box && (!end->has_box || from->is_taken_as_written)) {
        end->box = *from->default_box;
        return TS_OK;
    }
    if (!end->keeps_box)
        TS_TRY(ts_override_box(settings, &end->box, &end->has_box, err));
    return end->has_box ? TS_OK : ts_open_box(settings, from->path, &from->extent, &end->box, err);
}

/* `vectors` belong to `count` atoms of the first copy, from `first` on, which recur every `period` IDs. */
static void keep_vectors(const double *vectors, int64_t first, int64_t count, int64_t period, const ts_slice *slice,
                         double *kept)
{
    const int64_t slice_end = slice->first_id + slice->count;
    for (int64_t start = slice->first_id / period * period + first; start < slice_end; start += period) {
        const int64_t from = start > slice->first_id ? start : slice->first_id;
        const int64_t to = start + count < slice_end ? start + count : slice_end;
        if (from < to)
            memcpy(&kept[3 * (from - slice->first_id)], &vectors[3 * (from - start)],
                   (size_t)(to - from) * 3 * sizeof *kept);
    }
}

static ts_status hand_out_atoms(const ts_comm *comm, source *from, int64_t n_atoms, ts_slice *slice, ts_error *err)
{
    piece atoms = {0};
    for (int64_t first = 0; first < n_atoms; first += PIECE_ATOMS) {
        const int64_t count = n_atoms - first < PIECE_ATOMS ? n_atoms - first : PIECE_ATOMS;
        if (comm->rank == 0)
            read_piece(from, first, count, &atoms, err);
        TS_TRY(ts_agree(comm, err));
        ts_comm_broadcast(comm, &atoms, sizeof atoms);
        keep_vectors((double *)atoms.position_nm, first, count, n_atoms, slice, slice->position_nm);
        keep_vectors((double *)atoms.velocity_nm_ps, first, count, n_atoms, slice, slice->velocity_nm_ps);
    }
    return TS_OK;
}

/* The atoms stay where they are, and so count from another corner. */
static void centre_box(const ts_settings *settings, const source *from, ts_coordinate_ending *end, double shift_nm[3])
{
    if (from->default_box || isnan(settings->box_centre_nm[0]) || ts_is_checkpoint(from->path))
        return;
    double centre_nm[3], half_diagonal_nm[3];
    memcpy(centre_nm, settings->box_centre_nm, sizeof centre_nm);
    ts_xsc_turn(&from->cell, centre_nm);
    ts_box_point(&end->box, (double[]){0.5, 0.5, 0.5}, half_diagonal_nm);
    for (int d = 0; d < 3; d++) {
        shift_nm[d] = end->corner_nm[d] - (centre_nm[d] - half_diagonal_nm[d]);
        end->corner_nm[d] = centre_nm[d] - half_diagonal_nm[d];
    }
}

static ts_status hand_out_box(const ts_comm *comm, const ts_settings *settings, source *from, ts_slice *slice,
                              bool *has_velocities, ts_error *err)
{
    ts_coordinate_ending end = {0};
    double shift_nm[3] = {0, 0, 0};
    if (comm->rank == 0 && read_ending(settings, from, &end, err) == TS_OK)
        centre_box(settings, from, &end, shift_nm);
    TS_TRY(ts_agree(comm, err));
    ts_comm_broadcast(comm, &end, sizeof end);
    ts_comm_broadcast(comm, shift_nm, sizeof shift_nm);
    for (int64_t k = 0; k < 3 * slice->count; k++)
        slice->position_nm[k] += shift_nm[k % 3];
    slice->box = end.box;
    const ts_box reciprocal = ts_box_reciprocal(&end.box);
    for (int d = 0; d < 3; d++)
        slice->corner[d] = ts_dot3(reciprocal.vector[d], end.corner_nm);
    from->has_corner = end.has_corner;
    slice->velocities_lag = end.velocities_lag;
    *has_velocities = end.has_velocities;
    if (!end.has_velocities)
        memset(slice->velocity_nm_ps, 0, (size_t)slice->count * 3 * sizeof(double));
    return TS_OK;
}

/* The copies along the third vector are adjacent in ID, and those along the first farthest apart. */
static void find_offset(const int replicate[3], const ts_box *box, int64_t copy, double offset_nm[3])
{
    offset_nm[0] = offset_nm[1] = offset_nm[2] = 0;
    for (int d = 2; d >= 0; d--) {
        for (int k = 0; k < 3; k++)
            offset_nm[k] += (double)(copy % replicate[d]) * box->vector[d][k];
        copy /= replicate[d];
    }
}

static void place_copies(const int replicate[3], int64_t period, ts_slice *slice)
{
    for (int64_t copy = slice->first_id / period, i = 0; i < slice->count; copy++) {
        double offset_nm[3];
        find_offset(replicate, &slice->box, copy, offset_nm);
        for (; i < slice->count && slice->first_id + i < (copy + 1) * period; i++)
            for (int k = 0; k < 3; k++)
                slice->position_nm[3 * i + k] += offset_nm[k];
    }
    for (int d = 0; d < 3; d++) {
        slice->corner[d] /= replicate[d];
        for (int k = 0; k < 3; k++)
            slice->box.vector[d][k] *= replicate[d];
    }
}

static ts_status create_slice(const ts_comm *comm, const ts_topology *topology, ts_copies copies, ts_slice **slice,
                              ts_error *err)
{
    ts_topology sliced = *topology;
    sliced.copies = copies == TS_FIRST_COPY ? 1 : topology->copies;
    ts_slice_create(&sliced, comm->rank, comm->size, slice, err);
    return ts_agree(comm, err);
}

static ts_status read_slice(const ts_comm *comm, const ts_settings *settings, const ts_topology *topology, source *from,
                            ts_slice **slice, bool *has_velocities, ts_error *err)
{
    if (comm->rank == 0 && topology->copies > 1 && ts_is_checkpoint(from->path))
        from->holds_all_copies = ts_checkpoint_atoms(from->path) == ts_topology_atoms(topology);
    ts_comm_broadcast(comm, &from->holds_all_copies, sizeof from->holds_all_copies);
    const int64_t n_atoms =
        from->holds_all_copies ? ts_topology_atoms(topology) : ts_topology_atoms_in_a_copy(topology);
    err->status = comm->rank == 0 ? open_source(settings, n_atoms, from, err) : TS_OK;
    TS_TRY(ts_agree(comm, err));
    TS_TRY(create_slice(comm, topology, from->copies, slice, err));
    TS_TRY(hand_out_atoms(comm, from, n_atoms, *slice, err));
    TS_TRY(hand_out_box(comm, settings, from, *slice, has_velocities, err));
    const ts_origin file = ts_origin_at(from->path, 0);
    if (!from->is_taken_as_written)
        ts_make_molecules_whole(settings, topology, *slice, &file, err);
    return ts_agree(comm, err);
}

static ts_status build_slice(const ts_comm *comm, const ts_settings *settings, const ts_topology *topology,
                             ts_copies copies, ts_slice **slice, ts_error *err)
{
    err->status = TS_OK;
    TS_TRY(create_slice(comm, topology, copies, slice, err));
    double cell_nm[TS_MAX_CELL_ATOMS][3];
    const int64_t n_atoms = ts_topology_atoms_in_a_copy(topology);
    (*slice)->box = ts_lattice_cell(settings, cell_nm);
    keep_vectors((double *)cell_nm, 0, n_atoms, n_atoms, *slice, (*slice)->position_nm);
    return TS_OK;
}

/* Closes the source, and replicates the slice or discards it. */
static ts_status conclude(ts_status status, const ts_settings *settings, const ts_topology *topology, source *from,
                          ts_slice **slice)
{
    if (from->state)
        from->reader->close(from->state);
    free(from->state);
    ts_velocity_file_close(&from->velocities);
    if (status != TS_OK)
        ts_slice_destroy(slice);
    else if (!from->holds_all_copies)
        place_copies(settings->replicate, ts_topology_atoms_in_a_copy(topology), *slice);
    return status;
}

ts_status ts_read_coordinates(const ts_comm *comm, const ts_settings *settings, const ts_topology *topology,
                              ts_copies copies, ts_slice **out, bool *has_velocities, ts_error *err)
{
    const bool in_topology = !*settings->coordinates && ts_is_lammps_data(settings->topology);
    source from = {.key = in_topology ? "system.topology" : "system.coordinates",
                   .path = in_topology ? settings->topology : settings->coordinates,
                   .copies = copies,
                   .names.topology = topology};
    *out = NULL;
    *has_velocities = false;
    const ts_status status = settings->lattice != TS_NO_LATTICE && !*settings->coordinates
                                 ? build_slice(comm, settings, topology, copies, out, err)
                                 : read_slice(comm, settings, topology, &from, out, has_velocities, err);
    return conclude(status, settings, topology, &from, out);
}

/* Shifts a second set of coordinates to count from the system's box corner. Along a periodic axis, a file with its own
 * corner needs no shift, since the corners correspond whatever a barostat has done. */
static void count_from_corner_of(const ts_slice *system, const bool periodic[3], bool has_corner, ts_slice *slice)
{
    for (int d = 0; d < 3; d++) {
        const double *vector = periodic[d] ? slice->box.vector[d] : system->box.vector[d];
        for (int k = 0; k < 3 && !(periodic[d] && has_corner); k++)
            for (int64_t i = 0; i < slice->count; i++)
                slice->position_nm[3 * i + k] +=
                    slice->corner[d] * slice->box.vector[d][k] - system->corner[d] * vector[k];
        slice->corner[d] = system->corner[d];
    }
}

ts_status ts_read_second_coordinates(const ts_comm *comm, const ts_settings *settings, const ts_topology *topology,
                                     ts_copies copies, const char *key, const char *path, bool as_written,
                                     const ts_slice *system, ts_slice **out, ts_error *err)
{
    ts_box box_of_a_copy;
    for (int d = 0; d < 3; d++)
        for (int k = 0; k < 3; k++)
            box_of_a_copy.vector[d][k] = system->box.vector[d][k] / settings->replicate[d];
    source from = {.key = key,
                   .path = path,
                   .copies = copies,
                   .default_box = &box_of_a_copy,
                   .is_taken_as_written = as_written,
                   .names.topology = topology};
    bool has_velocities;
    *out = NULL;
    const ts_status status = read_slice(comm, settings, topology, &from, out, &has_velocities, err);
    TS_TRY(conclude(status, settings, topology, &from, out));
    count_from_corner_of(system, settings->periodic, from.has_corner, *out);
    return TS_OK;
}
