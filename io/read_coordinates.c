/* Rank 0 hands out the file's atoms a piece at a time, and each rank keeps what falls within its share of the
 * replicated system. */
#include "io/input.h"

#include "io/formats/extensions.h"
#include "io/formats/gromacs/gro.h"
#include "io/formats/lammps/data.h"
#include "io/formats/text.h"
#include "io/lattice.h"
#include "io/name_check.h"
#include "src/model/whole_molecules.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PIECE_ATOMS = 2048 };

typedef struct {
    double position_nm[PIECE_ATOMS][3], velocity_nm_ps[PIECE_ATOMS][3];
} piece;

/* What is known only at the end of the file. */
typedef struct {
    ts_box box;
    bool has_velocities;
} ending;

/* Only rank 0 opens it. A data file is read whole, since its atoms may come in any order. */
typedef struct {
    const char *key, *path;
    ts_data_coordinates data; /* without atoms for a .gro */
    ts_gro gro;
    ts_name_check names;
} source;

static int64_t atoms_in_a_copy(const ts_topology *topology)
{
    return ts_topology_atoms(topology) / topology->copies;
}

static source choose_source(const ts_settings *settings, const ts_topology *topology)
{
    const bool in_topology = !*settings->coordinates && ts_is_lammps_data(settings->topology);
    const char *path = in_topology ? settings->topology : settings->coordinates;
    return (source){
        .key = in_topology ? "system.topology" : "system.coordinates", .path = path, .names.topology = topology};
}

static ts_status open_source(const ts_settings *settings, int64_t n_atoms, source *from, ts_error *err)
{
    TS_TRY(ts_expect_extension(settings, from->key, from->path, ".gro", err));
    if (ts_is_lammps_data(from->path))
        return ts_read_data_coordinates(settings, from->key, from->path, n_atoms, &from->data, err);
    return ts_gro_open(&from->gro, from->path, ts_setting_origin(settings, from->key), n_atoms, err);
}

static ts_status read_piece(source *from, int64_t first, int64_t count, piece *atoms, ts_error *err)
{
    for (int64_t i = 0; i < count; i++) {
        if (from->data.atoms) {
            const ts_data_motion *motion = &from->data.atoms[first + i];
            memcpy(atoms->position_nm[i], motion->position_nm, sizeof motion->position_nm);
            memcpy(atoms->velocity_nm_ps[i], motion->velocity_nm_ps, sizeof motion->velocity_nm_ps);
        } else {
            TS_TRY(ts_gro_read_atom(&from->gro, atoms->position_nm[i], atoms->velocity_nm_ps[i], err));
            ts_check_next_name(&from->names, ts_trim(from->gro.name), TS_GRO_NAME_COLUMNS, &from->gro.lines.origin);
        }
    }
    return TS_OK;
}

static ts_status read_ending(source *from, ending *end, ts_error *err)
{
    if (from->data.atoms) {
        *end = (ending){from->data.box, from->data.has_velocities};
        return TS_OK;
    }
    end->has_velocities = from->gro.n_with_velocity == from->gro.n_atoms;
    return ts_gro_read_box(&from->gro, &end->box, err);
}

/* `vectors` belong to `count` atoms of the first copy, from `first` on, which recur every `period` IDs. */
static void keep_vectors(const double *vectors, int64_t first, int64_t count, int64_t period, const ts_share *share,
                         double *kept)
{
    const int64_t share_end = share->first_id + share->count;
    for (int64_t start = share->first_id / period * period + first; start < share_end; start += period) {
        const int64_t from = start > share->first_id ? start : share->first_id;
        const int64_t to = start + count < share_end ? start + count : share_end;
        if (from < to)
            memcpy(&kept[3 * (from - share->first_id)], &vectors[3 * (from - start)],
                   (size_t)(to - from) * 3 * sizeof *kept);
    }
}

static ts_status hand_out_atoms(const ts_comm *comm, source *from, int64_t n_atoms, ts_share *share, ts_error *err)
{
    piece atoms = {0};
    for (int64_t first = 0; first < n_atoms; first += PIECE_ATOMS) {
        const int64_t count = n_atoms - first < PIECE_ATOMS ? n_atoms - first : PIECE_ATOMS;
        if (comm->rank == 0)
            read_piece(from, first, count, &atoms, err);
        TS_TRY(ts_agree(comm, err));
        ts_comm_broadcast(comm, &atoms, sizeof atoms);
        keep_vectors((double *)atoms.position_nm, first, count, n_atoms, share, share->position_nm);
        keep_vectors((double *)atoms.velocity_nm_ps, first, count, n_atoms, share, share->velocity_nm_ps);
    }
    return TS_OK;
}

static ts_status hand_out_box(const ts_comm *comm, source *from, ts_share *share, bool *has_velocities, ts_error *err)
{
    ending end = {0};
    if (comm->rank == 0)
        read_ending(from, &end, err);
    TS_TRY(ts_agree(comm, err));
    ts_comm_broadcast(comm, &end, sizeof end);
    share->box = end.box;
    *has_velocities = end.has_velocities;
    if (!end.has_velocities)
        memset(share->velocity_nm_ps, 0, (size_t)share->count * 3 * sizeof(double));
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

static void place_copies(const int replicate[3], int64_t period, ts_share *share)
{
    for (int64_t copy = share->first_id / period, i = 0; i < share->count; copy++) {
        double offset_nm[3];
        find_offset(replicate, &share->box, copy, offset_nm);
        for (; i < share->count && share->first_id + i < (copy + 1) * period; i++)
            for (int k = 0; k < 3; k++)
                share->position_nm[3 * i + k] += offset_nm[k];
    }
    for (int d = 0; d < 3; d++)
        for (int k = 0; k < 3; k++)
            share->box.vector[d][k] *= replicate[d];
}

static void print_warnings(const ts_settings *settings, const source *from)
{
    if (!ts_is_lammps_data(settings->topology)) /* which has no names */
        ts_warn_of_names(&from->names, stderr);
    if (from->gro.n_with_velocity > 0 && from->gro.n_with_velocity < from->gro.n_atoms)
        fprintf(stderr, "tessera: warning: %s: only some atoms have velocities, so none are used\n", from->path);
}

static ts_status read_share(const ts_comm *comm, const ts_settings *settings, const ts_topology *topology, source *from,
                            ts_share **share, bool *has_velocities, ts_error *err)
{
    const int64_t n_atoms = atoms_in_a_copy(topology);
    err->status = comm->rank == 0 ? open_source(settings, n_atoms, from, err) : TS_OK;
    TS_TRY(ts_agree(comm, err));
    ts_share_create(topology, comm->rank, comm->size, share, err);
    TS_TRY(ts_agree(comm, err));
    TS_TRY(hand_out_atoms(comm, from, n_atoms, *share, err));
    TS_TRY(hand_out_box(comm, from, *share, has_velocities, err));
    const ts_origin file = ts_origin_at(from->path, 0);
    ts_make_molecules_whole(settings, topology, *share, &file, err);
    TS_TRY(ts_agree(comm, err));
    if (comm->rank == 0)
        print_warnings(settings, from);
    return TS_OK;
}

static ts_status build_share(const ts_comm *comm, const ts_settings *settings, const ts_topology *topology,
                             ts_share **share, ts_error *err)
{
    err->status = ts_share_create(topology, comm->rank, comm->size, share, err);
    TS_TRY(ts_agree(comm, err));
    double cell_nm[TS_MAX_CELL_ATOMS][3];
    const int64_t n_atoms = atoms_in_a_copy(topology);
    (*share)->box = ts_lattice_cell(settings, cell_nm);
    keep_vectors((double *)cell_nm, 0, n_atoms, n_atoms, *share, (*share)->position_nm);
    return TS_OK;
}

ts_status ts_read_coordinates(const ts_comm *comm, const ts_settings *settings, const ts_topology *topology,
                              ts_share **out, bool *has_velocities, ts_error *err)
{
    source from = choose_source(settings, topology);
    *out = NULL;
    *has_velocities = false;
    const ts_status status = settings->lattice != TS_NO_LATTICE
                                 ? build_share(comm, settings, topology, out, err)
                                 : read_share(comm, settings, topology, &from, out, has_velocities, err);
    ts_gro_close(&from.gro);
    free(from.data.atoms);
    if (status == TS_OK)
        place_copies(settings->replicate, atoms_in_a_copy(topology), *out);
    else
        ts_share_destroy(out);
    return status;
}
