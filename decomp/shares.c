#include "decomp/shares.h"

#include <stdlib.h>

/* Fixed point reaches 8e6 nm, and wrapping needs room to work. */
static const double FURTHEST_NM = 1e6;

typedef struct {
    ts_migrant atom;
    double vector[3];
} record;

static void convert_atom(const ts_share *share, const double *velocity, int64_t id, ts_motion *motion,
                         ts_identity *identity, ts_error *err)
{
    identity->id = id;
    for (int k = 0; k < 3; k++) {
        const int64_t i = 3 * (id - share->first_id) + k;
        if (!(fabs(share->position_nm[i]) < FURTHEST_NM)) {
            ts_fail(err, TS_BAD_INPUT, NULL, "atom %lld lies more than %g nm from the origin", (long long)id + 1,
                    FURTHEST_NM);
            ts_advise(err, "check the coordinates");
            return;
        }
        motion->position[k] = llround(share->position_nm[i] * TS_POSITIONS_PER_NM);
        motion->velocity[k] = velocity[i];
        identity->image[k] = share->image[i];
    }
}

static void convert_share(const ts_decomposition *dd, const ts_share *share, const double *velocity, ts_motion *motion,
                          ts_identity *identity, ts_error *err)
{
    for (int64_t i = 0; i < share->count;) {
        const ts_molecule molecule = ts_topology_molecule_of(dd->topology, share->first_id + i);
        const int32_t first_kind = dd->tables->first_kind[molecule.type];
        for (int32_t a = 0; a < dd->topology->types[molecule.type].n_atoms; a++, i++) {
            const int32_t atom = dd->tables->atom_order[first_kind + a];
            convert_atom(share, velocity, molecule.first_id + atom, &motion[i], &identity[i], err);
            identity[i].kind = first_kind + atom;
        }
    }
}

ts_status ts_load_share(ts_decomposition *dd, const ts_share *share, const double *velocity, ts_error *err)
{
    ts_check_count((double)share->count, 1 << TS_SLOT_BITS, "atoms", err);
    TS_TRY(ts_agree(dd->comm, err));
    const size_t n = (size_t)share->count;
    ts_motion *motion = calloc(n + 1, sizeof *motion);
    ts_identity *identity = calloc(n + 1, sizeof *identity);
    if (motion && identity) {
        convert_share(dd, share, velocity, motion, identity, err);
        dd->layout.n_home = (int32_t)n;
        ts_reserve_home_atoms(dd);
        ts_upload(dd->processor, &dd->domain.motion, motion, n * sizeof *motion);
        ts_upload(dd->processor, &dd->domain.identity, identity, n * sizeof *identity);
    } else {
        ts_out_of_memory(err, "the atoms");
    }
    free(motion);
    free(identity);
    return ts_decomposition_agree(dd, err);
}

static int share_of(const int64_t *start, int ranks, int64_t id)
{
    int low = 0;
    while (ranks - low > 1) {
        const int middle = (low + ranks) / 2;
        *(start[middle] <= id ? &low : &ranks) = middle;
    }
    return low;
}

/* Returns the home atoms grouped by the rank whose share they are in, or null. */
static record *download_records(ts_decomposition *dd, const double *device_vectors, const int64_t *start, int *counts)
{
    const int ranks = dd->comm->size;
    const size_t n = (size_t)dd->layout.n_home;
    ts_motion *motion = malloc((n + 1) * sizeof *motion);
    ts_identity *identity = calloc(n + 1, sizeof *identity);
    double(*vector)[3] = malloc((n + 1) * sizeof *vector);
    record *records = motion && identity && vector ? malloc((n + 1) * sizeof *records) : NULL;
    if (records) {
        ts_download(dd->processor, motion, dd->domain.motion, n * sizeof *motion);
        ts_download(dd->processor, identity, dd->domain.identity, n * sizeof *identity);
        ts_download(dd->processor, vector, device_vectors, n * sizeof *vector);
        int next[ranks];
        for (size_t i = 0; i < n; i++)
            counts[share_of(start, ranks, identity[i].id)]++;
        for (int r = 0; r < ranks; r++)
            next[r] = r ? next[r - 1] + counts[r - 1] : 0;
        for (size_t i = 0; i < n; i++)
            records[next[share_of(start, ranks, identity[i].id)]++] =
                (record){{motion[i], identity[i]}, {vector[i][0], vector[i][1], vector[i][2]}};
    }
    free(motion);
    free(identity);
    free(vector);
    return records;
}

static void store_record(const record *r, int64_t first_id, ts_share *share, double *vectors)
{
    for (int k = 0; k < 3; k++) {
        const int64_t i = 3 * (r->atom.identity.id - first_id) + k;
        vectors[i] = r->vector[k];
        if (!share)
            continue;
        share->position_nm[i] = (double)r->atom.motion.position[k] / TS_POSITIONS_PER_NM;
        share->half_velocity_nm_ps[i] = r->atom.motion.velocity[k];
        share->image[i] = r->atom.identity.image[k];
    }
}

ts_status ts_collect_share(ts_decomposition *dd, ts_share *share, const double *device_vectors, double *vectors,
                           ts_error *err)
{
    const int ranks = dd->comm->size, rank = dd->comm->rank;
    int64_t start[ranks + 1], n = 0;
    int counts[ranks], arriving[ranks];
    for (int r = 0; r <= ranks; r++)
        start[r] = ts_topology_share_start(dd->topology, r, ranks);
    for (int r = 0; r < ranks; r++)
        counts[r] = 0;
    record *sent = download_records(dd, device_vectors, start, counts);
    ts_comm_swap_counts(dd->comm, counts, arriving);
    for (int r = 0; r < ranks; r++)
        n += arriving[r];
    record *received = malloc(((size_t)n + 1) * sizeof *received);
    if (!sent || !received)
        ts_out_of_memory(err, "collecting the atoms");
    if (ts_decomposition_agree(dd, err) == TS_OK && received) {
        ts_comm_swap_records(dd->comm, sizeof(record), sent, counts, received, arriving);
        for (int64_t i = 0; i < n; i++)
            store_record(&received[i], start[rank], share, vectors);
        if (n != start[rank + 1] - start[rank])
            ts_fail(err, TS_FAILED, NULL, "internal error: atoms were lost or doubled between the ranks");
        ts_agree(dd->comm, err);
    }
    free(sent);
    free(received);
    return err->status;
}
