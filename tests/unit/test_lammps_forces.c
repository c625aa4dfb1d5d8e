/* A data file's coefficients as the engine's terms, and their way through a checkpoint. */
#include "io/checkpoint/checkpoint.h"
#include "io/settings/record.h"
#include "src/base/constants.h"
#include "tests/unit/data_fixture.h"

#define ONE_DIHEDRAL(coefficients) \
    CHAIN("1 dihedrals\n1 dihedral types\n", SPRINGS "Dihedrals\n1 1 1 2 3 4\nDihedral Coeffs " coefficients)
#define ONE_IMPROPER(coefficients) \
    CHAIN("1 impropers\n1 improper types\n", PAIRS SPRINGS "Impropers\n1 1 1 2 3 4\nImproper Coeffs " coefficients)
#define FENE_WITH_ANGLE                                                                               \
    CHAIN("1 angles\n1 angle types\n",                                                                \
          "Bond Coeffs # fene\n1 30 1.5 2 1\nAngles\n1 1 2 3 4\nAngle Coeffs # charmm\n1 50 90 5 2\n" \
          "PairIJ Coeffs # lj/cut\n1 1 1 1\n2 1 3 2 2.5\n2 2 1 1 0\n")

static const ts_term *assert_term(ts_term_kind kind, int32_t index, double p0, double p1, double p2)
{
    assert_in_range(index, 0, topology->types->n_terms[kind] - 1);
    const ts_term *term = &topology->types->terms[kind][index];
    assert_near(term->p[0], p0);
    assert_near(term->p[1], p1);
    assert_near(term->p[2], p2);
    return term;
}

static double c6(double epsilon_kcal_mol, double sigma_nm)
{
    return 4 * epsilon_kcal_mol * KJ_PER_KCAL * pow(sigma_nm, 6);
}

static double c12(double epsilon_kcal_mol, double sigma_nm)
{
    return c6(epsilon_kcal_mol, sigma_nm) * pow(sigma_nm, 6);
}

static void pairs_are_mixed_unless_given(void **state)
{
    (void)state;
    assert_read(read_data(CHAIN("", PAIRS SPRINGS), ""));
    assert_near(topology->lj[1].c6, c6(2, 0.2));
    assert_read(read_data(CHAIN("", PAIRS SPRINGS), "[forces]\nmixing = arithmetic"));
    assert_near(topology->lj[2].c12, c12(2, 0.25));
    assert_read(read_data(FENE_WITH_ANGLE, ""));
    assert_near(topology->lj[1].c6, c6(3, 0.2));
    assert_near(topology->lj[2].cutoff_nm, 0.25);
    assert_true(topology->lj[0].cutoff_nm == 0 && topology->lj[3].c12 == 0);
}

static void further_pair_columns_need_a_style(void **state)
{
    (void)state;
    const char *three = CHAIN("", SPRINGS "Pair Coeffs # D alpha r0\n1 1 4 3\n2 4 1 3\n");
    const char *four = CHAIN("", SPRINGS "Pair Coeffs\n1 1 4 1 3\n2 4 1 1 3\n");
    assert_refused(read_data(three, ""), "a.data:24: nothing says what these pair coefficients are");
    assert_refused(read_data(four, "[forces]\nlj = truncate"), "a.data:24: nothing says");
    assert_read(read_data(four, "[forces]\nlj = charmm-switch\nswitch_from = 3 A"));
    const char *both = CHAIN("", SPRINGS "Pair Coeffs # lj/cut/coul/cut\n1 1 4 4\n2 4 1 3\n");
    assert_refused(read_data(both, "[forces]\ncoulomb = truncate"), "a.data:25: under lj/cut/coul/cut");
}

static void bonds_and_angles_get_the_engines_factors(void **state)
{
    (void)state;
    assert_read(read_data(CHAIN("", PAIRS SPRINGS), ""));
    assert_term(TS_BOND, 2, 0.15, 60000 * KJ_PER_KCAL, 0);
    assert_read(read_data(FENE_WITH_ANGLE, ""));
    assert_near(assert_term(TS_FENE_BOND, 0, 0.15, 3000 * KJ_PER_KCAL, 2 * KJ_PER_KCAL)->p[3], 0.1);
    assert_term(TS_ANGLE, 0, TS_PI / 2, 100 * KJ_PER_KCAL, 0);
    const ts_term *ends = assert_term(TS_UREY_BRADLEY, 0, 0.2, 1000 * KJ_PER_KCAL, 0);
    assert_true(ends->atom[0] == 1 && ends->atom[1] == 3 && ends->atom[2] == 0);
}

static void torsions_become_periodic_terms(void **state)
{
    (void)state;
    assert_read(read_data(ONE_DIHEDRAL("# opls\n1 2 4 0 6\n" PAIRS), ""));
    assert_term(TS_PERIODIC_DIHEDRAL, 0, 0, KJ_PER_KCAL, 1);
    assert_term(TS_PERIODIC_DIHEDRAL, 1, TS_PI, 2 * KJ_PER_KCAL, 2);
    assert_term(TS_PERIODIC_DIHEDRAL, 2, TS_PI, 3 * KJ_PER_KCAL, 4);
    assert_read(read_data(ONE_DIHEDRAL("# harmonic\n1 2 1 3\n" PAIRS), ""));
    assert_term(TS_PERIODIC_DIHEDRAL, 0, 0, 2 * KJ_PER_KCAL, 3);
    assert_read(read_data(ONE_IMPROPER("# cvff\n1 2 -1 2\n"), ""));
    assert_term(TS_PERIODIC_DIHEDRAL, 0, TS_PI, 2 * KJ_PER_KCAL, 2);
    assert_read(read_data(ONE_IMPROPER("\n1 2 180\n"), "improper_style = harmonic"));
    assert_term(TS_HARMONIC_DIHEDRAL, 0, TS_PI, 4 * KJ_PER_KCAL, 0);
    assert_read(read_data(ONE_IMPROPER("# harmonic\n1 2 30\n"), ""));
    assert_term(TS_HARMONIC_DIHEDRAL, 0, TS_PI / 6, 4 * KJ_PER_KCAL, 1);
    assert_read(read_data(ONE_IMPROPER("# cvff\n1 0.0000 0 0\n"), ""));
    assert_int_equal(topology->types->n_terms[TS_PERIODIC_DIHEDRAL], 0);
}

static void a_charmm_dihedral_brings_its_weighted_pair(void **state)
{
    (void)state;
    const char *text = ONE_DIHEDRAL("# charmm\n1 2 3 90 0.5\nPair Coeffs\n1 1 4 9 2\n2 4 1 1 8\n");
    assert_read(read_data(text, ""));
    assert_term(TS_PERIODIC_DIHEDRAL, 0, TS_PI / 2, 2 * KJ_PER_KCAL, 3);
    const ts_term *pair = assert_term(TS_PAIR_14, 0, c6(1.5, 0.4), c12(1.5, 0.4), 0.5);
    assert_true(pair->atom[1] == 3 && pair->p[3] == 0);
    assert_refused(read_data(text, "[forces]\nspecial_lj = 0 0 0.5"), "both count the 1-4 pairs");
}

static void assert_special(const char *keys, int32_t n_exclusions, int32_t n_pairs)
{
    assert_read(read_data(CHAIN("", PAIRS SPRINGS), keys));
    assert_int_equal(topology->types->n_terms[TS_EXCLUSION], n_exclusions);
    assert_int_equal(topology->types->n_terms[TS_PAIR_14], n_pairs);
}

static void special_weights_exclude_only_what_they_must(void **state)
{
    (void)state;
    assert_special("", 6, 0);
    assert_special("[forces]\nspecial_lj = 0 1 1\nspecial_coulomb = 0 1 1", 3, 0);
    assert_special("[forces]\nspecial_lj = 0 1 1\ncoulomb = none", 3, 0);
    assert_special("[forces]\nlj = none\ncoulomb = none", 0, 0);
    assert_special("[forces]\nspecial_lj = 0 0 0.5\nspecial_coulomb = 0 0 0.8", 6, 1);
    assert_term(TS_PAIR_14, 0, c6(1, 0.2), c12(1, 0.2), 0.8);
    assert_special("[forces]\nspecial_lj = 0 0 1\nspecial_coulomb = 0 0 0.75", 5, 1);
    assert_term(TS_PAIR_14, 0, 0, 0, -0.25);
    assert_refused(
        read_data(CHAIN("", SPRINGS), "[forces]\ntable = a.table\ntable_pairs = 1 1 A\nspecial_lj = 0 0 0.5"),
        "not built for tables");
}

#define WATER(hydrogen)                                                                                    \
    "Water\n3 atoms\n2 atom types\n2 bonds\n1 bond types\n1 angles\n1 angle types\n" BOX PAIRS SPRINGS     \
    "Masses\n1 15.9994\n2 " hydrogen "\nAngle Coeffs # charmm\n1 50 60 5 2\nAtoms\n1 1 0 0 0\n2 2 1 0 0\n" \
    "3 2 0 1 0\nBonds\n1 1 1 2\n2 1 1 3\nAngles\n1 1 2 1 3\n"

static void hydrogen_is_told_by_its_natural_mass_or_its_label(void **state)
{
    (void)state;
    const char *const files[] = {WATER("1.008"), WATER("3.024 # HW")};
    for (size_t f = 0; f < COUNT_OF(files); f++) {
        assert_read(read_data(files[f], "[dynamics]\nconstraints = water"));
        assert_true(topology->types->n_groups == 1 && topology->types->n_terms[TS_UREY_BRADLEY] == 0);
        assert_near(topology->types->groups->length_nm[2], 0.15);
    }
    assert_refused(read_data(WATER("3.024"), "[dynamics]\nconstraints = water"), "whether it is hydrogen");
}

static ts_status pass_through_checkpoint(const ts_run_state *run, ts_checkpoint *loaded)
{
    json_t *record = ts_settings_to_json(&settings);
    error = (ts_error){0};
    const ts_run_contents contents = {
        run, record, topology, slice, &(ts_atom_data){0}, &(ts_sources){.files.count = 0}, settings.periodic};
    const ts_status written = ts_checkpoint_write(&comm, "a.h5", &contents, &error);
    json_decref(record);
    error = (ts_error){0};
    const ts_status read = ts_checkpoint_read(&comm, "a.h5", loaded, &error);
    assert_int_equal(written, read == TS_OK ? TS_OK : TS_FAILED); /* The writer verifies its file. */
    return read;
}

static void read_tabulated_chain(void)
{
    write_file("a.table", "A\nN 4 R 1 4\n\n1 1 9 6\n2 2 4 4\n3 3 1 2\n4 4 0 0\n");
    assert_read(read_data(FENE_WITH_ANGLE, "[forces]\nlj = shift\ntable = a.table\ntable_pairs = 1 1 A, 1 2 A, 2 2 A"));
}

static void a_checkpoint_keeps_terms_cutoffs_and_tables(void **state)
{
    (void)state;
    ts_checkpoint loaded;
    read_tabulated_chain();
    assert_read(pass_through_checkpoint(&(ts_run_state){0}, &loaded));
    for (int kind = 0; kind < TS_TERM_KINDS; kind++) {
        assert_int_equal(loaded.topology->types->n_terms[kind], topology->types->n_terms[kind]);
        assert_memory_equal(loaded.topology->types->terms[kind], topology->types->terms[kind],
                            (size_t)topology->types->n_terms[kind] * sizeof(ts_term));
    }
    assert_memory_equal(loaded.topology->lj, topology->lj, 4 * sizeof *topology->lj);
    assert_int_equal(ts_topology_molecules(loaded.topology, 0), 1);
    const ts_tabulated *before = &topology->tabulated, *after = &loaded.topology->tabulated;
    assert_true(after->kind == TS_PAIR_TABLES && after->n_pieces == before->n_pieces);
    assert_memory_equal(after->curves, before->curves, (size_t)before->n_curves * sizeof *before->curves);
    assert_memory_equal(after->pieces, before->pieces, (size_t)before->n_pieces * sizeof *before->pieces);
    assert_memory_equal(after->pair, before->pair, 4 * sizeof *before->pair);
    ts_checkpoint_release(&loaded);
}

static void assert_damaged(const ts_run_state *run, const char *part)
{
    ts_checkpoint loaded;
    assert_int_equal(pass_through_checkpoint(run, &loaded), TS_BAD_INPUT);
    assert_true(loaded.damaged && strstr(error.message, part));
}

static void a_checkpoint_out_of_range_is_refused(void **state)
{
    (void)state;
    read_tabulated_chain();
    assert_damaged(&(ts_run_state){.ewald.order = 99}, "its Ewald plan");
    topology->tabulated.pair[1] = topology->tabulated.n_curves;
    assert_damaged(&(ts_run_state){0}, "its tabulated potential");
    read_tabulated_chain();
    topology->tabulated.curves->first_piece = topology->tabulated.n_pieces;
    assert_damaged(&(ts_run_state){0}, "its tabulated potential");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pairs_are_mixed_unless_given),
        cmocka_unit_test(further_pair_columns_need_a_style),
        cmocka_unit_test(bonds_and_angles_get_the_engines_factors),
        cmocka_unit_test(torsions_become_periodic_terms),
        cmocka_unit_test(a_charmm_dihedral_brings_its_weighted_pair),
        cmocka_unit_test(special_weights_exclude_only_what_they_must),
        cmocka_unit_test(hydrogen_is_told_by_its_natural_mass_or_its_label),
        cmocka_unit_test(a_checkpoint_keeps_terms_cutoffs_and_tables),
        cmocka_unit_test(a_checkpoint_out_of_range_is_refused),
    };
    ts_checkpoint_prepare_libraries();
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_data_folder);
}
