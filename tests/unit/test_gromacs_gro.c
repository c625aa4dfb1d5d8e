#include "tests/unit/input_fixture.h"

#define RIGID_WATER FORCE_FIELD WATER_ATOMS "[settles]\n1 1 0.1 0.16\n"
#define OW "    1W       OW    1"
#define HW1 "    1W      HW1    2"
#define HW2 "    1W      HW2    3"
#define HEAD "Water\n3\n" OW "   1.000   1.000   1.000\n" HW1 "   1.100   1.000   1.000\n"
#define ATOMS HEAD HW2 "   1.000   1.100   1.000\n"

static ts_slice *slice;
static bool has_velocities;

static ts_status read_gro(const char *text)
{
    error = (ts_error){0};
    if (text)
        write_file(settings.coordinates, text);
    ts_slice_destroy(&slice);
    return ts_read_coordinates(&comm, &settings, topology, TS_ALL_COPIES, &slice, &has_velocities, &error);
}

static void touching_fields_are_cut_by_column(void **state)
{
    (void)state;
    assert_read(read_topology(RIGID_WATER ONE_MOLECULE, "system.coordinates=a.gro.gz"));
    assert_read(read_gro("\r\n 3 \r\n99999W       OW99999-100.0001000.000-999.500-10.1234-20.0000  0.5000  \r\n"
                         "    0W      HW1    0-100.1001000.000-999.500  0.0000  0.0000  0.0000\r\n"
                         "    0W      HW2    1-100.0001000.100-999.500  0.0000  0.0000  3.0000\r\n3\t4 5"));
    assert_true(has_velocities);
    assert_vector(slice->position_nm, 0, -100, 1000, -999.5);
    assert_vector(slice->velocity_nm_ps, 0, -10.1234, -20, 0.5);
    assert_vector(slice->velocity_nm_ps, 2, 0, 0, 3);
    assert_near(ts_box_volume(&slice->box), 60);
}

static void precision_follows_the_first_atom(void **state)
{
    (void)state;
    assert_read(read_topology(RIGID_WATER ONE_MOLECULE, NULL));
    assert_read(read_gro("Water\n3\n" OW "   1.00001   1.00002   1.00003\n" HW1 "   1.10000   1.00000   1.00000\n" HW2
                         "   1.00000   1.10000   1.00004\n3 3 3\n"));
    assert_false(has_velocities);
    assert_vector(slice->position_nm, 2, 1, 1.1, 1.00004);
}

static void atoms_without_velocities_are_at_rest_among_those_with(void **state)
{
    (void)state;
    assert_read(read_topology(RIGID_WATER ONE_MOLECULE, NULL));
    assert_read(read_gro(HEAD HW2 "   1.000   1.100   1.000  1.0000  2.0000  3.0000\n3 3 3\n"));
    assert_true(has_velocities && !slice->velocities_lag);
    assert_vector(slice->velocity_nm_ps, 0, 0, 0, 0);
    assert_vector(slice->velocity_nm_ps, 2, 1, 2, 3);
}

#define AT_REST "  0.0000 -0.0000  0.0000\n"

static void zeros_are_no_velocities_unless_the_run_asks_for_the_files(void **state)
{
    (void)state;
    assert_read(read_topology(RIGID_WATER ONE_MOLECULE, NULL));
    assert_read(read_gro("Water\n3\n" OW "   1.000   1.000   1.000" AT_REST HW1 "   1.100   1.000   1.000" AT_REST HW2
                         "   1.000   1.100   1.000" AT_REST "3 3 3\n"));
    assert_false(has_velocities);
    assert_read(read_topology(RIGID_WATER ONE_MOLECULE, "dynamics.velocities=file"));
    assert_read(read_gro(NULL));
    assert_true(has_velocities);
}

static void molecules_are_made_whole_before_they_are_copied(void **state)
{
    (void)state;
    assert_read(read_topology(RIGID_WATER ONE_MOLECULE, "system.replicate=2 1 2"));
    assert_read(read_gro("Split\n3\n" OW "   0.050   1.000   0.050\n" HW1 "   2.950   1.000   0.050\n" HW2
                         "   1.050   0.000   4.950\n3 4 5 0 0 0.5 0 1 -1\n"));
    assert_int_equal(slice->count, 12);
    assert_vector(slice->position_nm, 1, -0.05, 1, 0.05);
    assert_vector(slice->position_nm, 2, 0.05, 1, -0.05);
    assert_vector(slice->position_nm, 4, 0.95, 0, 5.05);
    assert_vector(slice->position_nm, 7, 2.95, 1, 0.05);
    assert_vector(slice->position_nm, 11, 4.05, 0, 4.95);
    const ts_box replicated = {{{6, 0, 0}, {0.5, 4, 0}, {2, -2, 10}}};
    assert_memory_equal(&slice->box, &replicated, sizeof replicated);
}

#define CHAIN                                                                                                \
    "Chain\n4\n    1R       H1    1   0.000   0.000   0.000\n    1R       C1    2   0.300   0.000   0.000\n" \
    "    1R       C2    3   0.600   0.000   0.000\n    1R       O1    4   0.900   0.000   0.000\n0.9 0.9 0.9\n"

static void a_chain_may_span_the_box_and_join_its_image_unless_replicated(void **state)
{
    (void)state;
    assert_read(read_topology(FORCE_FIELD FOUR_ATOMS "[bonds]\n3 4 1 1 1\n1 2 1 1 1\n2 3 1 1 1\n" ONE_MOLECULE, NULL));
    assert_read(read_gro(CHAIN));
    assert_vector(slice->position_nm, 3, 0.9, 0, 0);
    const char *ring = FORCE_FIELD FOUR_ATOMS "[bonds]\n1 2 1 1 1\n2 3 1 1 1\n3 1 1 1 1\n" ONE_MOLECULE;
    assert_read(read_topology(ring, "system.replicate=1 2 2"));
    assert_read(read_gro(CHAIN));
    assert_read(read_topology(ring, "system.replicate=2 1 1"));
    assert_refused(read_gro(CHAIN), "its own image");
}

static void every_piece_of_a_large_file_reaches_every_copy(void **state)
{
    (void)state;
    enum { N = 5000 };
    assert_read(read_topology(FORCE_FIELD "[moleculetype]\nM 0\n[atoms]\n1 C 1 R C 1\n[molecules]\nM 5000\n",
                              "system.replicate=1 2 1"));
    FILE *file = fopen("a.gro", "w");
    assert_non_null(file);
    fprintf(file, "A row\n%d\n", N);
    for (int i = 0; i < N; i++)
        fprintf(file, "    1R        C    1%8.3f   0.000   0.000\n", i / 1000.0);
    fputs("6 6 6\n", file);
    fclose(file);
    assert_read(read_gro(NULL));
    for (int i = 0; i < 2 * N; i++)
        assert_vector(slice->position_nm, i, i % N / 1000.0, i < N ? 0 : 6, 0);
}

static void damaged_files_are_refused_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"Water\n4\n", "a.gro:2: the file has 4 atoms, but the topology has 3"},
        {"Water\nmore title\n3\n", "not a number of atoms"},
        {HEAD, "a.gro:4: the file ends before the next atom"},
        {HEAD "3 3 3\n", "a.gro:5: cannot read atom 3 of 3"},
        {HEAD HW2 "    1.000   1.100   1.000\n3 3 3\n", "a.gro:5: cannot read atom 3"},
        {HEAD HW2 "  1.000   1.100    1.000\n3 3 3\n", "a.gro:5: cannot read atom 3"},
        {HEAD HW2 "     nan   1.100   1.000\n3 3 3\n", "a.gro:5: cannot read atom 3"},
        {HEAD HW2 "********   1.100   1.000\n3 3 3\n", "a.gro:5: cannot read atom 3"},
        {HEAD "    1W       OW    3   1.000   1.100   1.000\n3 3 3\n",
         "a.gro:5: this atom is OW, but HW2 in the topology"},
        {ATOMS, "ends before the box"},
        {ATOMS HW2 "   1.000   1.100   1.000\n3 3 3\n", "a.gro:6: the line after the 3 atoms is not a box"},
        {ATOMS "1000.000001000.000001000.00000\n", "is not a box"},
        {ATOMS "   3.25000   3.25000   3.2", "cut short"},
        {ATOMS "0 0 0\n", "no volume"},
        {ATOMS "3 3 3 1 0 0 0 0 0\n", "rotate the system"},
    };
    assert_read(read_topology(RIGID_WATER ONE_MOLECULE, NULL));
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        assert_refused(read_gro(cases[c][0]), cases[c][1]);
    assert_read(read_topology(RIGID_WATER ONE_MOLECULE, "system.coordinates=a.xyz"));
    assert_refused(read_gro("1\n\nO 0.0 0.0 0.0\n"), "a.xyz is in no format that system.coordinates takes");
}

static void gzip_without_its_last_bytes_is_refused(void **state)
{
    (void)state;
    struct stat status;
    assert_read(read_topology(RIGID_WATER ONE_MOLECULE, "system.coordinates=a.gro.gz"));
    assert_read(read_gro(ATOMS "3 3 3\n"));
    assert_int_equal(stat("a.gro.gz", &status), 0);
    assert_int_equal(truncate("a.gro.gz", status.st_size - 2), 0);
    assert_refused(read_gro(NULL), "a.gro.gz: the gzip data is truncated");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(touching_fields_are_cut_by_column),
        cmocka_unit_test(precision_follows_the_first_atom),
        cmocka_unit_test(atoms_without_velocities_are_at_rest_among_those_with),
        cmocka_unit_test(zeros_are_no_velocities_unless_the_run_asks_for_the_files),
        cmocka_unit_test(molecules_are_made_whole_before_they_are_copied),
        cmocka_unit_test(a_chain_may_span_the_box_and_join_its_image_unless_replicated),
        cmocka_unit_test(every_piece_of_a_large_file_reaches_every_copy),
        cmocka_unit_test(damaged_files_are_refused_with_their_line),
        cmocka_unit_test(gzip_without_its_last_bytes_is_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
