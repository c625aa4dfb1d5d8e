#define _GNU_SOURCE 1 /* NOLINT(bugprone-reserved-identifier): for memfd_create */
#include "io/checkpoint/archive.h"

#include "io/output/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char checksum_name[] = "checksum";

bool ts_archive_ok(const ts_archive *archive)
{
    return archive->err->status == TS_OK;
}

void ts_archive_reject(ts_archive *archive, const char *name, const char *fault)
{
    if (!ts_archive_ok(archive))
        return;
    const ts_origin origin = ts_origin_at(archive->path, 0);
    ts_fail(archive->err, TS_BAD_INPUT, &origin, "damaged, or not a Tessera checkpoint: %s %s", name, fault);
}

/* Passes on what an HDF5 call returned, and records it if it is a failure. */
static hid_t checked(ts_archive *archive, const char *name, hid_t result)
{
    if (result >= 0 || !ts_archive_ok(archive))
        return result;
    if (errno == ENOMEM)
        ts_out_of_memory(archive->err, "a checkpoint");
    else if (archive->writing)
        ts_fail_on_file(archive->err, TS_FAILED, "write", archive->path);
    else
        ts_archive_reject(archive, name, "cannot be read");
    return result;
}

/* HDF5 crashes if memory runs out while it sets up a file's cache. */
static bool has_room_to_open(void)
{
    const size_t bytes = 4 << 20;
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return room != MAP_FAILED && munmap(room, bytes) == 0;
}

ts_archive ts_archive_open(const char *path, bool writing, ts_error *err)
{
    ts_archive archive = {.path = path, .writing = writing, .err = err, .file = H5I_INVALID_HID};
    if (!has_room_to_open())
        ts_out_of_memory(err, "a checkpoint");
    if (err->status != TS_OK)
        return archive;
    archive.printer = ts_silence_hdf5();
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    /* In this version of the file format, HDF5 has checksums of its own on all the metadata that we use. */
    H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18);
    H5Pset_file_locking(access, false, true);
    errno = 0;
    archive.file =
        writing ? H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access) : H5Fopen(path, H5F_ACC_RDONLY, access);
    checked(&archive, "its HDF5 header", archive.file);
    H5Pclose(access);
    return archive;
}

/* A file that HDF5 has failed to close crashes the process at its exit, so closing one writes to memory instead. */
static void divert_writes(hid_t file)
{
    void *descriptor;
    const int memory = memfd_create("checkpoint", MFD_CLOEXEC);
    if (memory < 0)
        return;
    if (H5Fget_vfd_handle(file, H5P_DEFAULT, &descriptor) >= 0)
        dup2(memory, *(int *)descriptor);
    close(memory);
    H5Fflush(file, H5F_SCOPE_GLOBAL); /* clears what a failed flush has left half done */
}

ts_status ts_archive_close(ts_archive *archive)
{
    if (archive->file >= 0 && archive->writing)
        checked(archive, "/", H5Fflush(archive->file, H5F_SCOPE_GLOBAL));
    if (archive->file >= 0 && archive->writing && !ts_archive_ok(archive))
        divert_writes(archive->file);
    if (archive->file >= 0)
        checked(archive, "/", H5Fclose(archive->file));
    ts_restore_hdf5(archive->printer);
    return archive->err->status;
}

hsize_t ts_archive_bytes(ts_archive *archive)
{
    hsize_t bytes = 0;
    checked(archive, "its size", H5Fget_filesize(archive->file, &bytes));
    return bytes;
}

void *ts_archive_allocate(ts_archive *archive, int64_t count, size_t item_bytes)
{
    if (!archive->writing && ts_archive_ok(archive) && (hsize_t)count > ts_archive_bytes(archive))
        ts_archive_reject(archive, "a count", "exceeds what the file can hold");
    if (!ts_archive_ok(archive))
        return NULL;
    void *items = calloc((size_t)count + 1, item_bytes);
    if (!items)
        ts_out_of_memory(archive->err, "a checkpoint");
    return items;
}

static hid_t create_type(ts_element element)
{
    if (element.kind == TS_FLOAT)
        return H5Tcopy(H5T_NATIVE_DOUBLE);
    if (element.kind == TS_INTEGER && element.bytes == 1)
        return H5Tcopy(H5T_NATIVE_UINT8);
    if (element.kind == TS_INTEGER)
        return H5Tcopy(element.bytes == sizeof(int32_t) ? H5T_NATIVE_INT32 : H5T_NATIVE_INT64);
    const hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, element.bytes);
    return text;
}

static hid_t create_space(const ts_dataset *dataset)
{
    return dataset->rank == 0 ? H5Screate(H5S_SCALAR) : H5Screate_simple(dataset->rank, dataset->shape, NULL);
}

static hid_t create_parents_on_the_way(void)
{
    const hid_t linking = H5Pcreate(H5P_LINK_CREATE);
    H5Pset_create_intermediate_group(linking, true);
    return linking;
}

static hsize_t elements_from_axis(const ts_dataset *dataset, int first_axis)
{
    hsize_t elements = 1;
    for (int axis = first_axis; axis < dataset->rank; axis++)
        elements *= dataset->shape[axis];
    return elements;
}

static void add_attribute(ts_archive *archive, const char *owner, const ts_dataset *attribute, hid_t type,
                          const void *data)
{
    if (!ts_archive_ok(archive))
        return;
    const hid_t space = create_space(attribute);
    const hid_t id =
        H5Acreate_by_name(archive->file, owner, attribute->name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    checked(archive, owner, H5Awrite(id, type, data));
    checked(archive, owner, H5Aclose(id));
    H5Sclose(space);
}

void ts_archive_add_attribute(ts_archive *archive, const char *owner, const ts_dataset *attribute, const void *data)
{
    const hid_t type = create_type(attribute->element);
    add_attribute(archive, owner, attribute, type, data);
    H5Tclose(type);
}

void ts_archive_add_group(ts_archive *archive, const char *name)
{
    if (!ts_archive_ok(archive))
        return;
    const hid_t linking = create_parents_on_the_way();
    checked(archive, name, H5Gclose(H5Gcreate2(archive->file, name, linking, H5P_DEFAULT, H5P_DEFAULT)));
    H5Pclose(linking);
}

void ts_archive_add_link(ts_archive *archive, const char *name, const char *target)
{
    if (ts_archive_ok(archive))
        checked(archive, name, H5Lcreate_hard(archive->file, target, archive->file, name, H5P_DEFAULT, H5P_DEFAULT));
}

int64_t ts_archive_reserve(ts_archive *archive, const ts_dataset *dataset, uint64_t checksum)
{
    if (!ts_archive_ok(archive))
        return 0;
    const hid_t type = create_type(dataset->element), space = create_space(dataset);
    const hid_t linking = create_parents_on_the_way(), creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
    H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
    const hid_t id = H5Dcreate2(archive->file, dataset->name, type, space, linking, creation, H5P_DEFAULT);
    const haddr_t address = H5Dget_offset(id);
    checked(archive, dataset->name, H5Dclose(id));
    H5Pclose(creation);
    H5Pclose(linking);
    H5Sclose(space);
    H5Tclose(type);
    add_attribute(archive, dataset->name, &(ts_dataset){.name = checksum_name}, H5T_NATIVE_UINT64, &checksum);
    return (int64_t)address;
}

uint64_t ts_archive_stored_checksum(ts_archive *archive, const char *name)
{
    if (!ts_archive_ok(archive))
        return 0;
    uint64_t stored = 0;
    const hid_t id =
        checked(archive, name, H5Aopen_by_name(archive->file, name, checksum_name, H5P_DEFAULT, H5P_DEFAULT));
    const hid_t space = H5Aget_space(id);
    if (H5Sget_simple_extent_npoints(space) != 1 || H5Aread(id, H5T_NATIVE_UINT64, &stored) < 0)
        ts_archive_reject(archive, name, "fails its checksum");
    H5Sclose(space);
    H5Aclose(id);
    return stored;
}

void ts_archive_verify(ts_archive *archive, const char *name, uint64_t found)
{
    if (ts_archive_stored_checksum(archive, name) != found)
        ts_archive_reject(archive, name, "fails its checksum");
}

bool ts_archive_has(ts_archive *archive, const char *name)
{
    return ts_archive_ok(archive) && checked(archive, name, H5Lexists(archive->file, name, H5P_DEFAULT)) > 0;
}

size_t ts_archive_element_bytes(ts_archive *archive, const char *name)
{
    if (!ts_archive_ok(archive))
        return 0;
    const hid_t id = checked(archive, name, H5Dopen2(archive->file, name, H5P_DEFAULT)), type = H5Dget_type(id);
    const size_t bytes = H5Tget_size(type);
    H5Tclose(type);
    H5Dclose(id);
    return bytes;
}

/* Opens a dataset, and holds it to the expected shape. */
static hid_t open_dataset(ts_archive *archive, const ts_dataset *dataset)
{
    const hid_t id = checked(archive, dataset->name, H5Dopen2(archive->file, dataset->name, H5P_DEFAULT));
    const hid_t space = H5Dget_space(id);
    hsize_t shape[H5S_MAX_RANK];
    if (H5Sget_simple_extent_dims(space, shape, NULL) != dataset->rank ||
        memcmp(shape, dataset->shape, (size_t)dataset->rank * sizeof *shape) != 0)
        ts_archive_reject(archive, dataset->name, "has the wrong shape");
    H5Sclose(space);
    return id;
}

static void move_data(ts_archive *archive, const ts_dataset *dataset, hid_t id, hid_t in_memory, hid_t in_file,
                      void *data)
{
    if (!ts_archive_ok(archive))
        return;
    const hid_t type = create_type(dataset->element);
    checked(archive, dataset->name,
            archive->writing ? H5Dwrite(id, type, in_memory, in_file, H5P_DEFAULT, data)
                             : H5Dread(id, type, in_memory, in_file, H5P_DEFAULT, data));
    H5Tclose(type);
}

void ts_archive_transfer(ts_archive *archive, const ts_dataset *dataset, void *data)
{
    if (!ts_archive_ok(archive))
        return;
    const hsize_t elements = elements_from_axis(dataset, 0);
    if (archive->fingerprint) {
        *archive->fingerprint = 31 * *archive->fingerprint + ts_checksum(dataset->element, data, 0, elements);
        return;
    }
    if (archive->writing)
        ts_archive_reserve(archive, dataset, ts_checksum(dataset->element, data, 0, elements));
    const hid_t id = open_dataset(archive, dataset);
    move_data(archive, dataset, id, H5S_ALL, H5S_ALL, data);
    checked(archive, dataset->name, H5Dclose(id));
    if (!archive->writing)
        ts_archive_verify(archive, dataset->name, ts_checksum(dataset->element, data, 0, elements));
}

hsize_t ts_slab_width(const ts_dataset *dataset, const ts_slab *slab)
{
    return elements_from_axis(dataset, slab->axis + 1);
}

static uint64_t own_checksum(const ts_dataset *dataset, const ts_slab *slab)
{
    const hsize_t width = ts_slab_width(dataset, slab);
    return ts_checksum(dataset->element, slab->data, slab->first * width, slab->count * width);
}

uint64_t ts_slab_checksum(const ts_comm *comm, const ts_dataset *dataset, const ts_slab *slab)
{
    uint64_t sum = own_checksum(dataset, slab);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UINT64_T, MPI_SUM, comm->world);
    return sum;
}

static void move_slab(ts_archive *archive, const ts_dataset *dataset, const ts_slab *slab)
{
    const hid_t id = open_dataset(archive, dataset);
    ts_dataset part = *dataset;
    part.shape[slab->axis] = slab->count;
    hsize_t start[3] = {0};
    start[slab->axis] = slab->first;
    const hid_t in_memory = create_space(&part), in_file = create_space(dataset);
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, part.shape, NULL);
    move_data(archive, dataset, id, in_memory, in_file, slab->data);
    H5Sclose(in_file);
    H5Sclose(in_memory);
    checked(archive, dataset->name, H5Dclose(id));
}

void ts_archive_read_together(const ts_comm *comm, ts_archive *archive, const ts_dataset *dataset, const ts_slab *slab)
{
    if (ts_archive_ok(archive))
        move_slab(archive, dataset, slab);
    if (ts_agree(comm, archive->err) == TS_OK)
        ts_archive_verify(archive, dataset->name, ts_slab_checksum(comm, dataset, slab));
}

void ts_archive_read_slab(ts_archive *archive, const ts_dataset *dataset, const ts_slab *slab, uint64_t *checksum)
{
    if (!ts_archive_ok(archive))
        return;
    move_slab(archive, dataset, slab);
    *checksum += own_checksum(dataset, slab);
}
