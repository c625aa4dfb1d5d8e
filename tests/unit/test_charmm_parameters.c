#include "tests/unit/charmm_fixture.h"

#include <sys/stat.h>

static void assert_well(double c6, double c12, double depth_kcal_mol, double rmin_nm)
{
    assert_near(c6 * c6 / (4 * c12), depth_kcal_mol * KCAL);
    assert_near(2 * c12 / c6, pow(rmin_nm, 6));
}

static void assert_pair(int a, int b, double depth_kcal_mol, double rmin_nm)
{
    const ts_atom_template *atoms = topology->types[0].atoms;
    const ts_lj_pair lj = topology->lj[atoms[a - 1].lj_type * topology->n_lj_types + atoms[b - 1].lj_type];
    assert_well(lj.c6, lj.c12, depth_kcal_mol, rmin_nm);
}

static void assert_pair_14(int a, int b, double coulomb_scale, double depth_kcal_mol, double rmin_nm)
{
    const double *p = term_of(TS_PAIR_14, a, b, coulomb_scale);
    assert_well(p[0], p[1], depth_kcal_mol, rmin_nm);
}

static void terms_get_the_engines_units(void **state)
{
    (void)state;
    assert_read(read_psf(CHAIN, "", NULL));
    assert_near(term_of(TS_BOND, 1, 2, 0)[0], 0.15);
    assert_near(term_of(TS_BOND, 1, 2, 0)[1], 2 * 100 * KCAL * 100);
    assert_near(term_of(TS_ANGLE, 1, 2, 0)[0], 2 * TS_PI / 3);
    assert_near(term_of(TS_ANGLE, 1, 2, 0)[1], 2 * 50 * KCAL);
    assert_near(term_of(TS_UREY_BRADLEY, 1, 3, 0)[0], 0.25);
    assert_near(term_of(TS_UREY_BRADLEY, 1, 3, 0)[1], 2 * 10 * KCAL * 100);
    assert_near(term_of(TS_HARMONIC_DIHEDRAL, 1, 2, 0)[0], TS_PI / 6);
    assert_near(term_of(TS_HARMONIC_DIHEDRAL, 1, 2, 0)[1], 2 * 20 * KCAL);
    assert_pair(1, 2, 0.2, 0.3);
    assert_pair_14(1, 4, 1, sqrt(0.004), 0.25);
    assert_pair_14(2, 5, 1, 0.6, 0.4);
}

static void dihedrals_add_up_within_a_reading_and_are_replaced_by_a_later_one(void **state)
{
    (void)state;
    assert_read(read_psf(CHAIN, "", NULL));
    assert_int_equal(count_of(TS_PERIODIC_DIHEDRAL), 3);
    assert_near(term_of(TS_PERIODIC_DIHEDRAL, 1, 2, 2)[0], TS_PI);
    assert_near(term_of(TS_PERIODIC_DIHEDRAL, 2, 3, 3)[1], 0.5 * KCAL);
    assert_read(read_psf(CHAIN, "PHI\nA B B B 7 4 0\nA B B B 9 4 0\nA B B B 6 0 0\n", NULL));
    assert_int_equal(count_of(TS_PERIODIC_DIHEDRAL), 3);
    assert_near(term_of(TS_PERIODIC_DIHEDRAL, 1, 2, 4)[1], 9 * KCAL);
    assert_near(term_of(TS_PERIODIC_DIHEDRAL, 1, 2, 0)[1], 6 * KCAL / 2);
}

static void wildcards_rank_as_in_charmm(void **state)
{
    (void)state;
    assert_read(read_psf(CHAIN, "DIHE\nC B B X 3 3 0\nIMPR\nX B B C 5 0 0\n", NULL));
    assert_near(term_of(TS_PERIODIC_DIHEDRAL, 2, 3, 3)[1], 3 * KCAL);
    assert_near(term_of(TS_HARMONIC_DIHEDRAL, 1, 2, 0)[1], 2 * 20 * KCAL);
    assert_read(read_psf(CHAIN, "IMPHI\nC B B A 5 6 180\n", NULL));
    assert_int_equal(count_of(TS_HARMONIC_DIHEDRAL), 0);
    assert_near(term_of(TS_PERIODIC_DIHEDRAL, 1, 2, 6)[1], 5 * KCAL);
    assert_read(read_psf(CHAIN_ATOMS("A", "B", "CH12") CHAIN_BONDS NO_ANGLES,
                         "BOND\nB X 1 1\nNONB\nCH# 0 -0.1 1\nC% 0 -9 9\nCH+ 0 -9 9\nA* 0 -9 9\n", NULL));
    assert_pair(1, 5, 0.1, 0.3);
}

static void nbfix_overrides_pairs_and_their_1_4_values(void **state)
{
    (void)state;
    assert_read(read_psf(CHAIN, "NBFIX\nX C -0.3 3.3\nB A -0.5 3.1 -0.25 2.9\nA UNUSED -1 1\n", NULL));
    assert_pair(1, 2, 0.5, 0.31);
    assert_pair(2, 1, 0.5, 0.31);
    assert_pair(5, 1, 0.3, 0.33);
    assert_pair(1, 1, 0.1, 0.4);
    assert_pair_14(1, 4, 1, 0.25, 0.29);
    assert_pair_14(2, 5, 1, 0.3, 0.33);
}

static void nonbonded_options_choose_exclusions_and_mixing(void **state)
{
    (void)state;
    static const int32_t exclusions[] = {0, 4, 7, 9, 9};
    for (int nbxmod = 1; nbxmod <= 5; nbxmod++) {
        char text[64];
        snprintf(text, sizeof text, "nonbonded -\n nbxmod %d e14fac 0.5 geom\n", nbxmod);
        assert_read(read_psf(CHAIN, text, NULL));
        assert_int_equal(count_of(TS_EXCLUSION), exclusions[nbxmod - 1]);
        assert_int_equal(count_of(TS_PAIR_14), nbxmod == 5 ? 2 : 0);
    }
    assert_pair_14(2, 5, 0.5, 0.6, 0.2 * sqrt(3));
}

#define SETS_BOND(length) "read para card flex append\n* Title\n*\nBONDS\nA B 1 " #length "\nEND\n"

static void stream_files_are_obeyed(void **state)
{
    (void)state;
    static const char *const scripts[] = {
        "set nat ?NATC\nset app\nif \"@NAT\" ne \"?NATC\" if @nat ne 0 set app append\nread rtf card @app\n36 1\n"
        "RESI R 0\nATOM A1 A 0\nBOND A1 B1\nend\nif ?NUMNODE gt 1 stop\nWRNLEV -1\nif @app eq APPEND then\n" SETS_BOND(
            2) "endif\nreturn\n" SETS_BOND(9),
        "set model = 2\nif model eq 1 then\nif 1 lt 2 then\nelse\nendif\n" SETS_BOND(9) "else\n" SETS_BOND(2) "endif\n",
        "if @?model .eq. 0 then\n" SETS_BOND(2) "else\n" SETS_BOND(9) "endif\n",
        SETS_BOND(2) "goto last\n" SETS_BOND(9) "label last\n",
        "set d Top\nopen read card unit 10 name @{d}/Two.prm\nread para card unit 10 append\nclose unit 10\n",
        "stream \"Top/Two.prm\"\n",
        "\r\nTop/Nine.str\r\nTop/Two.prm ! the last wins\r\n",
        "BONDS\nA B 1 2 from a fit\nEND",
        "36 1\nMASS -1 A 12\nRESI R 0\nBOND A B\nEND\n\r\n\tbonds\r\n a\tb  1D0 -\r\n 0.2d+01!x\r\n",
    };
    assert_int_equal(mkdir("Top", 0700), 0);
    write_file("Top/Nine.str", SETS_BOND(9) "return\n");
    write_file("Top/Two.prm", "* Title\nBONDS\nA B 1 2\nEND\n");
    for (size_t s = 0; s < COUNT_OF(scripts); s++) {
        assert_read(read_psf(CHAIN, scripts[s], NULL));
        assert_near(term_of(TS_BOND, 1, 2, 0)[0], 0.2);
    }
}

static void bad_or_unbuilt_parameters_are_refused_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"BONDS\nA B 1,5 2\n", "b.str:2: '1,5' is not a number"},
        {"ANGLES\nA B B 1 2 3\n", "b.str:2: this line has too few"},
        {"DIHEDRALS\nA B B B 1 2.5 0\n", "b.str:2: the multiplicity"},
        {"CMAP\nA B B B B B B C 4\n1 2 3\nEND\n", "b.str:4: the map of line 2"},
        {"NONBONDED nbxmod 5 -\nA 0 -1 2\n", "b.str:1: cannot read the nonbonded options"},
        {"NONBONDED\nA 1 6 2\n", "b.str:2: a well's depth is positive"},
        {"NBFIX\nA B 0.1 2\n", "b.str:2: a well's depth is positive"},
        {"NBFIX\n\u00A0A B -1 2\n", "b.str:2: this line holds a no-break space"},
        {"THOLE\nA B 1\n", "Drude"},
        {"HBOND\nA B -5 3\n", "b.str:2: the explicit hydrogen bond"},
        {"bond A B 100 1.5\n", "X-PLOR"},
        {"scalar charge set 0\n", "b.str:1: 'scalar'"},
        {"read coor card\n", "'read COOR' is not built"},
        {"read para unit 9\n", "unit 9 is not open"},
        {"if @unknown eq 1 return\n", "no file has set"},
        {"if a gt b return\n", "cannot decide"},
        {"if 1 eq 2 then\n", "add an endif"},
        {"label again\ngoto again\n", "b.str:2: no label"},
        {"stream b.str\n", "streams itself"},
        {"stream none.str\n", "b.str:1: cannot open none.str"},
        {"BONDS\nA B 100 1.", "b.str:2: the parameters stop within a line"},
        {"RESI R 0\nNBFIX\n", "no END"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        assert_refused(read_psf(CHAIN, cases[c][0], NULL), cases[c][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terms_get_the_engines_units),
        cmocka_unit_test(dihedrals_add_up_within_a_reading_and_are_replaced_by_a_later_one),
        cmocka_unit_test(wildcards_rank_as_in_charmm),
        cmocka_unit_test(nbfix_overrides_pairs_and_their_1_4_values),
        cmocka_unit_test(nonbonded_options_choose_exclusions_and_mixing),
        cmocka_unit_test(stream_files_are_obeyed),
        cmocka_unit_test(bad_or_unbuilt_parameters_are_refused_with_their_line),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
