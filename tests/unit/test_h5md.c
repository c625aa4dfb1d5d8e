/* The H5MD writer, with the HDF5 library as its reader. */
#include "io/trajectory/file.h"
#include "tests/unit/input_fixture.h"

#include <fcntl.h>
#include <hdf5.h>
#include <sys/syscall.h>

enum { ATOMS = 2, EVERY = 7 };

static const int64_t first_step = (1LL << 32) - 20;
static ts_trajectory_file file;
static int64_t promised_frames = -1, writes_checked;

/* Reads the last frames, from under two nodes of the index if there are so many. */
static void assert_series(hid_t h5, const char *name, int64_t least_frames, double (*expected)(int64_t frame))
{
    enum { MOST_FRAMES = 8 };
    const hid_t id = H5Dopen2(h5, name, H5P_DEFAULT), in_file = H5Dget_space(id);
    hsize_t shape[3] = {0, 1, 1};
    const int rank = H5Sget_simple_extent_dims(in_file, shape, NULL);
    assert_true(rank > 0 && (int64_t)shape[0] >= least_frames);
    const size_t width = shape[1] * shape[2];
    /* This walks the whole index, as programs that copy the file do. */
    assert_true(H5Dget_storage_size(id) >= shape[0] * width * sizeof(float));

    const hsize_t start[3] = {shape[0] > MOST_FRAMES ? shape[0] - MOST_FRAMES : 0};
    shape[0] -= start[0];
    const hid_t in_memory = H5Screate_simple(rank, shape, NULL);
    double values[9 * MOST_FRAMES];
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, shape, NULL);
    assert_true(H5Dread(id, H5T_NATIVE_DOUBLE, in_memory, in_file, H5P_DEFAULT, values) >= 0);
    for (size_t k = 0; k < shape[0] * width; k++)
        assert_true(values[k] == expected((int64_t)(start[0] + k / width)) + (double)(k % width));
    H5Sclose(in_memory);
    H5Sclose(in_file);
    H5Dclose(id);
}

static double step_of(int64_t frame)
{
    return (double)(first_step + EVERY * frame);
}

static double value_of(int64_t frame)
{
    return 10 * (double)frame + 1;
}

static void assert_opens_with(int64_t least_frames)
{
    const hid_t h5 = H5Fopen(file.path, H5F_ACC_RDONLY, H5P_DEFAULT);
    assert_true(h5 >= 0);
    assert_series(h5, "particles/all/position/value", least_frames, value_of);
    assert_series(h5, "particles/all/energy/value", least_frames, value_of);
    assert_series(h5, "particles/all/box/edges/value", least_frames, value_of);
    assert_series(h5, "particles/all/energy/time", least_frames, value_of);
    assert_series(h5, "particles/all/box/edges/step", least_frames, step_of);
    H5Fclose(h5);
}

/* Stands in for the C library's, to look at the file wherever a kill could leave it. */
ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    const ssize_t written = syscall(SYS_pwrite64, fd, buf, n, offset);
    if (fd == file.descriptor && promised_frames >= 0) {
        assert_opens_with(promised_frames);
        ts_trajectory_file restarted = file;
        restarted.frames = 0;
        assert_true(ts_h5md_format.measure(&restarted, INT64_MAX) && restarted.frames >= promised_frames);
        writes_checked++;
    }
    return written;
}

static void append_up_to(int64_t frames)
{
    for (int64_t frame = file.frames; frame < frames; frame = ++file.frames) {
        float values[3 * ATOMS];
        ts_frame_head head = {.step = (int64_t)step_of(frame), .time_ps = value_of(frame)};
        for (int k = 0; k < 9; k++)
            head.box.vector[k / 3][k % 3] = value_of(frame) + k;
        for (int k = 0; k < 3 * ATOMS; k++)
            values[k] = (float)value_of(frame) + (float)k;
        for (int64_t i = ATOMS - 1; i >= 0; i--) { /* as two ranks would */
            const ts_frame_part part = {frame, i, 1, values + 3 * i, {[TS_FIELD_ENERGY] = values + i}};
            assert_read(ts_h5md_format.write_part(&file, &part, &error));
        }
        assert_read(ts_h5md_format.publish(&file, &head, &error));
    }
}

static bool measures(int64_t end_step)
{
    file.frames = 0;
    file.h5md = (ts_h5md_offsets){0};
    return ts_h5md_format.measure(&file, end_step);
}

static void cut_to(int64_t frames)
{
    assert_true(measures((int64_t)step_of(frames - 1) + 1));
    assert_int_equal(file.frames, frames);
    assert_read(ts_h5md_format.cut(&file, &error));
}

static int begin_file(void **state)
{
    (void)state;
    promised_frames = -1;
    file = (ts_trajectory_file){.path = "a.h5md",
                                .descriptor = open("a.h5md", O_RDWR | O_CREAT | O_TRUNC, 0666),
                                .atoms = ATOMS,
                                .fields = 1 << TS_FIELD_ENERGY,
                                .periodic = {true, true, false},
                                .first_step = first_step};
    return ts_h5md_format.begin(&file, &error);
}

static int close_file(void **state)
{
    (void)state;
    return close(file.descriptor);
}

static void the_file_opens_after_every_write_as_it_grows_and_is_cut_back(void **state)
{
    (void)state;
    const int64_t node_is_full[] = {0, TS_H5MD_NODE_WIDTH, TS_H5MD_NODE_WIDTH * TS_H5MD_NODE_WIDTH};
    for (size_t i = 0; i < COUNT_OF(node_is_full); i++) {
        promised_frames = -1;
        append_up_to(node_is_full[i]);
        promised_frames = node_is_full[i];
        append_up_to(promised_frames + 1);
        if (i == 1)
            cut_to(promised_frames -= 2);
    }
    assert_opens_with(promised_frames + 1);
    assert_true(writes_checked > 100);
}

static void a_file_that_was_cut_short_keeps_its_whole_frames(void **state)
{
    (void)state;
    append_up_to(5);
    assert_int_equal(ftruncate(file.descriptor, ts_file_bytes(&file) - 1), 0);
    assert_true(measures(INT64_MAX));
    assert_int_equal(file.frames, 4);
    assert_read(ts_h5md_format.cut(&file, &error));
    append_up_to(6);
    assert_opens_with(6);
}

static void a_damaged_head_is_refused_or_gives_the_same_frames(void **state)
{
    (void)state;
    append_up_to(3);
    int refusals = 0;
    for (int64_t at = 0; at < TS_H5MD_HEAD_BYTES; at++) {
        uint8_t byte;
        assert_true(ts_file_read(&file, at, &byte, 1));
        assert_int_equal(ts_file_write(&file, at, &(uint8_t){~byte}, 1, &error), TS_OK);
        if (measures(INT64_MAX))
            assert_int_equal(file.frames, 3);
        else
            refusals++;
        assert_int_equal(ts_file_write(&file, at, &byte, 1, &error), TS_OK);
    }
    assert_true(refusals > 100 && measures(INT64_MAX));
}

static void another_runs_file_or_one_with_additions_is_not_continued(void **state)
{
    (void)state;
    append_up_to(3);
    int64_t *const facts[] = {&file.atoms, &file.fields, &file.first_step};
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        ++*facts[i];
        assert_false(measures(INT64_MAX));
        --*facts[i];
    }
    assert_true(measures(INT64_MAX));
    const hid_t h5 = H5Fopen(file.path, H5F_ACC_RDWR, H5P_DEFAULT);
    assert_true(H5Gclose(H5Gcreate2(h5, "analysis", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)) >= 0);
    H5Fclose(h5);
    assert_opens_with(3);
    assert_false(measures(INT64_MAX));
}

/* The file is sparse, so it takes no room. */
static void a_frame_may_fill_several_chunks(void **state)
{
    (void)state;
    file.atoms = 150000001;
    file.fields = 0;
    assert_read(ts_h5md_format.begin(&file, &error));
    for (; file.frames < 2; file.frames++) {
        const float x = (float)file.frames + 1;
        assert_read(ts_h5md_format.write_part(
            &file, &(ts_frame_part){file.frames, file.atoms - 1, 1, (float[]){0, 0, x}, {0}}, &error));
        assert_read(ts_h5md_format.publish(&file, &(ts_frame_head){.step = file.frames}, &error));
    }
    const hid_t h5 = H5Fopen(file.path, H5F_ACC_RDONLY, H5P_DEFAULT);
    const hid_t id = H5Dopen2(h5, "particles/all/position/value", H5P_DEFAULT), in_file = H5Dget_space(id);
    const hsize_t start[] = {0, (hsize_t)file.atoms - 1, 2}, count[] = {2, 1, 1};
    const hid_t in_memory = H5Screate_simple(3, count, NULL);
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL);
    float z[2];
    assert_true(H5Dread(id, H5T_NATIVE_FLOAT, in_memory, in_file, H5P_DEFAULT, z) >= 0);
    assert_true(z[0] == 1 && z[1] == 2);
    H5Sclose(in_memory);
    H5Sclose(in_file);
    H5Dclose(id);
    H5Fclose(h5);
}

#define FILE_TEST(name) cmocka_unit_test_setup_teardown(name, begin_file, close_file)

int main(void)
{
    const struct CMUnitTest tests[] = {
        FILE_TEST(the_file_opens_after_every_write_as_it_grows_and_is_cut_back),
        FILE_TEST(a_file_that_was_cut_short_keeps_its_whole_frames),
        FILE_TEST(a_damaged_head_is_refused_or_gives_the_same_frames),
        FILE_TEST(another_runs_file_or_one_with_additions_is_not_continued),
        FILE_TEST(a_frame_may_fill_several_chunks),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
