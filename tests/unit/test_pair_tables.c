#include "tests/unit/potential_fixture.h"

#define TABLE "[forces]\ntable = a.table\ntable_pairs = "

/* Five lines each: U = 2 - r, and twice that. */
#define ROWS "1 1 1 1\n2 1.5 0.5 1\n3 2 0 1\n"
#define SOFT "SOFT\nN 3\n" ROWS
#define HARD "HARD\nN 3\n1 1 2 2\n2 1.5 1 2\n3 2 0 2\n"

static double energy(int32_t pair, double r_nm)
{
    return curve_at(topology->tabulated.pair[pair], r_nm).value / r_nm;
}

static double force(int32_t pair, double r_nm)
{
    return (energy(pair, r_nm) - curve_at(topology->tabulated.pair[pair], r_nm).slope) / r_nm;
}

static double morse_energy(double r)
{
    return exp(-6 * (r - 1)) - 2 * exp(-3 * (r - 1));
}

static double morse_force(double r)
{
    return 6 * (exp(-6 * (r - 1)) - exp(-3 * (r - 1)));
}

/* A potential as a function of r, whose slope is minus its force. */
typedef ts_knot potential(double r);

static ts_knot morse(double r)
{
    return (ts_knot){morse_energy(r), -morse_force(r)};
}

/* From 0.5 to 3, evenly in r to the `power`, with zeros from `end` on. Gives the r of the first row of zeros. */
static double write_law(potential *of, double end, int rows, const char *range, double power)
{
    double first_zero = INFINITY;
    FILE *file = fopen("a.table", "w");
    assert_non_null(file);
    fprintf(file, "MORSE\nN %d %s\n\n", rows, range);
    for (int k = 0; k < rows; k++) {
        const double r = pow(pow(0.5, power) + (pow(3, power) - pow(0.5, power)) * k / (rows - 1), 1 / power);
        const bool is_zero = r > end - 1e-9;
        first_zero = is_zero ? fmin(first_zero, r) : first_zero;
        fprintf(file, "%d %.17g %.17g %.17g\n", k + 1, r, is_zero ? 0 : of(r).value, is_zero ? 0 : -of(r).slope);
    }
    assert_int_equal(fclose(file), 0);
    return first_zero;
}

static void write_morse(int rows, const char *range, double power)
{
    write_law(morse, INFINITY, rows, range, power);
}

static const struct {
    const char *range;
    double power;
} spacings[] = {{"R 0.5 3", 1}, {"RSQ 0.5 3 FPRIME 0 0", 2}, {"", -1}};

static void every_spacing_gives_the_function_between_its_rows(void **state)
{
    (void)state;
    for (size_t s = 0; s < COUNT_OF(spacings); s++) {
        write_morse(1500, spacings[s].range, spacings[s].power);
        assert_read(read_potential(TABLE "1 1 MORSE", 1));
        assert_near(topology->tabulated.curves->cutoff_nm, 3);
        for (int k = 0; k < 180; k++) {
            const double r = 0.501 + 0.0137 * k;
            assert_true(fabs(energy(0, r) - morse_energy(r)) < 1e-7 * (1 + fabs(morse_energy(r))));
            assert_true(fabs(force(0, r) - morse_force(r)) < 5e-6 * (1 + fabs(morse_force(r))));
        }
    }
}

static ts_knot shifted_morse(double r)
{
    return (ts_knot){morse_energy(r) - morse_energy(3), -morse_force(r)};
}

static void the_first_row_of_zeros_ends_a_law_that_jumps(void **state)
{
    (void)state;
    static const struct {
        potential *of;
        double end;
    } tables[] = {{morse, 3}, {morse, 2.2}, {shifted_morse, 3}};
    for (size_t s = 0; s < COUNT_OF(spacings); s++)
        for (size_t t = 0; t < COUNT_OF(tables); t++) {
            const double end = write_law(tables[t].of, tables[t].end, 1500, spacings[s].range, spacings[s].power);
            assert_read(read_potential(TABLE "1 1 MORSE", 1));
            assert_near(topology->tabulated.curves->cutoff_nm, end);
            const double r = end - 5e-4;
            assert_true(fabs(energy(0, r) - tables[t].of(r).value) < 1e-7);
            assert_true(fabs(force(0, r) - morse_force(r)) < 5e-6);
        }
}

static ts_knot quartic(double r)
{
    return (ts_knot){pow(2 - r, 4), -4 * pow(2 - r, 3)};
}

static void a_table_that_goes_smoothly_to_zero_keeps_its_zeros(void **state)
{
    (void)state;
    write_law(quartic, 2, 11, "R 0.5 3", 1);
    assert_read(read_potential(TABLE "1 1 MORSE", 1));
    assert_near(topology->tabulated.curves->cutoff_nm, 3);
    assert_true(fabs(energy(0, 2)) + fabs(force(0, 2)) + fabs(energy(0, 2.5)) < 1e-12);
}

static ts_knot morse_with_a_step(double r)
{
    return (ts_knot){morse_energy(r) + (r < 2 ? 0.1 : 0), -morse_force(r)};
}

static void a_step_in_the_energy_is_refused_inside_the_cutoff(void **state)
{
    (void)state;
    write_law(morse_with_a_step, INFINITY, 1000, "R 0.5 3", 1);
    assert_refused(read_potential(TABLE "1 1 MORSE", 1), "has a step after its row 600");
    assert_read(read_potential(TABLE "1 1 MORSE\ncutoff = 1.9 nm", 1));
}

static void the_cutoff_shortens_a_table_but_does_not_lengthen_it(void **state)
{
    (void)state;
    write_file("a.table", SOFT);
    assert_read(read_potential(TABLE "1 1 SOFT\ncutoff = 1.7 nm", 1));
    assert_near(topology->tabulated.curves->cutoff_nm, 1.7);
    assert_read(read_potential(TABLE "1 1 SOFT\ncutoff = 2.5 nm", 1));
    assert_near(topology->tabulated.curves->cutoff_nm, 2);
    assert_refused(read_potential(TABLE "1 1 SOFT\ncutoff = 0.9 nm", 1), "before its first row");
}

static void the_header_gives_r_to_rows_with_a_placeholder_or_an_infinity(void **state)
{
    (void)state;
    write_file("a.table", "SOFT\nN 5 R 0 2\n1 0 inf -nan\n2 0 1.5 1\n3 0 1 1\n4 0 0.5 1\n5 0 0 1\n");
    assert_read(read_potential(TABLE "1 1 SOFT", 1));
    assert_near(topology->tabulated.curves->first, 0.5);
    assert_near(energy(0, 1.25), 0.75);
}

static void a_needlessly_fine_table_is_thinned(void **state)
{
    (void)state;
    write_morse(50000, "R 0.5 3", 1);
    assert_read(read_potential(TABLE "1 1 MORSE", 1));
    assert_in_range(topology->tabulated.n_pieces, 200, 2000);
}

static void pairs_share_curves_and_stars_fill_the_rest(void **state)
{
    (void)state;
    write_file("a.table", SOFT HARD "COPY\nN 3\n" ROWS);
    assert_read(read_potential(TABLE "* * SOFT, 2 1 HARD,3 * none, 3 3 COPY", 3));
    assert_memory_equal(topology->tabulated.pair, ((int32_t[]){0, 1, -1, 1, 0, -1, -1, -1, 0}), 9 * sizeof(int32_t));
    assert_int_equal(topology->tabulated.n_curves, 2);
    assert_near(energy(1, 1.25), 1.5);
}

static void pairs_may_be_left_out_beside_lennard_jones(void **state)
{
    (void)state;
    write_file("a.table", SOFT);
    assert_read(read_potential(TABLE "2 2 SOFT\nlj = shift", 2));
    assert_memory_equal(topology->tabulated.pair, ((int32_t[]){-1, -1, -1, 0}), 4 * sizeof(int32_t));
}

static void a_table_is_in_the_runs_units_unless_it_says_otherwise(void **state)
{
    (void)state;
    write_file("a.table", SOFT);
    assert_read(read_potential("[system]\nunits = real\n" TABLE "1 1 SOFT", 1));
    assert_near(energy(0, 0.125), 0.75 * 4.184);
    write_file("a.table",
               "# UNITS: metal\r\n\r\n\tSOFT # why\r\nn 3  r 1 2\r\n\r\n1 1 1 1\r\n# half\r\n2 1.5 5D-1 1\r\n3 2 0 1");
    assert_read(read_potential("[system]\nunits = real\n" TABLE "1 1 SOFT", 1));
    assert_near(energy(0, 0.125), 0.75 * KJ_MOL_PER_EV);
}

static void malformed_tables_are_refused_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"# nothing\n", "the file holds no table"},
        {"SOFT\n" ROWS, "a.table:2: cannot read the header of the table SOFT"},
        {"SOFT\nN 3 R 1\n" ROWS, "a.table:2: cannot read the header"},
        {"SOFT\nN 1\n" ROWS, "a.table:2: the number of rows cannot be '1'"},
        {"SOFT\nN 3 R 2 1\n" ROWS, "a.table:2: r cannot run from 2 to 1"},
        {"SOFT\nN 4 BITMAP 1 2\n", "a.table:2: BITMAP tables are not built"},
        {"SOFT\nN 4\n" ROWS HARD, "a.table:6: the table SOFT ends after 3 of its 4 rows"},
        {"SOFT\nN 2\n" ROWS, "a.table:5: this row belongs to no table"},
        {"SOFT\nN 2\n1 1 1\n", "a.table:3: this line has too few fields"},
        {"SOFT\nN 2\n1 0 inf 1\n", "a.table:3: 'inf' in the table is not a finite number"},
        {"SOFT\nN 2\n1 2 0 1\n2 1 1 1\n", "a.table:4: r = 1 is out of order"},
        {"SOFT\nN 2\n1 0 0 1\n2 1e-320 1 1\n", "is out of order"},
        {"SOFT\nN 2 RSQ 1 1e308\n1 0 0 1\n", "is too far"},
        {"SOFT\nN 2\n1 1 1 -1\n2 2 0 -1\n", "a.table:1: the forces of the table SOFT are not the slopes"},
        {"SOFT\nN 3 R 1 3\n" ROWS, "a.table:4: this row's r contradicts the range"},
        {SOFT SOFT, "a.table:6: the table SOFT is also on line 1"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        write_file("a.table", cases[c][0]);
        assert_refused(read_potential(TABLE "1 1 SOFT", 1), cases[c][1]);
    }
}

static void table_pairs_must_cover_the_types(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {TABLE "1 1 SOFT, 2 2 SOFT", "run.ini:3: forces.table_pairs leaves out the types 1 2"},
        {TABLE "1 2 SOFT, 2 1 HARD", "gives the types 2 1 two tables"},
        {TABLE "1 3 SOFT", "cannot be '3'"},
        {TABLE "1 1 SOFT, 1 HARD", "cannot be read"},
        {TABLE "* * MEDIUM", "a.table has no table MEDIUM; use none, or one of SOFT HARD"},
    };
    write_file("a.table", SOFT HARD);
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        assert_refused(read_potential(cases[c][0], 2), cases[c][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spacing_gives_the_function_between_its_rows),
        cmocka_unit_test(the_first_row_of_zeros_ends_a_law_that_jumps),
        cmocka_unit_test(a_table_that_goes_smoothly_to_zero_keeps_its_zeros),
        cmocka_unit_test(a_step_in_the_energy_is_refused_inside_the_cutoff),
        cmocka_unit_test(the_cutoff_shortens_a_table_but_does_not_lengthen_it),
        cmocka_unit_test(the_header_gives_r_to_rows_with_a_placeholder_or_an_infinity),
        cmocka_unit_test(a_needlessly_fine_table_is_thinned),
        cmocka_unit_test(pairs_share_curves_and_stars_fill_the_rest),
        cmocka_unit_test(pairs_may_be_left_out_beside_lennard_jones),
        cmocka_unit_test(a_table_is_in_the_runs_units_unless_it_says_otherwise),
        cmocka_unit_test(malformed_tables_are_refused_with_their_line),
        cmocka_unit_test(table_pairs_must_cover_the_types),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
