/* Records travel in stages. A stage cuts a group of ranks, at first all of them, into at most RADIX parts. Each rank
 * sends one message to each part, with the records that belong there, and its own part is its group in the next stage.
 * So up to RADIX ranks take one stage, which is direct, and 4,096 take three. */
#include "comm/delivery.h"

#include "comm/totals.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { RADIX = 16, MOST_SOURCES = 2 * RADIX, COUNTS_TAG = 7003, RECORDS_TAG = 7004 };

/* A rank is crowded if it has to pass on this many times its fair load, and more than a few. */
enum { CROWDED = 2, FEW_RECORDS = 256 };

typedef struct {
    int first, size;
} group;

typedef struct {
    const ts_comm *comm;
    const ts_key_ranges *ranges;
    ts_parcel *parcel;
    int radix;
    double most_held; /* between two stages */
} journey;

typedef struct {
    group whole, own;
    int n_parts, n_sources;
    bool shuffles; /* the records go evenly to all parts, whatever their keys */
    int64_t first_key[RADIX];
    int to[MOST_SOURCES], from[MOST_SOURCES];
    int32_t leaving[MOST_SOURCES], arriving[MOST_SOURCES];
} stage;

void ts_swap_counts(const ts_comm *comm, int n, const int *to, const int32_t *counts, const int *from,
                    int32_t *arriving)
{
    MPI_Request requests[2 * n + 1];
    for (int i = 0; i < n; i++) {
        arriving[i] = 0;
        MPI_Irecv(&arriving[i], 1, MPI_INT32_T, from[i], COUNTS_TAG, comm->world, &requests[i]);
    }
    for (int i = 0; i < n; i++)
        MPI_Isend(&counts[i], 1, MPI_INT32_T, to[i], COUNTS_TAG, comm->world, &requests[n + i]);
    MPI_Waitall(2 * n, requests, MPI_STATUSES_IGNORE);
}

static int count_stages(int ranks, int radix)
{
    int stages = 0;
    for (int64_t reached = 1; reached < ranks; reached *= radix)
        stages++;
    return stages;
}

static group part_of(const stage *s, int part)
{
    const int64_t size = s->whole.size, first = size * part / s->n_parts;
    return (group){s->whole.first + (int)first, (int)(size * (part + 1) / s->n_parts - first)};
}

/* A rank sends to those at its own place in their parts. Parts differ in size by one at most, and the ranks that have
 * no counterpart in a smaller one take turns over its places. */
static stage plan_stage(const journey *way, group whole, bool shuffles)
{
    const int rank = way->comm->rank;
    stage s = {.whole = whole, .n_parts = whole.size < way->radix ? whole.size : way->radix, .shuffles = shuffles};
    int own_part = 0;
    while (own_part + 1 < s.n_parts && part_of(&s, own_part + 1).first <= rank)
        own_part++;
    s.own = part_of(&s, own_part);
    const int place = rank - s.own.first;
    for (int i = 0; i < MOST_SOURCES; i++)
        s.to[i] = MPI_PROC_NULL;
    for (int p = 0; p < s.n_parts; p++) {
        const group part = part_of(&s, p);
        s.first_key[p] = way->ranges->first(way->ranges->context, part.first, way->comm->size);
        s.to[p] = part.first + (place < part.size ? place : own_part % part.size);
        if (place < part.size)
            s.from[s.n_sources++] = part.first + place;
        if (part.size > s.own.size && p % s.own.size == place)
            s.from[s.n_sources++] = part.first + s.own.size;
    }
    while (s.n_sources < s.n_parts)
        s.from[s.n_sources++] = MPI_PROC_NULL;
    return s;
}

static int part_for_record(const stage *s, const ts_parcel *parcel, size_t index)
{
    /* Multiples of the golden ratio are evenly spread, and keep in step with no lattice. */
    if (s->shuffles)
        return (int)((uint64_t)((uint32_t)index * 2654435769U) * (uint64_t)s->n_parts >> 32);
    int64_t key;
    memcpy(&key, parcel->records + index * parcel->record_bytes, sizeof key);
    int part = 0;
    for (int p = 1; p < s->n_parts; p++)
        part += s->first_key[p] <= key;
    return part;
}

/* Returns how many records will arrive. */
static size_t count_records(const journey *way, stage *s)
{
    for (size_t i = 0; i < way->parcel->count; i++)
        s->leaving[part_for_record(s, way->parcel, i)]++;
    ts_swap_counts(way->comm, s->n_sources, s->to, s->leaving, s->from, s->arriving);
    size_t total = 0;
    for (int i = 0; i < s->n_sources; i++)
        total += (size_t)s->arriving[i];
    return total;
}

static bool sort_by_part(const stage *s, ts_parcel *parcel)
{
    const size_t bytes = parcel->record_bytes;
    char *sorted = parcel->records ? malloc(parcel->count * bytes + 1) : NULL;
    if (!sorted)
        return false;
    size_t next[RADIX] = {0};
    for (int p = 1; p < s->n_parts; p++)
        next[p] = next[p - 1] + (size_t)s->leaving[p - 1];
    for (size_t i = 0; i < parcel->count; i++)
        memcpy(sorted + next[part_for_record(s, parcel, i)]++ * bytes, parcel->records + i * bytes, bytes);
    free(parcel->records);
    parcel->records = sorted;
    return true;
}

static void swap_records(const ts_comm *comm, const stage *s, size_t bytes, const char *sent, char *received)
{
    MPI_Datatype record = ts_create_record_type(bytes);
    MPI_Request requests[MOST_SOURCES + RADIX];
    int n = 0;
    for (int i = 0; i < s->n_sources; received += (size_t)s->arriving[i++] * bytes)
        if (s->arriving[i])
            MPI_Irecv(received, s->arriving[i], record, s->from[i], RECORDS_TAG, comm->world, &requests[n++]);
    for (int p = 0; p < s->n_parts; sent += (size_t)s->leaving[p++] * bytes)
        if (s->leaving[p])
            MPI_Isend(sent, s->leaving[p], record, s->to[p], RECORDS_TAG, comm->world, &requests[n++]);
    MPI_Waitall(n, requests, MPI_STATUSES_IGNORE);
    MPI_Type_free(&record);
}

/* Sends nothing, and returns false, if any rank has failed or would get more than its `most`. */
static bool take_stage(const journey *way, stage *s, double most, ts_error *err)
{
    ts_parcel *parcel = way->parcel;
    const size_t total = count_records(way, s);
    double is_crowded = (double)total > most;
    char *received = !is_crowded && sort_by_part(s, parcel) ? malloc(total * parcel->record_bytes + 1) : NULL;
    if (!is_crowded && !received && err->status == TS_OK)
        ts_out_of_memory(err, "collecting the atoms");
    if (ts_agree_on_totals(way->comm, NULL, 0, &is_crowded, 1, err) != TS_OK || is_crowded) {
        free(received);
        return false;
    }
    swap_records(way->comm, s, parcel->record_bytes, parcel->records, received);
    free(parcel->records);
    parcel->records = received;
    parcel->count = total;
    return true;
}

/* Atoms in the order of a lattice can all want to pass through a few ranks. Once each rank of a group has an even share
 * of every other's records, no later stage can crowd it. */
static void shuffle(const journey *way, group whole, int stages, ts_error *err)
{
    for (; stages > 0 && err->status == TS_OK; stages--) {
        stage s = plan_stage(way, whole, true);
        take_stage(way, &s, INFINITY, err);
        whole = s.own;
    }
}

ts_status ts_deliver(const ts_comm *comm, const ts_key_ranges *ranges, ts_parcel *parcel, ts_error *err)
{
    if (!parcel->records) {
        parcel->count = 0;
        if (err->status == TS_OK)
            ts_out_of_memory(err, "collecting the atoms");
    }
    const double fair_load = fmax((double)parcel->count, (double)ranges->records_a_rank);
    journey way = {comm, ranges, parcel, 2, CROWDED * fair_load + FEW_RECORDS};
    int stages = count_stages(comm->size, RADIX);
    while (count_stages(comm->size, way.radix) > stages)
        way.radix++;
    for (group whole = {0, comm->size}; stages > 0;) {
        stage s = plan_stage(&way, whole, false);
        if (take_stage(&way, &s, stages > 1 ? way.most_held : INFINITY, err)) {
            whole = s.own;
            stages--;
            continue;
        }
        shuffle(&way, whole, stages, err);
        way.most_held = INFINITY;
        if (err->status != TS_OK)
            break;
    }
    if (err->status != TS_OK)
        parcel->count = 0;
    return err->status;
}

void ts_gather_counts(const ts_comm *comm, int count, int *counts)
{
    MPI_Gather(&count, 1, MPI_INT, counts, 1, MPI_INT, 0, comm->world);
}

static void find_starts(const ts_comm *comm, const int *counts, int *starts)
{
    for (int r = 0; r < comm->size; r++)
        starts[r] = r && comm->rank == 0 ? starts[r - 1] + counts[r - 1] : 0;
}

void ts_gather_on_first(const ts_comm *comm, size_t record_bytes, const void *own, int count, void *all,
                        const int *counts)
{
    int starts[comm->size];
    find_starts(comm, counts, starts);
    MPI_Datatype record = ts_create_record_type(record_bytes);
    MPI_Gatherv(own, count, record, all, counts, starts, record, 0, comm->world);
    MPI_Type_free(&record);
}

void ts_scatter_from_first(const ts_comm *comm, size_t record_bytes, void *own, int count, const void *all,
                           const int *counts)
{
    int starts[comm->size];
    find_starts(comm, counts, starts);
    MPI_Datatype record = ts_create_record_type(record_bytes);
    MPI_Scatterv(all, counts, starts, record, own, count, record, 0, comm->world);
    MPI_Type_free(&record);
}
