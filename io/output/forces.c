#include "io/output/forces.h"

#include "io/output/files.h"

/* Rank 0 takes the others' atoms a piece at a time. A piece that is not full is a rank's last. */
enum { PIECE_ATOMS = 2048, FORCES_TAG = 7001 };

static void print_rows(FILE *file, const double *forces, int64_t count)
{
    for (const double *f = forces; f < forces + 3 * count; f += 3)
        fprintf(file, "%.17g %.17g %.17g\n", f[0], f[1], f[2]);
}

static void send_pieces(const ts_comm *comm, const double *forces, int64_t count)
{
    for (int64_t sent = 0; sent <= count; sent += PIECE_ATOMS) {
        const int atoms = count - sent < PIECE_ATOMS ? (int)(count - sent) : PIECE_ATOMS;
        MPI_Ssend(forces + 3 * sent, 3 * atoms, MPI_DOUBLE, 0, FORCES_TAG, comm->world);
    }
}

static void print_pieces(const ts_comm *comm, int rank, FILE *file)
{
    double piece[3 * PIECE_ATOMS];
    int numbers;
    do {
        MPI_Status status;
        MPI_Recv(piece, 3 * PIECE_ATOMS, MPI_DOUBLE, rank, FORCES_TAG, comm->world, &status);
        MPI_Get_count(&status, MPI_DOUBLE, &numbers);
        print_rows(file, piece, numbers / 3);
    } while (numbers == 3 * PIECE_ATOMS);
}

ts_status ts_write_forces(const ts_comm *comm, const char *path, const double *forces, int64_t count, ts_error *err)
{
    FILE *file = NULL;
    if (comm->rank == 0 && !(file = fopen(path, "w")))
        ts_fail_on_file(err, TS_BAD_INPUT, "create", path);
    TS_TRY(ts_agree(comm, err));
    if (file) {
        print_rows(file, forces, count);
        for (int rank = 1; rank < comm->size; rank++)
            print_pieces(comm, rank, file);
        ts_close_written(file, path, err);
    } else {
        send_pieces(comm, forces, count);
    }
    return ts_agree(comm, err);
}
