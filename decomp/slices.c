/* From the devices back to the slices. */
#include "decomp/slices.h"

#include "src/kernels/wrapping.h"

#include <stdlib.h>
#include <string.h>

/* Records on their way to the ranks whose slices they belong to. Each starts with its atom's ID. */
typedef struct {
    char *records;
    size_t record_bytes, count;
} parcel;

typedef struct {
    ts_identity identity;
    ts_motion motion;
} atom_record;

typedef struct {
    int64_t id;
    double values[TS_PER_ATOM];
} slot_record;

static int owning_rank(const int64_t *start, int ranks, const char *record)
{
    int64_t id;
    memcpy(&id, record, sizeof id);
    int low = 0, high = ranks;
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        if (start[middle] <= id)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Swaps the parcel's records, null if memory ran out, for those of this rank's slice. */
static ts_status deliver(ts_decomposition *dd, parcel *p, ts_error *err)
{
    const int ranks = dd->comm->size;
    if (ranks == 1 && p->records) {
        p->count = ts_decomposition_agree(dd, err) == TS_OK ? p->count : 0;
        return err->status;
    }
    int64_t start[ranks];
    int counts[ranks], arriving[ranks];
    size_t next[ranks], total = 0;
    memset(counts, 0, sizeof counts);
    for (int r = 0; r < ranks; r++)
        start[r] = ts_topology_slice_start(dd->topology, r, ranks);
    for (size_t i = 0; p->records && i < p->count; i++)
        counts[owning_rank(start, ranks, p->records + i * p->record_bytes)]++;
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
            memcpy(sorted + next[owning_rank(start, ranks, record)]++ * p->record_bytes, record, p->record_bytes);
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

ts_id_range ts_ids_of_slice(const ts_decomposition *dd)
{
    const int64_t first = ts_topology_slice_start(dd->topology, dd->comm->rank, dd->comm->size);
    return (ts_id_range){first, ts_topology_slice_start(dd->topology, dd->comm->rank + 1, dd->comm->size) - first};
}

static void check_delivery(const ts_decomposition *dd, const parcel *p, ts_error *err)
{
    if (err->status == TS_OK && (int64_t)p->count != ts_ids_of_slice(dd).count)
        ts_fail(err, TS_FAILED, NULL, "internal error: atoms were lost or doubled between the ranks");
}

/* The records are in the order of the home atoms. Going backwards, a group's first atom moves last. */
static void wrap_records(const ts_decomposition *dd, const parcel *p)
{
    atom_record *records = (atom_record *)p->records;
    for (size_t i = records ? p->count : 0; i-- > 0;) {
        const atom_record *leader = &records[i] - dd->tables->atoms[records[i].identity.kind].place_in_group;
        wrap_with(&dd->geometry, dd->domain.periodic, leader->motion.position, records[i].motion.position,
                  records[i].identity.image);
    }
}

ts_status ts_collect_slice(ts_decomposition *dd, ts_slice *slice, ts_error *err)
{
    parcel p = new_parcel(dd->layout.n_home, sizeof(atom_record));
    download_field(dd, &p, offsetof(atom_record, identity), dd->domain.identity, sizeof(ts_identity));
    download_field(dd, &p, offsetof(atom_record, motion), dd->domain.motion, sizeof(ts_motion));
    if (TS_IS_REPRODUCIBLE)
        wrap_records(dd, &p);
    deliver(dd, &p, err);
    check_delivery(dd, &p, err);
    for (const atom_record *r = (const atom_record *)p.records; r < (const atom_record *)p.records + p.count; r++)
        for (int k = 0; k < 3; k++) {
            const int64_t i = 3 * (r->identity.id - slice->first_id) + k;
            slice->position_nm[i] = (double)r->motion.position[k] / TS_POSITIONS_PER_NM;
            slice->half_velocity_nm_ps[i] = r->motion.velocity[k];
            slice->image[i] = r->identity.image[k];
        }
    slice->box = dd->box;
    free(p.records);
    return ts_agree(dd->comm, err);
}

static ts_status deliver_exported(ts_decomposition *dd, size_t bytes, char *values, ts_error *err)
{
    const int64_t first_id = ts_ids_of_slice(dd).first;
    parcel p = new_parcel(dd->layout.n_home, sizeof(ts_identity) + bytes);
    download_field(dd, &p, 0, dd->domain.identity, sizeof(ts_identity));
    download_field(dd, &p, sizeof(ts_identity), dd->exported, bytes);
    deliver(dd, &p, err);
    check_delivery(dd, &p, err);
    for (size_t i = 0; i < p.count; i++) {
        const char *record = p.records + i * p.record_bytes;
        int64_t id;
        memcpy(&id, record, sizeof id);
        memcpy(values + (size_t)(id - first_id) * bytes, record + sizeof(ts_identity), bytes);
    }
    free(p.records);
    return ts_agree(dd->comm, err);
}

/* A single rank's kernel writes the values in input order at once. */
static ts_status collect(ts_decomposition *dd, ts_step_kernel kernel, ts_launch launch, size_t bytes, void *values,
                         ts_error *err)
{
    ts_processor *p = dd->processor;
    const size_t all_bytes = bytes * (size_t)dd->layout.n_home;
    ts_reserve(p, &dd->exported, bytes * (size_t)dd->domain.atom_capacity);
    TS_TRY(ts_decomposition_agree(dd, err));
    launch.buffer = dd->exported;
    launch.by_id = dd->comm->size == 1;
    p->backend->fill(p->device, TS_MAIN_STREAM, dd->exported, 0, all_bytes);
    ts_run_step_kernel(dd, TS_MAIN_STREAM, kernel, launch, dd->layout.n_home);
    if (!launch.by_id)
        return deliver_exported(dd, bytes, values, err);
    ts_download(p, values, dd->exported, all_bytes);
    return ts_decomposition_agree(dd, err);
}

ts_status ts_collect_exported(ts_decomposition *dd, ts_step_kernel kernel, size_t bytes, void *values, ts_error *err)
{
    return collect(dd, kernel, (ts_launch){0}, bytes, values, err);
}

ts_status ts_collect_columns(ts_decomposition *dd, ts_atom_data *data, ts_error *err)
{
    for (ts_atom_column *column = data->columns; column < data->columns + data->n_columns; column++) {
        const ts_launch launch = {.component = ts_column_start(data, column), .width = column->width};
        TS_TRY(
            collect(dd, TS_KERNEL_export_columns, launch, (size_t)column->width * sizeof(double), column->values, err));
    }
    return TS_OK;
}

/* A filler's values are zeros, so it does not matter which atom's ID its slot holds. */
ts_status ts_collect_by_slot(ts_decomposition *dd, const double *device_values, double *values, ts_error *err)
{
    const ts_id_range ids = ts_ids_of_slice(dd);
    parcel p = new_parcel(dd->layout.zone_start[TS_ZONES], sizeof(slot_record));
    download_field(dd, &p, offsetof(slot_record, id), dd->layout.slot_id, sizeof(int64_t));
    download_field(dd, &p, offsetof(slot_record, values), device_values, TS_PER_ATOM * sizeof(double));
    deliver(dd, &p, err);
    memset(values, 0, (size_t)ids.count * TS_PER_ATOM * sizeof *values);
    for (size_t i = 0; i < p.count; i++) {
        const slot_record *record = (const slot_record *)p.records + i;
        for (int k = 0; k < TS_PER_ATOM; k++)
            values[(record->id - ids.first) * TS_PER_ATOM + k] += record->values[k];
    }
    free(p.records);
    return err->status;
}
