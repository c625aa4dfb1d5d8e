#include "io/output/atom_rows.h"

#include "io/output/files.h"

/* Rank 0 takes the others' atoms a piece at a time. A piece that is not full is a rank's last. */
enum { PIECE_NUMBERS = 6144, ROWS_TAG = 7001 };

static void print_rows(FILE *file, ts_atom_rows rows)
{
    for (int64_t k = 0; k < rows.atoms * rows.columns; k++)
        fprintf(file, "%.17g%c", rows.values[k] / rows.unit, (k + 1) % rows.columns ? ' ' : '\n');
}

static void send_pieces(const ts_comm *comm, ts_atom_rows rows)
{
    const int full = PIECE_NUMBERS / rows.columns;
    for (int64_t sent = 0; sent <= rows.atoms; sent += full) {
        const int atoms = rows.atoms - sent < full ? (int)(rows.atoms - sent) : full;
        MPI_Ssend(rows.values + rows.columns * sent, rows.columns * atoms, MPI_DOUBLE, 0, ROWS_TAG, comm->world);
    }
}

static void print_pieces(const ts_comm *comm, int rank, ts_atom_rows own, FILE *file)
{
    double values[PIECE_NUMBERS];
    ts_atom_rows piece = {.values = values, .columns = own.columns, .unit = own.unit};
    do {
        MPI_Status status;
        int numbers;
        MPI_Recv(values, PIECE_NUMBERS, MPI_DOUBLE, rank, ROWS_TAG, comm->world, &status);
        MPI_Get_count(&status, MPI_DOUBLE, &numbers);
        piece.atoms = numbers / piece.columns;
        print_rows(file, piece);
    } while (piece.atoms == PIECE_NUMBERS / piece.columns);
}

static FILE *open_on_first_rank(const ts_comm *comm, const char *path, const char *mode, ts_error *err)
{
    FILE *file = NULL;
    if (comm->rank == 0 && !(file = fopen(path, mode)))
        ts_fail_on_file(err, TS_BAD_INPUT, "create", path);
    return file;
}

ts_status ts_check_rows_can_be_written(const ts_comm *comm, const char *path, ts_error *err)
{
    FILE *file = open_on_first_rank(comm, path, "a", err);
    if (file)
        ts_close_written(file, path, err);
    return ts_agree(comm, err);
}

ts_status ts_write_atom_rows(const ts_comm *comm, const char *path, ts_atom_rows rows, ts_error *err)
{
    FILE *file = open_on_first_rank(comm, path, "w", err);
    TS_TRY(ts_agree(comm, err));
    if (file) {
        print_rows(file, rows);
        for (int rank = 1; rank < comm->size; rank++)
            print_pieces(comm, rank, rows, file);
        ts_close_written(file, path, err);
    } else {
        send_pieces(comm, rows);
    }
    return ts_agree(comm, err);
}
