#include "io/trajectory/h5md_head.h"

#include "io/hdf5_errors.h"

#include <endian.h>
#include <hdf5.h>
#include <stdio.h>
#include <string.h>

#define GROUP "/particles/all/"

static const struct {
    const char *element, *dataset, *unit;
} names[TS_H5MD_SERIES] = {
    [TS_H5MD_STEP] = {NULL, GROUP "position/step", NULL},
    [TS_H5MD_TIME] = {NULL, GROUP "position/time", "ps"},
    [TS_H5MD_BOX] = {GROUP "box/edges", GROUP "box/edges/value", "nm"},
    [TS_H5MD_FIRST_FIELD + TS_FIELD_VELOCITY] = {GROUP "velocity", GROUP "velocity/value", "nm ps-1"},
    [TS_H5MD_FIRST_FIELD + TS_FIELD_FORCE] = {GROUP "force", GROUP "force/value", "kJ mol-1 nm-1"},
    [TS_H5MD_FIRST_FIELD + TS_FIELD_ENERGY] = {GROUP "energy", GROUP "energy/value", "kJ mol-1"},
    [TS_H5MD_FIRST_FIELD + TS_FIELD_VIRIAL] = {GROUP "virial", GROUP "virial/value", "kJ mol-1"},
    [TS_H5MD_POSITION] = {NULL, GROUP "position/value", "nm"},
};

typedef struct {
    hid_t file, linking, text;
    bool failed;
} draft;

static void check(draft *work, herr_t result)
{
    work->failed |= result < 0;
}

/* A scalar for a count of 0. */
static void add_attribute(draft *work, const char *owner, const char *name, hid_t type, hsize_t count, const void *data)
{
    const hid_t space = count ? H5Screate_simple(1, &count, NULL) : H5Screate(H5S_SCALAR);
    const hid_t id = H5Acreate_by_name(work->file, owner, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    check(work, H5Awrite(id, type, data));
    H5Aclose(id);
    H5Sclose(space);
}

/* Of variable length, since h5py returns fixed-length strings as bytes, which MDAnalysis does not accept as a unit. */
static void add_text(draft *work, const char *owner, const char *name, const char *text)
{
    add_attribute(work, owner, name, work->text, 0, (const void *)&text);
}

static void add_description(draft *work, const bool periodic[3])
{
    static const char *const groups[] = {"/h5md/author", "/h5md/creator", "/h5md/modules/units", GROUP "box"};
    for (size_t g = 0; g < sizeof groups / sizeof *groups; g++)
        check(work, H5Gclose(H5Gcreate2(work->file, groups[g], work->linking, H5P_DEFAULT, H5P_DEFAULT)));
    add_attribute(work, "/h5md", "version", H5T_NATIVE_INT32, 2, (int32_t[]){1, 1});
    add_attribute(work, "/h5md/modules/units", "version", H5T_NATIVE_INT32, 2, (int32_t[]){1, 0});
    add_text(work, "/h5md/modules/units", "system", "SI");
    add_text(work, "/h5md/author", "name", "unspecified");
    add_text(work, "/h5md/creator", "name", "Tessera");
    add_text(work, "/h5md/creator", "version", TS_VERSION);
    const char *boundary[3];
    for (int d = 0; d < 3; d++)
        boundary[d] = periodic[d] ? "periodic" : "none";
    add_attribute(work, GROUP "box", "dimension", H5T_NATIVE_INT32, 0, &(int32_t){3});
    add_attribute(work, GROUP "box", "boundary", work->text, 3, (const void *)boundary);
    /* Without a topology, MDAnalysis looks for this name. */
    check(work, H5Lcreate_soft("all", work->file, "/particles/trajectory", H5P_DEFAULT, H5P_DEFAULT));
}

static void add_series(draft *work, int s, const ts_h5md_series *series)
{
    hsize_t shape[3], most[3], chunk[3];
    for (int k = 0; k < 3; k++) {
        shape[k] = k ? (hsize_t)series->shape[k] : 0;
        most[k] = k ? shape[k] : H5S_UNLIMITED;
        chunk[k] = (hsize_t)series->chunk[k];
    }
    const hid_t real = series->element_bytes == sizeof(float) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
    const hid_t space = H5Screate_simple(series->rank, shape, most), creation = H5Pcreate(H5P_DATASET_CREATE);
    H5Pset_chunk(creation, series->rank, chunk);
    H5Pset_obj_track_times(creation, false);
    check(work, H5Dclose(H5Dcreate2(work->file, names[s].dataset, s == TS_H5MD_STEP ? H5T_NATIVE_INT64 : real, space,
                                    work->linking, creation, H5P_DEFAULT)));
    H5Pclose(creation);
    H5Sclose(space);
    if (names[s].unit)
        add_text(work, names[s].dataset, "unit", names[s].unit);
    for (int shared = TS_H5MD_STEP; names[s].element && shared <= TS_H5MD_TIME; shared++) {
        char link[64];
        snprintf(link, sizeof link, "%s%s", names[s].element, strrchr(names[shared].dataset, '/'));
        check(work, H5Lcreate_hard(work->file, names[shared].dataset, work->file, link, H5P_DEFAULT, H5P_DEFAULT));
    }
}

/* The library's earliest format has no checksums over the words that change, and aligned words are written whole. */
static hid_t access_in_memory(void)
{
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_core(access, TS_H5MD_HEAD_BYTES, false);
    H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_V18);
    H5Pset_alignment(access, 1, 8);
    return access;
}

/* No file can have this name, so the library finds none to load. */
static const char name_in_memory[] = "/dev/null/head";

bool ts_h5md_make_head(const ts_h5md_layout *layout, const bool periodic[3], ts_h5md_head *head)
{
    const ts_hdf5_printer printer = ts_silence_hdf5();
    const hid_t access = access_in_memory();
    draft work = {H5Fcreate(name_in_memory, H5F_ACC_TRUNC, H5P_DEFAULT, access), H5Pcreate(H5P_LINK_CREATE),
                  H5Tcopy(H5T_C_S1), false};
    H5Pset_create_intermediate_group(work.linking, true);
    H5Tset_size(work.text, H5T_VARIABLE);
    add_description(&work, periodic);
    for (int s = 0; s < TS_H5MD_SERIES; s++)
        if (layout->series[s].rank)
            add_series(&work, s, &layout->series[s]);
    check(&work, H5Fflush(work.file, H5F_SCOPE_GLOBAL));
    work.failed |= H5Fget_file_image(work.file, head->bytes, TS_H5MD_UNCUT_SIZE_AT) < 0;
    H5Tclose(work.text);
    H5Pclose(work.linking);
    H5Fclose(work.file);
    H5Pclose(access);
    ts_restore_hdf5(printer);
    return !work.failed;
}

int64_t ts_h5md_number_at(const ts_h5md_head *head, int64_t offset, int bytes)
{
    uint64_t number = 0;
    if (offset >= 0 && offset <= TS_H5MD_HEAD_BYTES - bytes)
        memcpy(&number, head->bytes + offset, (size_t)bytes);
    return (int64_t)le64toh(number);
}

/* Where the body of a message is in a version 1 object header, or 0. Messages may go on in further blocks. */
static int64_t find_message(const ts_h5md_head *head, int64_t object, int wanted)
{
    enum { CONTINUATION = 0x10, MOST_BLOCKS = 8 };
    int64_t start[MOST_BLOCKS] = {object + 16}, bytes[MOST_BLOCKS] = {ts_h5md_number_at(head, object + 8, 2)};
    for (int block = 0, blocks = 1; block < blocks; block++)
        for (int64_t at = start[block]; at < start[block] + bytes[block];
             at += 8 + ts_h5md_number_at(head, at + 2, 2)) {
            const int64_t kind = ts_h5md_number_at(head, at, 2);
            if (kind == wanted)
                return at + 8;
            if (kind == CONTINUATION && blocks < MOST_BLOCKS) {
                start[blocks] = ts_h5md_number_at(head, at + 8, 2);
                bytes[blocks++] = ts_h5md_number_at(head, at + 16, 2);
            }
        }
    return 0;
}

static bool has_text_at(const ts_h5md_head *head, int64_t offset, const char *text, size_t bytes)
{
    return offset <= TS_H5MD_HEAD_BYTES - (int64_t)bytes && memcmp(head->bytes + offset, text, bytes) == 0;
}

/* The object header of a group's member, or 0. A small group is a tree of one level, whose leaves list the members,
 * and a heap of their names. */
static int64_t find_member(const ts_h5md_head *head, int64_t group, const char *name)
{
    enum { SYMBOL_TABLE = 0x11, MEMBER_BYTES = 40 };
    const int64_t table = find_message(head, group, SYMBOL_TABLE);
    const int64_t tree = ts_h5md_number_at(head, table, 4), heap = ts_h5md_number_at(head, table + 8, 4);
    if (!table || !has_text_at(head, tree, "TREE\0\0", 6) || !has_text_at(head, heap, "HEAP", 4))
        return 0;
    const int64_t texts = ts_h5md_number_at(head, heap + 24, 4);
    for (int64_t l = 0; l < ts_h5md_number_at(head, tree + 6, 1); l++) {
        const int64_t leaf = ts_h5md_number_at(head, tree + 32 + 16 * l, 4);
        for (int64_t m = 0; has_text_at(head, leaf, "SNOD", 4) && m < ts_h5md_number_at(head, leaf + 6, 1); m++) {
            const int64_t member = leaf + 8 + MEMBER_BYTES * m;
            if (has_text_at(head, texts + ts_h5md_number_at(head, member, 4), name, strlen(name) + 1))
                return ts_h5md_number_at(head, member + 8, 4);
        }
    }
    return 0;
}

static int64_t find_object(const ts_h5md_head *head, const char *path)
{
    enum { ROOT_AT = 64 };
    char parts[64], *rest;
    snprintf(parts, sizeof parts, "%s", path);
    int64_t object = ts_h5md_number_at(head, ROOT_AT, 4);
    for (const char *name = strtok_r(parts, "/", &rest); name && object; name = strtok_r(NULL, "/", &rest))
        object = find_member(head, object, name);
    return object;
}

static bool find_offsets_of(const ts_h5md_head *head, int s, const ts_h5md_series *series, ts_h5md_offsets *sites)
{
    enum { DATASPACE = 1, LAYOUT = 8, VERSION_3_CHUNKED = 0x0203 };
    const int64_t address = find_object(head, names[s].dataset);
    if (!address || !series->rank)
        return !address && !series->rank;
    const int64_t space = find_message(head, address, DATASPACE);
    const int64_t storage = find_message(head, address, LAYOUT);
    sites->frames_at[s] = space + 8;
    sites->root_at[s] = storage + 3;
    bool fits = ts_h5md_number_at(head, space, 1) == 1 && ts_h5md_number_at(head, storage, 2) == VERSION_3_CHUNKED;
    for (int k = 0; k < series->rank; k++)
        fits &= ts_h5md_number_at(head, sites->root_at[s] + 8 + 4 * k, 4) == series->chunk[k] &&
                (k == 0 || ts_h5md_number_at(head, sites->frames_at[s] + 8 * k, 8) == series->shape[k]);
    return fits;
}

/* Parses the head without the library, which trusts a head that has no checksums; this one may be damaged. */
bool ts_h5md_find_offsets(const ts_h5md_layout *layout, const ts_h5md_head *head, ts_h5md_offsets *sites)
{
    static const char version_0[] = "\211HDF\r\n\032\n";
    bool found = has_text_at(head, 0, version_0, sizeof version_0);
    for (int s = 0; found && s < TS_H5MD_SERIES; s++)
        found = find_offsets_of(head, s, &layout->series[s], sites);
    return found;
}
