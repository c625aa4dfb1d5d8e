/* Rank 0 reads the file a piece at a time, and each rank keeps what falls within its share of the replicated system. */
#include "io/input.h"

#include "io/formats/extensions.h"
#include "io/formats/gromacs/gro.h"
#include "io/formats/text.h"
#include "io/name_check.h"
#include "src/model/whole_molecules.h"

#include <stdio.h>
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

static int64_t atoms_in_a_copy(const ts_topology *topology)
{
    return ts_topology_atoms(topology) / topology->copies;
}

static ts_status open_file(const ts_settings *settings, int64_t n_atoms, ts_gro *gro, ts_error *err)
{
    TS_TRY(ts_expect_extension(settings, "system.coordinates", settings->coordinates, ".gro", err));
    return ts_gro_open(gro, settings->coordinates, ts_setting_origin(settings, "system.coordinates"), n_atoms, err);
}

static ts_status read_piece(ts_gro *gro, ts_name_check *names, int64_t count, piece *atoms, ts_error *err)
{
    for (int64_t i = 0; i < count; i++) {
        TS_TRY(ts_gro_read_atom(gro, atoms->position_nm[i], atoms->velocity_nm_ps[i], err));
        ts_check_next_name(names, ts_trim(gro->name), TS_GRO_NAME_COLUMNS, &gro->lines.origin);
    }
    return TS_OK;
}

/* The piece holds `count` atoms of the file, from `first` on. They recur every `period` IDs. */
static void keep_from_piece(const piece *atoms, int64_t first, int64_t count, int64_t period, ts_share *share)
{
    const int64_t share_end = share->first_id + share->count;
    for (int64_t start = share->first_id / period * period + first; start < share_end; start += period) {
        const int64_t from = start > share->first_id ? start : share->first_id;
        const int64_t to = start + count < share_end ? start + count : share_end;
        if (from >= to)
            continue;
        const size_t bytes = (size_t)(to - from) * 3 * sizeof(double);
        memcpy(&share->position_nm[3 * (from - share->first_id)], &atoms->position_nm[from - start], bytes);
        memcpy(&share->velocity_nm_ps[3 * (from - share->first_id)], &atoms->velocity_nm_ps[from - start], bytes);
    }
}

static ts_status hand_out_atoms(const ts_comm *comm, ts_gro *gro, ts_name_check *names, ts_share *share, ts_error *err)
{
    const int64_t n_atoms = atoms_in_a_copy(names->topology);
    piece atoms = {0};
    for (int64_t first = 0; first < n_atoms; first += PIECE_ATOMS) {
        const int64_t count = n_atoms - first < PIECE_ATOMS ? n_atoms - first : PIECE_ATOMS;
        if (comm->rank == 0)
            read_piece(gro, names, count, &atoms, err);
        TS_TRY(ts_agree(comm, err));
        ts_comm_broadcast(comm, &atoms, sizeof atoms);
        keep_from_piece(&atoms, first, count, n_atoms, share);
    }
    return TS_OK;
}

static ts_status hand_out_box(const ts_comm *comm, ts_gro *gro, ts_share *share, bool *has_velocities, ts_error *err)
{
    ending end = {.has_velocities = gro->n_with_velocity == gro->n_atoms};
    if (comm->rank == 0)
        ts_gro_read_box(gro, &end.box, err);
    TS_TRY(ts_agree(comm, err));
    ts_comm_broadcast(comm, &end, sizeof end);
    share->box = end.box;
    *has_velocities = end.has_velocities;
    if (!end.has_velocities)
        memset(share->velocity_nm_ps, 0, (size_t)share->count * 3 * sizeof(double));
    return TS_OK;
}

/* The copies along the third vector are adjacent in ID, and those along the first farthest apart. */
static void place_copies(const int replicate[3], int64_t period, ts_share *share)
{
    for (int64_t i = 0; i < share->count; i++) {
        int64_t copy = (share->first_id + i) / period;
        for (int d = 2; d >= 0; d--) {
            for (int k = 0; k < 3; k++)
                share->position_nm[3 * i + k] += (double)(copy % replicate[d]) * share->box.vector[d][k];
            copy /= replicate[d];
        }
    }
    for (int d = 0; d < 3; d++)
        for (int k = 0; k < 3; k++)
            share->box.vector[d][k] *= replicate[d];
}

static void print_warnings(const ts_gro *gro, const ts_name_check *names)
{
    ts_warn_of_names(names, stderr);
    if (gro->n_with_velocity > 0 && gro->n_with_velocity < gro->n_atoms)
        fprintf(stderr, "warning: %s: only some atoms have velocities, so none are used\n", gro->lines.origin.file);
}

static ts_status read_share(const ts_comm *comm, const ts_settings *settings, const ts_topology *topology, ts_gro *gro,
                            ts_share **share, bool *has_velocities, ts_error *err)
{
    const int64_t n_atoms = atoms_in_a_copy(topology);
    err->status = comm->rank == 0 ? open_file(settings, n_atoms, gro, err) : TS_OK;
    TS_TRY(ts_agree(comm, err));
    ts_share_create(topology, comm->rank, comm->size, share, err);
    TS_TRY(ts_agree(comm, err));
    ts_name_check names = {.topology = topology};
    TS_TRY(hand_out_atoms(comm, gro, &names, *share, err));
    TS_TRY(hand_out_box(comm, gro, *share, has_velocities, err));
    const ts_origin file = ts_origin_at(settings->coordinates, 0);
    ts_make_molecules_whole(topology, *share, &file, err);
    TS_TRY(ts_agree(comm, err));
    place_copies(settings->replicate, n_atoms, *share);
    if (comm->rank == 0)
        print_warnings(gro, &names);
    return TS_OK;
}

ts_status ts_read_coordinates(const ts_comm *comm, const ts_settings *settings, const ts_topology *topology,
                              ts_share **out, bool *has_velocities, ts_error *err)
{
    ts_gro gro = {0};
    *out = NULL;
    const ts_status status = read_share(comm, settings, topology, &gro, out, has_velocities, err);
    ts_gro_close(&gro);
    if (status != TS_OK)
        ts_share_destroy(out);
    return status;
}
