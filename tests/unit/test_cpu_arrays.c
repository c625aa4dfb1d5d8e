/* The CPU back end's device, sort, scan and block moves. */
#include "tests/unit/cpu_fixture.h"

static void the_environment_lowers_the_instruction_set(void **state)
{
    (void)state;
    char text[100];
    ts_device *device = open_cpu(0, 2);
    cpu->describe(device, text, sizeof text);
    assert_non_null(strstr(text, "portable"));
    close_cpu(device);
}

static void an_unknown_instruction_set_is_refused(void **state)
{
    (void)state;
    ts_device *device = NULL;
    ts_error err = {0};
    setenv("TESSERA_SIMD", "avx3", 1);
    assert_int_equal(cpu->open(0, &device, &err), TS_BAD_INPUT);
    assert_non_null(strstr(err.message, "avx3"));
}

static void expect_stable_sort(ts_device *device, int32_t n, int bits)
{
    enum { MOST = 5000 };
    static uint32_t keys[MOST], sorted[MOST];
    static int32_t order[MOST];
    const uint32_t mask = (uint32_t)(((uint64_t)1 << bits) - 1);
    for (int32_t i = 0; i < n; i++)
        keys[i] = i % 3 == 2 ? keys[random_word() % (uint32_t)i] : random_word();
    cpu->sort(device, &(ts_layout){.keys = keys, .sorted_keys = sorted, .order = order}, n, bits);
    for (int32_t i = 0; i < n; i++) {
        assert_in_range(order[i], 0, n - 1);
        assert_int_equal(sorted[i], keys[order[i]]);
    }
    for (int32_t i = 1; i < n; i++) {
        const uint32_t before = sorted[i - 1] & mask, after = sorted[i] & mask;
        assert_true(before < after || (before == after && order[i - 1] < order[i]));
    }
}

static void sorting_is_stable_and_ignores_high_bits(void **state)
{
    (void)state;
    const int bits[] = {0, 1, 11, 12, 23, 32}, sizes[] = {0, 1, 2, 5000};
    for (int threads = 1; threads <= 9; threads *= 3) {
        ts_device *device = open_cpu(0, threads);
        for (int b = 0; b < COUNT(bits); b++)
            for (int s = 0; s < COUNT(sizes); s++)
                expect_stable_sort(device, sizes[s], bits[b]);
        close_cpu(device);
    }
}

static void a_scan_is_exclusive_and_ends_with_the_total(void **state)
{
    (void)state;
    int32_t values[] = {3, 0, 2, 7, 99}, lone = 99;
    const int32_t expected[] = {0, 3, 3, 5, 12};
    ts_device *device = open_cpu(0, 2);
    cpu->scan(device, values, 4);
    cpu->scan(device, &lone, 0);
    assert_memory_equal(values, expected, sizeof values);
    assert_int_equal(lone, 0);
    close_cpu(device);
}

static void complex_blocks_are_copied_and_transposed(void **state)
{
    (void)state;
    enum { NX = 5, NY = 19, NZ = 3 };
    ts_real array[NZ][NY][NX][2], copied[NZ][NY][NX][2] = {{{{0}}}}, turned[NX][NZ][NY][2];
    for (int i = 0; i < 2 * NX * NY * NZ; i++)
        ((ts_real *)array)[i] = (ts_real)i + 1;
    const int64_t plane = (int64_t)NX * NY;
    const ts_block blocks[] = {
        {array[0][0][1], copied[0][0][1], {1, NX, plane}, {1, NX, plane}, {NX - 1, NY, NZ}, 0},
        {array[0][0][0], turned[0][0][0], {1, NX, plane}, {(int64_t)NZ * NY, 1, NY}, {NX, NY, NZ}, 0}};
    ts_device *device = open_cpu(0, 3);
    cpu->move_blocks(device, TS_MAIN_STREAM, &(ts_block_list){blocks, 2, 2, false, NZ});
    for (int i = 0; i < NX * NY * NZ; i++) {
        const int x = i % NX, y = i / NX % NY, z = i / NX / NY;
        assert_memory_equal(turned[x][z][y], array[z][y][x], sizeof array[z][y][x]);
        assert_near(copied[z][y][x][1], x ? array[z][y][x][1] : 0, 0);
    }
    close_cpu(device);
}

static void overlapping_blocks_add_up(void **state)
{
    (void)state;
    ts_real array[9] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
    const ts_real packed[8] = {1, 2, 3, 4, 10, 20, 30, 40}, expected[9] = {2, 3, 1, 4, 15, 21, 1, 31, 41};
    const ts_block blocks[] = {{packed, array, {1, 2, 4}, {1, 3, 9}, {2, 2, 1}, 0},
                               {packed + 4, array + 4, {1, 2, 4}, {1, 3, 9}, {2, 2, 1}, 0}};
    ts_device *device = open_cpu(0, 2);
    cpu->move_blocks(device, TS_MAIN_STREAM, &(ts_block_list){blocks, 2, 1, true, 1});
    assert_memory_equal(array, expected, sizeof array);
    close_cpu(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_environment_lowers_the_instruction_set),
        cmocka_unit_test(an_unknown_instruction_set_is_refused),
        cmocka_unit_test(sorting_is_stable_and_ignores_high_bits),
        cmocka_unit_test(a_scan_is_exclusive_and_ends_with_the_total),
        cmocka_unit_test(complex_blocks_are_copied_and_transposed),
        cmocka_unit_test(overlapping_blocks_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
