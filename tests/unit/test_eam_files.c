#include "tests/unit/potential_fixture.h"

#define METAL "[system]\nunits = metal\n[forces]\n"

/* Straight lines, which every spline keeps. */
#define TIMES_1 "0 1 2 3 4\n5\n"
#define TIMES_2 "0 2 4 6 8\n10\n"
#define TIMES_3 "0 3 6 9 12\n15\n"
#define TIMES_4 "0 4 8 12 16\n20\n"
#define TIMES_5 "0 5 10 15 20\n25\n"

/* Five lines, and three. */
#define TWO_ELEMENTS "a comment\n\n# another\n2 Ni Cu\n6 1 6 1 4.5\n"
#define ONE_ELEMENT "a comment\n29 63.5 3.6 fcc\n6 1 6 1 4.5\n"
#define NICKEL "28 58.7 3.5 fcc\n"
#define COPPER "29 63.5 3.6 fcc\n"
#define ONLY_COPPER "\n\n\n1 Cu\n6 1 6 1 4.5\n" COPPER
#define ALLOY TWO_ELEMENTS NICKEL TIMES_1 TIMES_2 COPPER TIMES_3 TIMES_4 TIMES_1 TIMES_5 TIMES_3

static double embedding_ev(int type, double density)
{
    return curve_at(topology->tabulated.embedding[type], density).value / KJ_MOL_PER_EV;
}

static double density(int giver, int taker, double r_angstrom)
{
    return curve_at(topology->tabulated.density[giver * topology->n_lj_types + taker], r_angstrom / 10).value;
}

static double pair_ev(int a, int b, double r_angstrom)
{
    const double r_nm = r_angstrom / 10;
    return curve_at(topology->tabulated.pair[a * topology->n_lj_types + b], r_nm).value / r_nm / KJ_MOL_PER_EV;
}

static void elements_choose_each_types_functions_and_mass(void **state)
{
    (void)state;
    write_file("a.eam.alloy.gz", ALLOY);
    assert_read(read_potential(METAL "eam = a.eam.alloy.gz\nelements = cu Ni Ni", 3));
    assert_near(embedding_ev(0, 2.5), 7.5);
    assert_near(embedding_ev(2, 2.5), 2.5);
    assert_near(density(0, 1, 1.5), 6);
    assert_near(density(1, 0, 1.5), 3);
    assert_near(pair_ev(0, 0, 1.5), 3);
    assert_near(pair_ev(0, 2, 1.5), 5);
    assert_near(pair_ev(1, 2, 1.5), 1);
    assert_near(topology->tabulated.curves[topology->tabulated.pair[0]].cutoff_nm, 0.45);
    assert_true(topology->types->atoms[0].mass_amu == 63.5 && topology->types->atoms[2].mass_amu == 58.7);
    assert_int_equal(topology->tabulated.n_curves, 2 + 2 + 3);
}

static void an_fs_block_holds_the_densities_that_its_element_gives(void **state)
{
    (void)state;
    write_file("a.eam.fs",
               TWO_ELEMENTS NICKEL TIMES_1 TIMES_2 TIMES_3 COPPER TIMES_1 TIMES_4 TIMES_5 TIMES_1 TIMES_1 TIMES_1);
    assert_read(read_potential(METAL "eam = a.eam.fs\nelements = Ni Cu", 2));
    assert_near(density(0, 0, 1), 2);
    assert_near(density(0, 1, 1), 3);
    assert_near(density(1, 0, 1), 4);
    assert_near(density(1, 1, 1), 5);
}

static void the_content_tells_a_format_that_the_name_does_not(void **state)
{
    (void)state;
    write_file("b.eam",
               TWO_ELEMENTS NICKEL TIMES_1 TIMES_2 TIMES_3 COPPER TIMES_1 TIMES_4 TIMES_5 TIMES_1 TIMES_1 TIMES_1);
    assert_read(read_potential(METAL "eam = b.eam\nelements = Ni Cu", 2));
    assert_near(density(0, 1, 1), 3);
    write_file("b.set", ALLOY);
    assert_read(read_potential(METAL "eam = b.set\nelements = Ni Cu", 2));
    assert_near(density(0, 1, 1), 2);
    write_file("copper", ONE_ELEMENT TIMES_1 TIMES_2 TIMES_3);
    assert_read(read_potential(METAL "eam = copper", 1));
    assert_near(density(0, 0, 1), 3);
}

static void slopes_take_five_points_and_fewer_at_the_ends(void **state)
{
    (void)state;
    write_file("a.eam.alloy", ONLY_COPPER "0 1 16 81 256 625\n" TIMES_1 TIMES_1);
    assert_read(read_potential(METAL "eam = a.eam.alloy", 1));
    const double slopes[] = {1, 8, 32, 108, 272};
    for (int k = 0; k < 5; k++)
        assert_near(curve_at(*topology->tabulated.embedding, k).slope, slopes[k] * KJ_MOL_PER_EV);
}

static void single_elements_mix_on_the_coarser_grid(void **state)
{
    (void)state;
    write_file("fine one.eam", ONE_ELEMENT TIMES_1 "2 2 2 2 2 2\n" TIMES_2);
    write_file("coarse.eam", "\n79 197\n6 2 6 2 9\n" TIMES_1 "3 3 3 3 3 3\n" TIMES_1);
    assert_read(read_potential(METAL "eam = \"fine one.eam\"\tcoarse.eam", 2));
    const ts_curve *mixed = &topology->tabulated.curves[topology->tabulated.pair[1]];
    assert_near(mixed->spacing, 0.2);
    assert_near(mixed->cutoff_nm, 0.9);
    assert_near(pair_ev(0, 1, 2), 27.2 * 0.529 * 2 * 3 / 2);
    assert_near(density(0, 1, 4), 8);
    assert_near(density(0, 1, 6), 10);
    assert_near(embedding_ev(0, 6), 5);
    assert_near(embedding_ev(1, 7), 3.5);
    const ts_curve *embedding = &topology->tabulated.curves[topology->tabulated.embedding[1]];
    assert_true(embedding->n_pieces == 4 && embedding->level_for == 1);
}

static void spare_values_line_ends_and_fortran_numbers_change_nothing(void **state)
{
    (void)state;
    write_file("my copper.EAM", "\r\n 29\t63.5 3.6 FCC\r\n\r\n6 1.0D0 6 1. 0.45E+0001\r\n0 1 2 3 4\r\n5 99 99\r\n\r\n"
                                "1 1 1 1 1 1 99 # spare\r\n0 2 4 6 8 1d1");
    assert_read(read_potential(METAL "eam = my copper.EAM", 1));
    assert_near(embedding_ev(0, 3.5), 3.5);
    assert_near(pair_ev(0, 0, 0.5), 27.2 * 0.529 / 0.5);
    assert_near(density(0, 0, 3.5), 7);
}

static void a_file_is_in_electronvolts_unless_it_says_otherwise(void **state)
{
    (void)state;
    write_file("a.eam.alloy", ALLOY);
    assert_read(read_potential("[forces]\neam = a.eam.alloy\nelements = Ni", 1));
    assert_near(embedding_ev(0, 1), 1);
    assert_refused(read_potential("[system]\nunits = real\n[forces]\neam = a.eam.alloy\nelements = Ni", 1),
                   "a.eam.alloy:1: the file does not state its units");
    write_file("a.eam.alloy", "UNITS: real " ALLOY);
    assert_read(read_potential(METAL "eam = a.eam.alloy\nelements = Ni", 1));
    assert_near(embedding_ev(0, 1), 4.184 / KJ_MOL_PER_EV);
}

static void a_function_may_be_singular_at_zero(void **state)
{
    (void)state;
    write_file("a.eam.alloy", ONLY_COPPER "-nan 1 2 3 4 5\nINF 1e300 4 6 8 10\n+Infinity 3 6 9 12 15\n");
    assert_read(read_potential(METAL "eam = a.eam.alloy", 1));
    assert_near(embedding_ev(0, 1.5), 1.5);
    assert_near(density(0, 0, 2.5), 5);
    assert_near(pair_ev(0, 0, 1.5), 3);
}

static void a_spare_last_line_is_dropped_unless_others_shifted_the_arrays(void **state)
{
    (void)state;
    write_file("a.eam.alloy", ALLOY "0.0 0.0\n");
    assert_read(read_potential(METAL "eam = a.eam.alloy\nelements = Cu", 1));
    assert_near(pair_ev(0, 0, 1.5), 3);
    write_file("a.eam", ONE_ELEMENT "0 1 2\n3 4 5\n6\n0 1 2\n3 4 5\n6\n0 1 2\n3 4 5\n6\n");
    assert_refused(read_potential(METAL "eam = a.eam", 1), "a.eam:12: numbers follow the last array");
}

static ts_status read_for_types(const char *keys, const char *name_1, double mass_1, const char *name_2, double mass_2)
{
    ts_atom_template atoms[2] = {{.mass_amu = mass_1}, {.mass_amu = mass_2}};
    snprintf(atoms[0].name, sizeof atoms->name, "%s", name_1);
    snprintf(atoms[1].name, sizeof atoms->name, "%s", name_2);
    write_file("a.eam.alloy", ALLOY);
    write_file("cu.eam", ONE_ELEMENT TIMES_1 TIMES_1 TIMES_1);
    write_file("au.eam", "\n79 196.97\n6 1 6 1 4.5\n" TIMES_1 TIMES_1 TIMES_1);
    return read_potential_for(keys, 2, atoms);
}

#define NICKEL_AND_COPPER METAL "eam = a.eam.alloy\nelements = Ni Cu"

static void the_files_masses_replace_placeholders_and_isotopes(void **state)
{
    (void)state;
    assert_read(read_for_types(NICKEL_AND_COPPER, "A", 1, "B", 1));
    assert_true(topology->types->atoms[0].mass_amu == 58.7 && topology->types->atoms[1].mass_amu == 63.5);
    assert_read(read_for_types(NICKEL_AND_COPPER, "1", 63.928, "Cu65", 64.928));
    assert_true(topology->types->atoms[0].mass_amu == 58.7 && topology->types->atoms[1].mass_amu == 63.5);
    assert_read(read_for_types(METAL "eam = cu.eam au.eam", "Cu", 1, "2", 197));
    assert_true(topology->types->atoms[0].mass_amu == 63.5 && topology->types->atoms[1].mass_amu == 196.97);
}

static void labels_and_masses_of_other_elements_are_refused(void **state)
{
    (void)state;
    assert_refused(read_for_types(NICKEL_AND_COPPER, "cu_1", 1, "Ni", 1),
                   "type 1 Ni, but its label or its mass of 1 says Cu");
    assert_refused(read_for_types(NICKEL_AND_COPPER, "1", 58.693, "2", 58.693),
                   "run.ini:5: forces.elements makes atom type 2 Cu");
    assert_refused(read_for_types(NICKEL_AND_COPPER, "Al", 26.98, "Cu", 63.546), "says Al");
    assert_refused(read_for_types(METAL "eam = au.eam cu.eam", "1", 63.546, "2", 196.97),
                   "list the files in the order");
    assert_refused(read_for_types(METAL "eam = au.eam cu.eam", "Cu", 0, "Au", 0), "makes atom type 1 Au");
}

static void malformed_files_are_refused_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "a.eam.alloy: the file ends before the header"},
        {"UNITS: lj " ALLOY, "a.eam.alloy:1: the file is in lj units"},
        {"UNITS: si " ALLOY, "a.eam.alloy:1: the units 'si' are not built"},
        {ONE_ELEMENT TIMES_1, "a.eam.alloy:4: expected \"the number of elements"},
        {"\n\n\n3 Ni Cu\n", "a.eam.alloy:4: expected \"the number of elements"},
        {"\n\n\n1 Ni\n6 1 6 1\n", "a.eam.alloy:5: expected \"Nrho drho Nr dr cutoff\""},
        {"\n\n\n1 Ni\n6 1 2 1 4\n", "a.eam.alloy:5: Nr cannot be '2'"},
        {"\n\n\n1 Ni\n6 1 6 0 4\n", "a.eam.alloy:5: dr is 0"},
        {"\n\n\n1 Ni\n6 1e308 6 1 4\n", "a.eam.alloy:5: drho is 1e+308"},
        {TWO_ELEMENTS NICKEL "0 1 nan 3 4 5\n", "a.eam.alloy:7: 'nan' in the embedding function of Ni"},
        {TWO_ELEMENTS NICKEL TIMES_1 "0 1 2 3 4\n" COPPER, "a.eam.alloy:10: 'fcc' in the density of Ni"},
        {TWO_ELEMENTS NICKEL TIMES_1 TIMES_1 TIMES_1, "a.eam.alloy:11: expected \"atomic number, mass"},
        {TWO_ELEMENTS NICKEL TIMES_1 TIMES_1 COPPER TIMES_1 TIMES_1 TIMES_1 "0 1",
         "a.eam.alloy:18: the file ends before the pair function of Cu-Ni"},
        {ALLOY TIMES_1, "a.eam.alloy:22: numbers follow the last array"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        write_file("a.eam.alloy", cases[c][0]);
        assert_refused(read_potential(METAL "eam = a.eam.alloy\nelements = Ni", 1), cases[c][1]);
    }
}

static void files_and_elements_must_match_the_types(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {METAL "eam = a.eam", "run.ini:4: forces.eam names too few files"},
        {METAL "eam = a.eam a.eam a.eam", "too many files"},
        {METAL "eam = a.eam a.eam.alloy", "an alloy file among others"},
        {METAL "eam = a.eam absent.eam", "run.ini:4: cannot open absent.eam"},
        {METAL "eam = a.meam", "is absent or fits no EAM format"},
        {METAL "eam = a.eam a.eam\nelements = Cu Cu", "run.ini:5: forces.elements is for .eam.alloy"},
        {METAL "eam = a.eam.alloy", "names 0 elements; give one of the file's for each atom type (here 2): Ni Cu"},
        {METAL "eam = a.eam.alloy\nelements = Ni Cu Cu", "names 3 elements"},
        {METAL "eam = a.eam.alloy\nelements = Ni Al", "run.ini:5: forces.elements names Al"},
    };
    write_file("a.eam", ONE_ELEMENT TIMES_1 TIMES_1 TIMES_1);
    write_file("a.eam.alloy", ALLOY);
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        assert_refused(read_potential(cases[c][0], 2), cases[c][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(elements_choose_each_types_functions_and_mass),
        cmocka_unit_test(an_fs_block_holds_the_densities_that_its_element_gives),
        cmocka_unit_test(the_content_tells_a_format_that_the_name_does_not),
        cmocka_unit_test(slopes_take_five_points_and_fewer_at_the_ends),
        cmocka_unit_test(single_elements_mix_on_the_coarser_grid),
        cmocka_unit_test(spare_values_line_ends_and_fortran_numbers_change_nothing),
        cmocka_unit_test(a_file_is_in_electronvolts_unless_it_says_otherwise),
        cmocka_unit_test(a_function_may_be_singular_at_zero),
        cmocka_unit_test(a_spare_last_line_is_dropped_unless_others_shifted_the_arrays),
        cmocka_unit_test(the_files_masses_replace_placeholders_and_isotopes),
        cmocka_unit_test(labels_and_masses_of_other_elements_are_refused),
        cmocka_unit_test(malformed_files_are_refused_with_their_line),
        cmocka_unit_test(files_and_elements_must_match_the_types),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
