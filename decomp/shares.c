#include "decomp/shares.h"

#include <stdlib.h>
#include <string.h>

/* Fixed point reaches 8e6 nm, and wrapping needs room to work. */
static const double FURTHEST_NM = 1e6;

/* Records on their way to the ranks whose shares they belong to. Each starts with its atom's ID. */
typedef struct {
    char *records;
    size_t record_bytes, count;
} parcel;

typedef struct {
    ts_identity identity;
    ts_motion motion;
    double vector[3];
} atom_record;

typedef struct {
    int64_t id;
    double values[TS_PER_ATOM];
} slot_record;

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

static int share_of(const int64_t *start, int ranks, const char *record)
{
    int64_t id;
    memcpy(&id, record, sizeof id);
    int low = 0;
    while (ranks - low > 1) {
        const int middle = (low + ranks) / 2;
        *(start[middle] <= id ? &low : &ranks) = middle;
    }
    return low;
}

/* Swaps the parcel's records, null if memory ran out, for those of this rank's share. */
static ts_status deliver(ts_decomposition *dd, parcel *p, ts_error *err)
{
    const int ranks = dd->comm->size;
    int64_t start[ranks];
    int counts[ranks], arriving[ranks];
    size_t next[ranks], total = 0;
    memset(counts, 0, sizeof counts);
    for (int r = 0; r < ranks; r++)
        start[r] = ts_topology_share_start(dd->topology, r, ranks);
    for (size_t i = 0; p->records && i < p->count; i++)
        counts[share_of(start, ranks, p->records + i * p->record_bytes)]++;
    ts_comm_swap_counts(dd->comm, counts, arriving);
    for (int r = 0; r < ranks; r++) {
        next[r] = r ? next[r - 1] + (size_t)counts[r - 1] : 0;
        total += (size_t)arriving[r];
    }
    char *sorted = malloc(p->count * p->record_bytes + 1), *received = calloc(total + 1, p->record_bytes);
    if (!p->records || !sorted || !received)
        ts_out_of_memory(err, "collecting the atoms");
    if (ts_decomposition_agree(dd, err) == TS_OK && p->records && sorted) {
        for (const char *record = p->records; record < p->records + p->count * p->record_bytes;
             record += p->record_bytes)
            memcpy(sorted + next[share_of(start, ranks, record)]++ * p->record_bytes, record, p->record_bytes);
        ts_comm_swap_records(dd->comm, p->record_bytes, sorted, counts, received, arriving);
    }
    free(sorted);
    free(p->records);
    p->records = received;
    p->count = err->status == TS_OK ? total : 0;
    return err->status;
}

/* Downloads an array into one field of each record. */
static void download_field(ts_decomposition *dd, parcel *p, size_t offset, const void *array, size_t field_bytes)
{
    char *fields = p->records ? malloc(p->count * field_bytes + 1) : NULL;
    if (!fields) {
        free(p->records);
        p->records = NULL;
        return;
    }
    ts_download(dd->processor, fields, array, p->count * field_bytes);
    for (size_t i = 0; i < p->count; i++)
        memcpy(p->records + i * p->record_bytes + offset, fields + i * field_bytes, field_bytes);
    free(fields);
}

static parcel new_parcel(int32_t count, size_t record_bytes)
{
    return (parcel){calloc((size_t)count + 1, record_bytes), record_bytes, (size_t)count};
}

static int64_t share_start(const ts_decomposition *dd, int later)
{
    return ts_topology_share_start(dd->topology, dd->comm->rank + later, dd->comm->size);
}

static void store_atom(const atom_record *r, int64_t first_id, ts_share *share, double *vectors)
{
    for (int k = 0; k < 3; k++) {
        const int64_t i = 3 * (r->identity.id - first_id) + k;
        vectors[i] = r->vector[k];
        if (!share)
            continue;
        share->position_nm[i] = (double)r->motion.position[k] / TS_POSITIONS_PER_NM;
        share->half_velocity_nm_ps[i] = r->motion.velocity[k];
        share->image[i] = r->identity.image[k];
    }
}

ts_status ts_collect_share(ts_decomposition *dd, ts_share *share, const double *device_vectors, double *vectors,
                           ts_error *err)
{
    const int64_t first_id = share_start(dd, 0);
    parcel p = new_parcel(dd->layout.n_home, sizeof(atom_record));
    download_field(dd, &p, offsetof(atom_record, identity), dd->domain.identity, sizeof(ts_identity));
    download_field(dd, &p, offsetof(atom_record, motion), dd->domain.motion, sizeof(ts_motion));
    download_field(dd, &p, offsetof(atom_record, vector), device_vectors, 3 * sizeof(double));
    if (deliver(dd, &p, err) == TS_OK && (int64_t)p.count != share_start(dd, 1) - first_id)
        ts_fail(err, TS_FAILED, NULL, "internal error: atoms were lost or doubled between the ranks");
    for (size_t i = 0; i < p.count; i++)
        store_atom((const atom_record *)p.records + i, first_id, share, vectors);
    free(p.records);
    return ts_agree(dd->comm, err);
}

/* A filler's values are zeros, so it does not matter which atom's ID its slot holds. */
ts_status ts_collect_by_slot(ts_decomposition *dd, const double *device_values, double *values, ts_error *err)
{
    const int64_t first_id = share_start(dd, 0);
    parcel p = new_parcel(dd->layout.zone_start[TS_ZONES], sizeof(slot_record));
    download_field(dd, &p, offsetof(slot_record, id), dd->layout.slot_id, sizeof(int64_t));
    download_field(dd, &p, offsetof(slot_record, values), device_values, TS_PER_ATOM * sizeof(double));
    deliver(dd, &p, err);
    memset(values, 0, (size_t)(share_start(dd, 1) - first_id) * TS_PER_ATOM * sizeof *values);
    for (size_t i = 0; i < p.count; i++) {
        const slot_record *record = (const slot_record *)p.records + i;
        for (int k = 0; k < TS_PER_ATOM; k++)
            values[(record->id - first_id) * TS_PER_ATOM + k] += record->values[k];
    }
    free(p.records);
    return err->status;
}
