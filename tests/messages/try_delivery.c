/* Delivers records among the first few ranks, for each count on the command line. Rank 0 prints a line for each
 * pattern: the count, the pattern, the records that went wrong, the ranks that heard of a failure, and the most records
 * that any rank got in one stage, over those that each has at the start. */
#include "comm/delivery.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { RECORDS = 4096 };

typedef enum { MIXED, TRANSPOSED, TO_ONE, SHORT_OF_MEMORY, PATTERNS } pattern;
static const char *const NAMES[PATTERNS] = {"mixed", "transposed", "to-one", "short-of-memory"};

typedef struct {
    int64_t key, origin;
} record;

static double arriving, most_arriving;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): it differs between libraries */
int MPI_Irecv(void *data, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm, MPI_Request *request)
{
    arriving = type == MPI_INT32_T ? 0 : arriving + count; /* A stage starts with its counts. */
    most_arriving = fmax(most_arriving, arriving);
    return PMPI_Irecv(data, count, type, source, tag, comm, request);
}

static int64_t first_key(const void *context, int rank, int ranks)
{
    (void)context, (void)ranks;
    return 10 * (int64_t)rank;
}

/* A transposition of a square of ranks is the worst case for routing in two stages. */
static int target_of(pattern how, int64_t origin, int ranks)
{
    const int source = (int)(origin / RECORDS), side = (int)sqrt(ranks);
    if (how == TRANSPOSED)
        return source < side * side ? source % side * side + source / side : source;
    return how == TO_ONE ? ranks / 2 : (int)(((uint64_t)origin * 0x9e3779b97f4a7c15U >> 40) % (uint64_t)ranks);
}

static double count_wrong(const ts_comm *comm, pattern how, const ts_parcel *parcel)
{
    const int64_t all = (int64_t)comm->size * RECORDS;
    int *seen = calloc((size_t)all, sizeof *seen);
    const record *records = (const record *)parcel->records;
    double wrong = !seen;
    for (size_t i = 0; seen && i < parcel->count; i++)
        seen[records[i].origin]++;
    for (int64_t origin = 0; seen && origin < all; origin++)
        wrong += seen[origin] != (how != SHORT_OF_MEMORY && target_of(how, origin, comm->size) == comm->rank);
    free(seen);
    return wrong;
}

static void try_pattern(const ts_comm *comm, pattern how)
{
    const bool is_short = how == SHORT_OF_MEMORY && comm->rank == comm->size - 1;
    record *records = is_short ? NULL : malloc(RECORDS * sizeof *records);
    for (int i = 0; records && i < RECORDS; i++) {
        const int64_t origin = (int64_t)comm->rank * RECORDS + i;
        records[i] = (record){10 * target_of(how, origin, comm->size) + i % 10, origin};
    }
    ts_parcel parcel = {(char *)records, sizeof *records, RECORDS};
    ts_error err = {0};
    most_arriving = 0;
    ts_deliver(comm, &(ts_key_ranges){first_key, NULL, RECORDS}, &parcel, &err);
    double sums[] = {count_wrong(comm, how, &parcel), err.is_of_resources};
    free(parcel.records);
    ts_comm_sum(comm, sums, 2);
    ts_comm_max(comm, &most_arriving, 1);
    if (comm->rank == 0)
        printf("%d %s %.0f %.0f %.3f\n", comm->size, NAMES[how], sums[0], sums[1], most_arriving / RECORDS);
}

int main(int argc, char **argv)
{
    ts_comm world = ts_comm_start(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        MPI_Comm first;
        MPI_Comm_split(world.world, world.rank < strtol(argv[i], NULL, 10) ? 0 : MPI_UNDEFINED, world.rank, &first);
        if (first == MPI_COMM_NULL)
            continue;
        ts_comm comm = ts_comm_create(first);
        for (pattern how = 0; how < PATTERNS; how++)
            try_pattern(&comm, how);
        ts_comm_destroy(&comm);
        MPI_Comm_free(&first);
    }
    ts_comm_destroy(&world);
    ts_comm_stop();
    return 0;
}
