/* The number of atoms in 32 bits, and then x, y and z of each in 64, in the byte order of the machine that wrote it. */
#include "io/formats/charmm/coordinates.h"

#include "io/formats/lines.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Farther than any real atom, and nearer than most numbers that damaged bytes would give. */
#define FARTHEST_ANGSTROM 1e8

typedef struct {
    ts_lines lines; /* for its stream and its origin */
    bool swapped;
    int64_t n_read;
} coor_file;

static ts_status read_bytes(coor_file *coor, void *bytes, unsigned n, ts_error *err)
{
    if (gzread(coor->lines.file, bytes, n) != (int)n)
        return TS_REFUSE(err, &coor->lines.origin, "the file ends after %" PRId64 " atoms; use a complete copy",
                         coor->n_read);
    return TS_OK;
}

static ts_status open_coor(void *state, const ts_settings *settings, const char *key, const char *path, int64_t n_atoms,
                           ts_error *err)
{
    coor_file *coor = state;
    uint32_t count;
    TS_TRY(ts_lines_open(&coor->lines, path, ts_setting_origin(settings, key), err));
    TS_TRY(read_bytes(coor, &count, sizeof count, err));
    const uint32_t reversed = __builtin_bswap32(count);
    coor->swapped = count != n_atoms;
    if (coor->swapped && reversed != n_atoms)
        return ts_refuse_atom_count(&coor->lines.origin, count < reversed ? count : reversed, n_atoms, err);
    return TS_OK;
}

static void close_coor(void *state)
{
    coor_file *coor = state;
    ts_lines_close(&coor->lines);
}

static ts_status read_atom(void *state, ts_atom_record *atom, ts_error *err)
{
    coor_file *coor = state;
    uint64_t bits[3];
    double position[3];
    TS_TRY(read_bytes(coor, bits, sizeof bits, err));
    coor->n_read++;
    for (int d = 0; d < 3; d++) {
        bits[d] = coor->swapped ? __builtin_bswap64(bits[d]) : bits[d];
        memcpy(&position[d], &bits[d], sizeof *bits);
        if (!(fabs(position[d]) < FARTHEST_ANGSTROM))
            return TS_REFUSE(err, &coor->lines.origin,
                             "atom %" PRId64 " has a coordinate of %g A, so the file is damaged or its run had blown "
                             "up; use an earlier one",
                             coor->n_read, position[d]);
    }
    ts_place_in_angstrom(atom, position);
    return TS_OK;
}

static ts_status finish(void *state, ts_coordinate_ending *end, ts_error *err)
{
    (void)end;
    coor_file *coor = state;
    if (gzgetc(coor->lines.file) >= 0)
        return TS_REFUSE(err, &coor->lines.origin, "more bytes follow the last atom; copy the file again, as binary");
    return ts_lines_skip_rest(&coor->lines, err);
}

const ts_coordinate_reader ts_namd_coor_reader = {sizeof(coor_file), 0, open_coor, read_atom, finish, close_coor};
