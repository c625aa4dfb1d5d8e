#include "tests/unit/input_fixture.h"

#include <sys/stat.h>

#define IONS(count) \
    FORCE_FIELD "[ moleculetype ]\nM 1\n[ atoms ]\n1 C 1 R C 1\n[ system ]\nIons\n[ molecules ]\nM " #count "\n"
#define SIX "   1.0000000   2.0000000   3.0000000-100.50000001000.2500000-999.0000000\n"
#define THREE "   7.0000000   8.0000000   9.0000000\n"
#define HEAD "\n    3  0.1000000E+02\n" SIX THREE
#define EDGES "  30.0000000  30.0000000  30.0000000"
#define OCTAHEDRON EDGES " 109.4712206 109.4712206 109.4712206\n"

static ts_slice *slice;
static bool has_velocities;

static ts_status read_restart(const char *text)
{
    error = (ts_error){0};
    if (text)
        write_file(settings.coordinates, text);
    ts_slice_destroy(&slice);
    return ts_read_coordinates(&comm, &settings, topology, TS_ALL_COPIES, &slice, &has_velocities, &error);
}

static void the_count_of_numbers_tells_velocities_and_box(void **state)
{
    (void)state;
    assert_read(read_topology(IONS(3), "system.coordinates=a.rst7.gz"));
    assert_read(read_restart(HEAD SIX THREE OCTAHEDRON "\n"));
    assert_true(has_velocities && slice->velocities_lag);
    assert_vector(slice->position_nm, 1, -10.05, 100.025, -99.9);
    assert_vector(slice->velocity_nm_ps, 2, 7 * 2.0455, 8 * 2.0455, 9 * 2.0455);
    assert_true(fabs(ts_box_volume(&slice->box) - 27 * 4 / sqrt(27)) < 1e-6);
    assert_read(read_topology(IONS(3), "system.coordinates=a.crd"));
    assert_read(read_restart("Typed\r\n3\r\n1 2\t3 4 5 6\r\n7 8 0.9D1  \r\n30 40 50\r\n"));
    assert_false(has_velocities);
    assert_vector(slice->position_nm, 2, 0.7, 0.8, 0.9);
    assert_near(ts_box_volume(&slice->box), 60);
}

static void one_line_after_two_atoms_is_a_box_only_if_it_has_angles(void **state)
{
    (void)state;
    assert_read(read_topology(IONS(2), "system.coordinates=inpcrd"));
    assert_read(read_restart("Two\n2\n" SIX OCTAHEDRON));
    assert_false(has_velocities);
    assert_refused(read_restart("Two\n2\n" SIX SIX), "no box");
}

static void a_damaged_text_is_refused(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"", "not a number of atoms"},
        {"A trajectory\n   1.000   2.000\n", "not a number of atoms"},
        {"More\n4\n", "has 4 atoms"},
        {"Short\n3\n" SIX, "has 6 numbers"},
        {HEAD SIX, "are no box"},
        {HEAD EDGES, "has 12 numbers"},
        {HEAD EDGES " 109.4712206 109.4712206 10", "cut short"},
        {HEAD SIX THREE SIX THREE OCTAHEDRON, "at least"},
        {"Far\n3\n" SIX "************   8.0000000   9.0000000\n", "a.rst7:4: a number overflowed"},
        {"Failed\n3\n" SIX "         NaN   8.0000000   9.0000000\n", "a.rst7:4: 'NaN'"},
    };
    assert_read(read_topology(IONS(3), "system.coordinates=a.rst7"));
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        assert_refused(read_restart(cases[c][0]), cases[c][1]);
}

#ifdef TS_WITH_NETCDF
#include <pnetcdf.h>

static void write_netcdf(MPI_Offset n_atoms, bool as_trajectory, double last_velocity)
{
    const double vectors[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, velocities[9] = {[0] = 1, [8] = last_velocity};
    const double factor = 20.455, *values[] = {vectors, velocities, (double[]){30, 40, 50}, (double[]){90, 90, 30}};
    const char *const names[] = {"coordinates", "velocities", "cell_lengths", "cell_angles"};
    int file, dimensions[3], ids[4];
    assert_int_equal(ncmpi_create(MPI_COMM_SELF, "a.rst7", NC_64BIT_OFFSET, MPI_INFO_NULL, &file), NC_NOERR);
    ncmpi_def_dim(file, "frame", 1, &dimensions[0]);
    ncmpi_def_dim(file, "atom", n_atoms, &dimensions[1]);
    ncmpi_def_dim(file, "spatial", 3, &dimensions[2]);
    for (int v = 0; v < 4; v++) {
        const int rank = (v < 2 ? 2 : 1) + as_trajectory;
        ncmpi_def_var(file, names[v], v == 0 ? NC_FLOAT : NC_DOUBLE, rank, dimensions + 3 - rank, &ids[v]);
    }
    ncmpi_put_att_double(file, ids[1], "scale_factor", NC_DOUBLE, 1, &factor);
    ncmpi_enddef(file);
    for (int v = 0; v < (as_trajectory ? 2 : 4); v++)
        ncmpi_put_var_double_all(file, ids[v], values[v]);
    assert_int_equal(ncmpi_close(file), NC_NOERR);
}

static void netcdf_is_told_by_its_content(void **state)
{
    (void)state;
    assert_read(read_topology(IONS(3), "system.coordinates=a.rst7"));
    write_netcdf(3, false, 0);
    assert_read(read_restart(NULL));
    assert_true(has_velocities);
    assert_vector(slice->position_nm, 2, 0.7, 0.8, 0.9);
    assert_vector(slice->velocity_nm_ps, 0, 2.0455, 0, 0);
    assert_near(ts_box_volume(&slice->box), 30);

    struct stat about;
    assert_true(stat("a.rst7", &about) == 0 && truncate("a.rst7", about.st_size - 1) == 0);
    assert_refused(read_restart(NULL), "ends within its cell_angles");
    write_netcdf(3, false, NAN);
    assert_refused(read_restart(NULL), "velocities holds nan");
    write_netcdf(2, false, 0);
    assert_refused(read_restart(NULL), "has 2 atoms");
    write_netcdf(3, true, 0);
    assert_refused(read_restart(NULL), "is a trajectory");
}

static void no_count_in_a_netcdf_header_is_trusted(void **state)
{
    (void)state;
    assert_read(read_topology(IONS(3), "system.coordinates=a.rst7"));
    /* Of the count of dimensions, the length of a name, and the count of variables. */
    static const long counts_at[] = {12, 16, 72};
    for (size_t c = 0; c < COUNT_OF(counts_at); c++) {
        write_netcdf(3, false, 0);
        FILE *file = fopen("a.rst7", "r+");
        assert_true(file && fseek(file, counts_at[c], SEEK_SET) == 0 && fputc(0x7F, file) == 0x7F && fclose(file) == 0);
        assert_refused(read_restart(NULL), "header is damaged");
    }
}
#else
static void netcdf_is_told_by_its_content(void **state)
{
    (void)state;
    assert_read(read_topology(IONS(3), "system.coordinates=a.rst7"));
    static const char empty_header[32] = "CDF\2"; /* no dimensions, attributes or variables */
    FILE *file = fopen("a.rst7", "w");
    assert_true(file && fwrite(empty_header, sizeof empty_header, 1, file) == 1 && fclose(file) == 0);
    assert_refused(read_restart(NULL), "built with TESSERA_NETCDF=OFF");
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_count_of_numbers_tells_velocities_and_box),
        cmocka_unit_test(one_line_after_two_atoms_is_a_box_only_if_it_has_angles),
        cmocka_unit_test(a_damaged_text_is_refused),
        cmocka_unit_test(netcdf_is_told_by_its_content),
#ifdef TS_WITH_NETCDF
        cmocka_unit_test(no_count_in_a_netcdf_header_is_trusted),
#endif
    };
    const int failures = cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
    ts_slice_destroy(&slice);
    return failures;
}
