/* From the devices back to the slices. */
#include "decomp/slices.h"

#include "comm/delivery.h"
#include "src/kernels/wrapping.h"

#include <stdlib.h>
#include <string.h>

/* A record starts with its atom's ID. */
typedef struct {
    ts_identity identity;
    ts_motion motion;
} atom_record;

typedef struct {
    int64_t id;
    int32_t rank, slot;
    double values[TS_PER_ATOM];
} slot_record;

static int64_t first_id_of(const void *topology, int rank, int ranks)
{
    return ts_topology_slice_start(topology, rank, ranks);
}

/* Swaps the parcel's records for those of this rank's slice. */
static ts_status deliver(ts_decomposition *dd, ts_parcel *p, ts_error *err)
{
    const ts_key_ranges slices = {first_id_of, dd->topology, (int64_t)dd->totals.atoms / dd->comm->size};
    ts_has_failed(dd, err);
    return ts_deliver(dd->comm, &slices, p, err);
}

/* Downloads an array into one field of each record. */
static void download_field(ts_decomposition *dd, ts_parcel *p, size_t offset, const void *array, size_t field_bytes)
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

static ts_parcel new_parcel(int32_t count, size_t record_bytes)
{
    return (ts_parcel){calloc((size_t)count + 1, record_bytes), record_bytes, (size_t)count};
}

ts_id_range ts_ids_of_slice(const ts_decomposition *dd)
{
    const int64_t first = ts_topology_slice_start(dd->topology, dd->comm->rank, dd->comm->size);
    return (ts_id_range){first, ts_topology_slice_start(dd->topology, dd->comm->rank + 1, dd->comm->size) - first};
}

static void check_delivery(const ts_decomposition *dd, const ts_parcel *p, ts_error *err)
{
    if (err->status == TS_OK && (int64_t)p->count != ts_ids_of_slice(dd).count)
        ts_fail(err, TS_FAILED, NULL, "internal error: atoms were lost or doubled between the ranks");
}

/* The records are in the order of the home atoms. Going backwards, a group's first atom moves last. */
static void wrap_records(const ts_decomposition *dd, const ts_parcel *p)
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
    ts_parcel p = new_parcel(dd->layout.n_home, sizeof(atom_record));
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
    ts_parcel p = new_parcel(dd->layout.n_home, sizeof(ts_identity) + bytes);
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

static int compare_origins(const void *first, const void *second)
{
    const slot_record *a = first, *b = second;
    return a->rank != b->rank ? a->rank - b->rank : a->slot - b->slot;
}

/* A sum's bits must not depend on the way that its terms came. */
static void sort_by_origin(ts_parcel *p)
{
    const slot_record *records = (const slot_record *)p->records;
    size_t sorted = 1;
    while (sorted < p->count && compare_origins(&records[sorted - 1], &records[sorted]) < 0)
        sorted++;
    if (sorted < p->count)
        qsort(p->records, p->count, sizeof *records, compare_origins);
}

/* A filler's values are zeros, so it does not matter which atom's ID its slot holds. */
ts_status ts_collect_by_slot(ts_decomposition *dd, const double *device_values, double *values, ts_error *err)
{
    const ts_id_range ids = ts_ids_of_slice(dd);
    ts_parcel p = new_parcel(dd->layout.zone_start[TS_ZONES], sizeof(slot_record));
    download_field(dd, &p, offsetof(slot_record, id), dd->layout.slot_id, sizeof(int64_t));
    download_field(dd, &p, offsetof(slot_record, values), device_values, TS_PER_ATOM * sizeof(double));
    for (int32_t slot = 0; p.records && (size_t)slot < p.count; slot++) {
        slot_record *record = (slot_record *)p.records + slot;
        record->rank = dd->comm->rank;
        record->slot = slot;
    }
    deliver(dd, &p, err);
    sort_by_origin(&p);
    memset(values, 0, (size_t)ids.count * TS_PER_ATOM * sizeof *values);
    for (size_t i = 0; i < p.count; i++) {
        const slot_record *record = (const slot_record *)p.records + i;
        for (int k = 0; k < TS_PER_ATOM; k++)
            values[(record->id - ids.first) * TS_PER_ATOM + k] += record->values[k];
    }
    free(p.records);
    return err->status;
}
