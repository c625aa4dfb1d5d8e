/* XTC frames that no small simulation gives, against a reader that takes one bit at a time. */
#include "io/trajectory/xtc.h"
#include "tests/unit/input_fixture.h"

#include <fcntl.h>

enum { MOST_ATOMS = 600 };

typedef unsigned __int128 wide;

static uint8_t bytes[200 + 13 * MOST_ATOMS];
static size_t next_bit;
static float positions[MOST_ATOMS][3];

static uint32_t take(int bits)
{
    uint32_t value = 0;
    for (; bits > 0; bits--, next_bit++)
        value = 2 * value + (bytes[next_bit / 8] >> (7 - next_bit % 8) & 1);
    return value;
}

static int bits_of(wide value)
{
    return value >> 64 ? 128 - __builtin_clzll((uint64_t)(value >> 64)) : 64 - __builtin_clzll((uint64_t)value);
}

static void take_triple(int bits, const uint32_t range[3], const int32_t origin[3], int32_t point[3])
{
    wide number = 0;
    for (int done = 0; done < bits; done += 8)
        number |= (wide)take(bits - done < 8 ? bits - done : 8) << done;
    for (int k = 2; k >= 0; number /= range[k--])
        point[k] = origin[k] + (int32_t)(number % range[k]);
}

static void assert_at(int atom, const int32_t point[3])
{
    for (int k = 0; k < 3; k++)
        assert_true(fabs(point[k] - 1000.0 * positions[atom][k]) <= 0.5);
}

/* Returns the atoms of the group. */
static int check_steps(int atom, int steps, int bits, int32_t point[3])
{
    /* The format's table follows this formula for the sizes that these tests lead to. */
    const uint32_t size = (uint32_t)(exp2(bits / 3.0) + 1e-9), range[3] = {size, size, size};
    assert_at(atom + (steps > 0), point);
    for (int s = 0; s < steps; s++) {
        for (int k = 0; k < 3; k++)
            point[k] -= (int32_t)size / 2;
        take_triple(bits, range, point, point);
        assert_at(s == 0 ? atom : atom + s + 1, point);
    }
    return steps + 1;
}

static void check_packed(int atoms, ts_xtc_magic magic, size_t file_bytes)
{
    int32_t lowest[3], point[3];
    uint32_t range[3];
    for (int k = 0; k < 3; k++)
        lowest[k] = (int32_t)take(32);
    for (int k = 0; k < 3; k++)
        range[k] = take(32) - (uint32_t)lowest[k] + 1;
    const int step_bits = (int)take(32);
    assert_true(magic == TS_XTC_1995 || take(32) == 0);
    const size_t length = take(32), start = next_bit / 8;
    for (int atom = 0, steps = 0; atom < atoms; atom += check_steps(atom, steps, step_bits, point)) {
        const bool apart = (range[0] | range[1] | range[2]) >> 24;
        for (int k = 0; apart && k < 3; k++)
            point[k] = lowest[k] + (int32_t)take(bits_of(range[k]));
        if (!apart)
            take_triple(bits_of((wide)range[0] * range[1] * range[2]), range, lowest, point);
        if (take(1))
            steps = (int)take(5) / 3;
    }
    assert_int_equal((next_bit + 7) / 8, start + length);
    assert_int_equal((start + length + 3) / 4 * 4, file_bytes);
}

static ts_status append(int atoms, ts_xtc_magic magic, size_t *file_bytes)
{
    ts_trajectory_file file = {.descriptor = open("a.xtc", O_RDWR | O_CREAT | O_TRUNC, 0666), .atoms = atoms};
    const ts_status status =
        ts_xtc_append(&file, &(ts_frame_head){.step = (1LL << 32) + 5, .position_nm = *positions}, magic, &error);
    *file_bytes = (size_t)pread(file.descriptor, bytes, sizeof bytes, 0);
    close(file.descriptor);
    return status;
}

static size_t check_frame(int atoms, ts_xtc_magic magic)
{
    size_t file_bytes;
    assert_read(append(atoms, magic, &file_bytes));
    next_bit = 0;
    assert_int_equal(take(32), magic);
    assert_int_equal(take(32), atoms);
    assert_int_equal(take(32), 5);
    next_bit = 15 * 32;
    if (atoms > 9)
        check_packed(atoms, magic, file_bytes);
    return file_bytes;
}

/* Chains of atoms that are up to `bond_nm` apart along each axis, about the origin. */
static void scatter(double width_nm, int chain, double bond_nm)
{
    for (int i = 0; i < MOST_ATOMS; i++)
        for (int k = 0; k < 3; k++)
            positions[i][k] =
                (float)(i % chain ? positions[i - 1][k] + bond_nm * (2 * drand48() - 1) : width_nm * (drand48() - 0.5));
}

static void positions_come_back_to_half_a_picometre(void **state)
{
    (void)state;
    const double widths_nm[] = {0, 0.004, 3, 3000, 16000, 40000, 2e6};
    const int chains[] = {1, 2, 3, 9, 10, MOST_ATOMS};
    for (size_t w = 0; w < COUNT_OF(widths_nm); w++)
        for (size_t c = 0; c < COUNT_OF(chains); c++) {
            scatter(widths_nm[w], chains[c], 0.1);
            check_frame(MOST_ATOMS, TS_XTC_1995);
            if (chains[c] > 1)
                check_frame(10 + (int)c, TS_XTC_1995);
        }
}

/* As ranks would, but the last share first. Some shares are empty, and some shorter than a word. */
static void check_shares(int atoms, int cut)
{
    enum { SHARES = 6 };
    const int starts[SHARES + 1] = {0, 0, cut, cut + 1, cut + 2, atoms, atoms};
    ts_trajectory_file file = {.descriptor = open("a.xtc", O_RDWR | O_CREAT | O_TRUNC, 0666), .atoms = atoms};
    ts_xtc_slice all, slices[SHARES];
    ts_xtc_frame frames[SHARES];
    assert_read(ts_xtc_slice_prepare(0, atoms, &all, &error));
    ts_xtc_frame frame = ts_xtc_round(&file, &(ts_frame_head){0}, *positions, &all);
    ts_xtc_slice_release(&all);
    for (int s = 0; s < SHARES; s++) {
        assert_read(ts_xtc_slice_prepare(starts[s], starts[s + 1] - starts[s], &slices[s], &error));
        frames[s] = ts_xtc_round(&file, &frame.head, positions[starts[s]], &slices[s]);
        frames[s].packing = frame.packing;
        ts_xtc_compress(&file, &frames[s], &slices[s]);
        frames[s].before = frame.whole;
        frame.whole = ts_xtc_join(frame.whole, frames[s].own);
    }
    assert_read(ts_xtc_write_head(&file, &frame, &error));
    for (int s = SHARES - 1; s >= 0; s--) {
        frames[s].whole = frame.whole;
        assert_read(ts_xtc_write_slice(&file, &frames[s], &slices[s], &error));
        ts_xtc_slice_release(&slices[s]);
    }
    const int64_t unfinished_bytes = ts_file_bytes(&file);
    assert_read(ts_xtc_write_end(&file, &frame, &error));
    assert_int_equal(unfinished_bytes + 4, file.xtc_bytes);
    const size_t file_bytes = (size_t)pread(file.descriptor, bytes, sizeof bytes, 0);
    close(file.descriptor);
    next_bit = 15 * 32;
    check_packed(atoms, TS_XTC_1995, file_bytes);
}

static void shares_join_at_any_bit_and_the_frame_is_short_until_its_end(void **state)
{
    (void)state;
    const double widths_nm[] = {0, 0.004, 3, 2e6};
    for (size_t w = 0; w < COUNT_OF(widths_nm); w++)
        for (int cut = 0; cut < 100; cut++) {
            scatter(widths_nm[w], 1 + cut % 3, 0.1);
            check_shares(cut + 10 + cut % 7, cut);
        }
}

static void bonded_atoms_take_fewer_bits(void **state)
{
    (void)state;
    scatter(20, 1, 0);
    const size_t apart = check_frame(MOST_ATOMS, TS_XTC_1995);
    scatter(20, 3, 0.05);
    assert_true(check_frame(MOST_ATOMS, TS_XTC_1995) < 0.75 * (double)apart);
}

static void the_later_magic_number_counts_bytes_in_two_words(void **state)
{
    (void)state;
    scatter(5, 3, 0.1);
    assert_int_equal(check_frame(100, TS_XTC_2023), check_frame(100, TS_XTC_1995) + 4);
}

static void nine_atoms_are_plain_floats(void **state)
{
    (void)state;
    positions[8][2] = 1.5F;
    assert_int_equal(check_frame(9, TS_XTC_1995), 4 * (14 + 27));
    assert_memory_equal(bytes + 4 * (14 + 26), "\x3f\xc0\0\0", 4);
}

static void an_atom_beyond_the_formats_reach_fails_the_frame(void **state)
{
    (void)state;
    size_t file_bytes;
    positions[11][1] = -3e6F;
    assert_int_equal(append(20, TS_XTC_1995, &file_bytes), TS_FAILED);
    assert_non_null(strstr(error.message, "atom 12"));
    assert_int_equal(file_bytes, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(positions_come_back_to_half_a_picometre),
        cmocka_unit_test(shares_join_at_any_bit_and_the_frame_is_short_until_its_end),
        cmocka_unit_test(bonded_atoms_take_fewer_bits),
        cmocka_unit_test(the_later_magic_number_counts_bytes_in_two_words),
        cmocka_unit_test(nine_atoms_are_plain_floats),
        cmocka_unit_test(an_atom_beyond_the_formats_reach_fails_the_frame),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
