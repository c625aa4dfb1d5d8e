#include "tests/unit/charmm_fixture.h"

#define TWO_IONS "PSF\n2 !NATOM\n1 S 1 R A1 A 0.0 12\n2 S 2 R C1 C 0.0 16\n0 !NBOND\n" NO_ANGLES
#define CELL "CRYST1   30.000   40.000   50.000  90.00  90.00  60.00 P 1           1\n"
#define FIRST "ATOM  99999  A1  R   A9999    -100.000-200.0001000.500100.00  0.00\n"
#define SECOND_AT(place) "HETATM*****  C1  R   AA000    " place "\n"
#define SECOND SECOND_AT("   1.000   2.000   3.000")
#define CUBE "system.box=9 9 9 nm"

static ts_slice *slice;

/* Writes `text` unless it is null, and reads it under up to one --set. */
static ts_status read_for(const char *psf, const char *path, const char *text, const char *override)
{
    char key[64];
    snprintf(key, sizeof key, "system.coordinates=%s", path);
    const char *overrides[] = {"system.topology=a.psf", "system.parameters=a.prm", "forces.cutoff=1 nm", key, override};
    bool has_velocities;
    assert_read(read_psf(psf, "", NULL));
    assert_read(ts_read_settings(&comm, NULL, overrides, override ? 5 : 4, &settings, &error));
    if (text)
        write_file(path, text);
    ts_slice_destroy(&slice);
    return ts_read_coordinates(&comm, &settings, topology, TS_ALL_COPIES, &slice, &has_velocities, &error);
}

static ts_status read_ions(const char *path, const char *text, const char *override)
{
    return read_for(TWO_IONS, path, text, override);
}

static void assert_ions(void)
{
    assert_vector(slice->position_nm, 0, -10, -20, 100.05);
    assert_vector(slice->position_nm, 1, 0.1, 0.2, 0.3);
}

static void text_formats_give_the_same_positions(void **state)
{
    (void)state;
    static const char *const files[][2] = {
        {"a.pdb", "REMARK ATOM\r\nMODEL 1\r\n" FIRST "TER\n\n" SECOND "ENDMDL\nMODEL 2\n" SECOND FIRST},
        {"a.PDB.gz", FIRST "ANISOU\n" SECOND "END\n" FIRST},
        {"a.coor", FIRST SECOND},
        {"pdb1abc.ent.gz", FIRST SECOND},
        {"a.crd", "* Title\n*\n    2\n    110000 R    A1  -100.00000-200.000001000.50000 S    1      0.00000\n"
                  "    2    2 R    C1     1.00000   2.00000   3.00000 S    2A     0.00000\n"},
        {"a.crd",
         "* Title\n         2  EXT\n"
         "         1         1  R         A1           -100.0000000000     -200.0000000000     1000.5000000000\n"
         "         2         2  R         C1              1.0000000000        2.0000000000        3.0000000000\n"},
        {"a.crd", "0\r\n1 1 R A1 -100.0 -2.0D2 1000.5 S 1 0.0\r\n\r\n2\t2 R C1 1.0 2.0 3.0\r\n"},
        {"a.crd",
         "* An Amber title\n    2\n-100.0000000-200.00000001000.5000000   1.0000000   2.0000000   3.0000000\n"},
    };
    for (size_t f = 0; f < COUNT_OF(files); f++) {
        assert_read(read_ions(files[f][0], files[f][1], CUBE));
        assert_ions();
    }
}

static void write_coor(bool swapped, double last, size_t n_bytes)
{
    const uint32_t count = swapped ? __builtin_bswap32(2) : 2;
    uint64_t bits[7] = {0};
    memcpy(bits, (double[]){-100, -200, 1000.5, 1, 2, last}, 6 * sizeof(double));
    for (int k = 0; swapped && k < 6; k++)
        bits[k] = __builtin_bswap64(bits[k]);
    gzFile file = gzopen("a.coor", "wbT");
    gzwrite(file, &count, sizeof count);
    gzwrite(file, bits, n_bytes);
    assert_int_equal(gzclose(file), Z_OK);
}

static void binary_coordinates_may_have_either_byte_order(void **state)
{
    (void)state;
    for (int swapped = 0; swapped < 2; swapped++) {
        write_coor(swapped, 3, 48);
        assert_read(read_ions("a.coor", NULL, CUBE));
        assert_ions();
        assert_refused(read_for(CHAIN, "a.coor", NULL, CUBE), "has 2 atoms, but the topology has 5");
    }
    write_coor(false, 3, 47);
    assert_refused(read_ions("a.coor", NULL, CUBE), "ends after 1 atoms");
    write_coor(false, 3, 49);
    assert_refused(read_ions("a.coor", NULL, CUBE), "more bytes");
    write_coor(false, NAN, 48);
    assert_refused(read_ions("a.coor", NULL, CUBE), "atom 2 has a coordinate of nan");
}

static void the_run_files_box_overrides_the_files(void **state)
{
    (void)state;
    assert_read(read_ions("a.pdb", "MODEL 1\n" FIRST SECOND "ENDMDL\n" CELL "END\n", NULL));
    assert_vector(*slice->box.vector, 1, 2, 2 * sqrt(3), 0);
    assert_read(read_ions("a.pdb", CELL FIRST SECOND "END\nCRYST1 9 9 9 90 90 90\n", NULL));
    assert_vector(*slice->box.vector, 1, 2, 2 * sqrt(3), 0);
    assert_read(read_ions("a.pdb", NULL, CUBE));
    assert_vector(*slice->box.vector, 1, 4.5, 4.5 * sqrt(3), 0);
    assert_read(read_ions("a.pdb", NULL, "system.box_angles=90 90 90"));
    assert_near(ts_box_volume(&slice->box), 60);
    write_file("a.xsc", "# NAMD\n#$LABELS step\n100 70 0 0 10 80 0 -10 20 90 1 2 3 0 0 0 0 0 0\n");
    assert_read(read_ions("a.pdb", NULL, "system.box=a.xsc"));
    assert_vector(*slice->box.vector, 2, -1, 2, 9);
    assert_ions();
}

static void only_a_system_in_vacuum_needs_no_box(void **state)
{
    (void)state;
    assert_refused(read_ions("a.pdb", "CRYST1 1 1 1 90 90 90\n" FIRST SECOND, NULL), "set system.box");
    assert_refused(read_ions("a.pdb", NULL, "system.box_angles=90 90 60"), "set system.box too");
    assert_refused(read_ions("a.crd", "2\n1 1 R A1 1. 1. 1.\n", "system.box_angles=90 90 120"), "in an .xsc file");
    assert_read(read_ions("a.pdb", NULL, "system.periodic=none"));
    assert_ions();
    assert_true(slice->box.vector[2][2] > 100);
}

static void a_turned_cell_turns_the_atoms(void **state)
{
    (void)state;
    /* a is along y and b along -x; c makes the cell left-handed. */
    write_file("a.xsc", "0 0 30 0 -40 10 0 0 0 -50 0 0 0\n");
    assert_read(read_ions("a.pdb", FIRST SECOND, "system.box=a.xsc"));
    assert_vector(*slice->box.vector, 0, 3, 0, 0);
    assert_vector(*slice->box.vector, 1, 1, 4, 0);
    assert_vector(*slice->box.vector, 2, 0, 0, 5);
    assert_vector(slice->position_nm, 1, 0.2, -0.1, 0.3);
    assert_refused(read_ions("a.pdb", CELL FIRST SECOND, "system.box=a.xsc"), "unclear which axes");
    write_file("a.xsc", "0 30 0 0 60 0 0 0 0 50 0 0 0\n");
    assert_refused(read_ions("a.pdb", NULL, "system.box=a.xsc"), "a.xsc:1: the cell's vectors enclose no volume");
    write_file("a.xsc", "0 nan 0 0 0 40 0 0 0 50 0 0 0\n");
    assert_refused(read_ions("a.pdb", NULL, "system.box=a.xsc"), "a.xsc:1: 'nan' is not a number; write numbers like");
}

static void a_lone_pair_joins_its_host_and_needs_no_position(void **state)
{
    (void)state;
    const char *psf =
        "PSF\n3 !NATOM\n1 S 1 R A1 A 0.0 12\n2 S 1 R B1 B 0.0 12\n3 S 1 R LP C 0.0 0\n1 !NBOND\n1 2\n" NO_ANGLES
        "1 3 !NUMLP NUMLPH\n2 1 F 1 0 0\n3 1 2\n";
    assert_read(read_for(psf, "a.crd", "3\n1 1 R A1 1. 1. 1.\n2 1 R B1 2. 1. 1.\n3 1 R LP 9999. 9999. 9999.\n", CUBE));
    assert_vector(slice->position_nm, 2, 0.9, 0.9, 0.9);
}

static void damaged_files_are_refused_with_their_line(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"a.pdb", FIRST, "has 1 atoms"},
        {"a.pdb", FIRST "END\n" SECOND, "nothing after the first END"},
        {"a.pdb", FIRST SECOND SECOND, "has 3 atoms"},
        {"a.pdb", FIRST SECOND_AT("    1.000   2.000   3.000"), "a.pdb:2: cannot read atom 2"},
        {"a.pdb", FIRST SECOND_AT("   1.000   2.000   3.00"), "a.pdb:2: cannot read atom 2"},
        {"a.pdb", FIRST SECOND_AT("   1.000********   3.000"), "a.pdb:2: cannot read atom 2"},
        {"a.pdb", FIRST SECOND_AT("   0.000   0.000   0.000 -1.00"), "a.pdb:2: the file marks the position of atom 2"},
        {"a.pdb", "CRYST1 30 40\n" FIRST SECOND, "a.pdb:1: cannot read the box"},
        {"a.crd", "3\n1 1 R A1 1. 1. 1.\n", "has 3 atoms"},
        {"a.crd", "2\n1 1 R A1 1. 1. 1.\n", "has 1 atoms"},
        {"a.crd", "2\n1 1 R A1 1. 1. 1.\n2 2 R C1 1. 1. 1.", "a.crd:3: cannot read atom 2"},
        {"a.crd", "2\n1 1 R A1 1. 1. 1.\n2 2 R C1 9999. 9999. 9999.\n", "as unknown"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        assert_refused(read_ions(cases[c][0], cases[c][1], CUBE), cases[c][2]);
    ts_slice_destroy(&slice);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_formats_give_the_same_positions),
        cmocka_unit_test(binary_coordinates_may_have_either_byte_order),
        cmocka_unit_test(the_run_files_box_overrides_the_files),
        cmocka_unit_test(only_a_system_in_vacuum_needs_no_box),
        cmocka_unit_test(a_turned_cell_turns_the_atoms),
        cmocka_unit_test(a_lone_pair_joins_its_host_and_needs_no_position),
        cmocka_unit_test(damaged_files_are_refused_with_their_line),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
