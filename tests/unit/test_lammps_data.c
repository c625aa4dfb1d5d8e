/* Data files: their atoms, boxes and molecules, and what is refused. */
#include "tests/unit/data_fixture.h"

/* Its rows start on line 14. */
#define TWO_ATOMS(style, rows) "Title\n2 atoms\n2 atom types\n" BOX MASSES PAIRS "Atoms " style "\n" rows
#define PAIR_OF_ATOMS TWO_ATOMS("", "1 1 1 2 3\n2 2 4 5 6\n")

static void every_atom_style_finds_its_columns(void **state)
{
    (void)state;
    static const struct {
        const char *text, *keys;
        double charge_e;
    } files[] = {
        {PAIR_OF_ATOMS, "", 0},
        {TWO_ATOMS("# charge", "1 1 0 1 2 3\n2 2 -1 4 5 6\n"), "", -1},
        {TWO_ATOMS("# bond", "1 7 1 1 2 3\n2 7 2 4 5 6\n"), "", 0},
        {TWO_ATOMS("#angle/kk", "1 7 1 1 2 3\n2 7 2 4 5 6 0 0 0\n"), "", 0},
        {TWO_ATOMS("", "1 7 1 1 2 3\n2 7 2 4 5 6\n"), "atom_style = molecular", 0},
        {TWO_ATOMS("# full", "1 7 1 0 1 2 3\n2 7 2 0.5 4 5 6 # H\n"), "atom_style = full", 0.5},
        {TWO_ATOMS("# id mol type q x y z", "1 7 1 0 1 2 3\n2 7 2 0.5 4 5 6\n"), "atom_style = full", 0.5},
        {TWO_ATOMS("# atom_style full", "1 7 1 0 1 2 3\n2 7 2 0.5 4 5 6\n"), "", 0.5},
        {TWO_ATOMS("# charge: id type q x y z", "1 1 0 1 2 3\n2 2 -1 4 5 6\n"), "", -1},
        {TWO_ATOMS("# positions", "1 1 1 2 3\n2 2 4 5 6\n"), "", 0},
    };
    for (size_t f = 0; f < COUNT_OF(files); f++) {
        assert_read(read_data(files[f].text, files[f].keys));
        const ts_atom_template *second = topology->types[ts_topology_molecule_of(topology, 1).type].atoms;
        assert_true(second->lj_type == 1 && second->mass_amu == 1.008 && second->charge_e == files[f].charge_e);
        assert_vector(slice->position_nm, 1, 0.4, 0.5, 0.6);
        assert_false(has_velocities);
    }
}

static void labels_stand_for_types_and_name_atoms(void **state)
{
    (void)state;
    assert_read(
        read_data("Title\n2 atoms\n2 atom types\n1 bonds\n2 bond types\n" BOX
                  "Atom Type Labels\n1 c3\n2 hc\nBond Type Labels\n1 c3-c3\n2 c3-hc\nMasses\nhc 1.008\nc3 12 # C\n"
                  "Pair Coeffs # LJ parameters\nc3 1 4\nhc 4 1\nBond Coeffs # K r0\nc3-hc 300 1.1\nc3-c3 300 1.5\n"
                  "Atoms\n1 c3 1 1 1\n2 hc 2 1 1\nBonds\n1 c3-hc 1 2\n",
                  "bond_style = harmonic\n[dynamics]\nconstraints = none"));
    const ts_atom_template *atoms = topology->types->atoms;
    assert_true(atoms[1].lj_type == 1 && atoms[1].mass_amu == 1.008);
    assert_string_equal(atoms[0].name, "C");
    assert_string_equal(atoms[1].name, "hc");
    assert_near(topology->types->terms[TS_BOND]->p[0], 0.11);
}

#define TILTED                                                                                                        \
    "\r\n# note\r\n 2\tATOMS\r\n2  atom\ttypes\r\n0 bonds\r\n1 extra bond per atom\r\n-5 5 xlo xhi\r\n1 11 ylo "      \
    "yhi\r\n"                                                                                                         \
    "0 1.0D1 zlo zhi\r\n1 2 3 xy xz yz\r\n" MASSES PAIRS "atoms\r\n\r\n90 1 -4 2 3 0 0 1\r\n\r\n7 2 0 6 5 -1 0 0\r\n" \
    "Velocities\r\n90 0.01 0 0\r\n7 0 0 -0.02"

static void atoms_are_ordered_by_id_and_unwrapped_from_the_corner(void **state)
{
    (void)state;
    assert_read(read_data(TILTED, ""));
    assert_vector((double *)slice->box.vector, 1, 0.1, 1, 0);
    assert_vector((double *)slice->box.vector, 2, 0.2, 0.3, 1);
    assert_vector(slice->position_nm, 0, -0.5, 0.5, 0.5);
    assert_vector(slice->position_nm, 1, 0.3, 0.4, 1.3);
    assert_true(has_velocities);
    assert_vector(slice->velocity_nm_ps, 0, 0, 0, -2);
    assert_vector(slice->velocity_nm_ps, 1, 1, 0, 0);
}

static void image_flags_are_cleared_along_an_open_axis(void **state)
{
    (void)state;
    assert_read(read_data(TILTED, "periodic = x y"));
    assert_vector(slice->position_nm, 0, -0.5, 0.5, 0.5);
    assert_vector(slice->position_nm, 1, 0.1, 0.1, 0.3);
}

static void equal_molecules_share_a_type_and_runs_a_block(void **state)
{
    (void)state;
    assert_read(read_data("Dimers\n11 atoms\n2 atom types\n4 bonds\n1 bond types\n" BOX MASSES PAIRS SPRINGS
                          "Atoms\n1 1 0 0 0\n2 2 1 0 0\n3 1 2 0 0\n4 2 3 0 0\n5 2 4 0 0\n6 1 5 0 0\n7 2 6 0 0\n"
                          "8 2 7 0 0\n9 1 7 1 0\n10 1 7 2 0\n11 2 7 3 0\nBonds\n1 1 9 11\n2 1 6 7\n3 1 1 2\n4 1 3 4\n",
                          "replicate = 2 1 1"));
    assert_true(topology->n_types == 3 && topology->n_blocks == 5);
    assert_int_equal(ts_topology_atoms(topology), 22);
    assert_int_equal(ts_topology_molecules(topology, 0), 6);
    static const ts_molecule expected[11] = {{0, 0}, {0, 0}, {0, 2}, {0, 2}, {1, 4}, {0, 5},
                                             {0, 5}, {1, 7}, {2, 8}, {2, 8}, {2, 8}};
    for (int64_t id = 0; id < 22; id++) {
        const ts_molecule molecule = ts_topology_molecule_of(topology, id);
        assert_int_equal(molecule.type, expected[id % 11].type);
        assert_int_equal(molecule.first_id, expected[id % 11].first_id + id / 11 * 11);
    }
}

#define RING                                                                   \
    "Ring\n3 atoms\n2 atom types\n3 bonds\n1 bond types\n" BOX MASSES PAIRS    \
    "Bond Coeffs # fene\n1 30 5 1 1\nAtoms\n1 1 1 0 0\n2 1 4 0 0\n3 1 8 0 0\n" \
    "Bonds\n1 1 3 1\n2 1 1 2\n3 1 2 3\n"

static void a_network_may_span_the_axes_that_are_not_replicated(void **state)
{
    (void)state;
    assert_read(read_data(RING, "replicate = 1 2 1"));
    assert_vector(slice->position_nm, 5, -0.2, 1, 0);
    assert_refused(read_data(RING, "replicate = 2 1 1"), "to its own image");
    assert_read(read_data(RING, "replicate = 2 1 1\nperiodic = y z"));
    assert_vector(slice->position_nm, 2, 0.8, 0, 0);
}

static void a_lattice_fills_the_replicated_box(void **state)
{
    (void)state;
    assert_read(read_system("[system]\nlattice = bcc 3 A\nmass = 56 amu\nreplicate = 2 1 3\n[forces]\nlj = none\n"));
    assert_int_equal(slice->count, 12);
    assert_true(topology->types->atoms->mass_amu == 56 && topology->lj->c6 == 0);
    assert_vector(slice->position_nm, 11, 0.45, 0.15, 0.75);
    assert_near(ts_box_volume(&slice->box), 6 * 0.027);
    assert_read(read_system("[system]\nlattice = fcc 2\nunits = lj\n[forces]\ncutoff = 2.5\n"));
    assert_int_equal(slice->count, 4);
    assert_near(topology->lj->c12 / topology->lj->c6, pow(slice->box.vector[0][0] / 2, 6));
    assert_refused(read_system("[system]\nlattice = sc 3 A\nmass = 1 amu\n[forces]\ncutoff = 1 nm\n"), "units = lj");
    assert_refused(read_system("[system]\nlattice = sc 3 A\n[forces]\nlj = none\n"), "no mass");
}

static void malformed_files_are_refused_with_their_line(void **state)
{
    (void)state;
    static const char *const files[][2] = {
        {"", "a.data: the header ends here with no atoms"},
        {"LAMMPS data file via write_data, timestep = 0, units = metal\n", "a.data:1: the file was written in metal"},
        {"Title\n2 atoms\n3 crossterms\n", "a.data:3: the header line '3 crossterms'"},
        {"Title\n2 atoms\n1 atom types\n1 1 xlo xhi\n", "a.data:4: the box has no length along x"},
        {"Title\n2 atoms\n1 atom types\nAtoms\n", "a.data:4: the header ends here with no box"},
        {"Title\n2 atoms\n900000000 atom types\n", "a.data:3: the number of types cannot be"},
        {"Title\n900000000 atoms\n1 atom types\n" BOX "Atoms\n1 1 0 0 0\n", "Atoms ends after 1 of the 900000000"},
        {"Title\n1 atoms\n2 atom types\n" BOX PAIRS "Atoms\n1 1 0 0 0\n", "no Masses section"},
        {"Title\n1 atoms\n2 atom types\n" BOX MASSES "Atoms\n1 1 0 0 0\n", "no Pair Coeffs"},
        {TWO_ATOMS("# sphere", ""), "a.data:13: the atom style 'sphere' is not built"},
        {TWO_ATOMS("", "1 1 1 0 1 2 3\n"), "a.data:14: this row has 7 fields"},
        {TWO_ATOMS("", "1 3 1 2 3\n"), "a.data:14: the type cannot be '3'"},
        {TWO_ATOMS("", "1 1 1 2 3\n2 1 1,5 2 3\n"), "a.data:15: '1,5' is not a number"},
        {TWO_ATOMS("", "1 1 1 2 3\n2 1 1e30 2 3\n"), "a.data:15: this atom is over a million"},
        {TWO_ATOMS("", "1 Cu 1 2 3\n"), "a.data:14: no atom type has the label 'Cu'"},
        {CHAIN("", SPRINGS "Pair Coeffs # Morse D alpha r0\n"), "the pair style 'Morse' is not built"},
        {TWO_ATOMS("", "5 1 1 2 3\n5 1 1 2 3\n"), "a.data:15: atom 5 is also on line 14"},
        {PAIR_OF_ATOMS "3 1 0 0 0\n", "a.data:16: Atoms has more rows"},
        {PAIR_OF_ATOMS "Velocities\n1 0 0 0\n1 0 0 0\n", "a.data:18: atom 1 has a velocity already"},
        {PAIR_OF_ATOMS "Velocities\n3 0 0 0\n", "a.data:17: there is no atom 3"},
        {PAIR_OF_ATOMS "BondBond Coeffs\n", "a.data:16: the section 'BondBond Coeffs'"},
        {PAIR_OF_ATOMS "Velocities\xC2\xA0\n", "a.data:16: column 11 holds a special character"},
        {PAIR_OF_ATOMS MASSES, "a.data:16: this is a second Masses"},
        {CHAIN("", PAIRS), "no Bond Coeffs section"},
        {CHAIN("", PAIRS "Bond Coeffs\n1 1 1\n"), "set system.bond_style to harmonic or fene"},
        {CHAIN("", PAIRS "Bond Coeffs # morse\n"), "the bond style 'morse' is not built"},
        {CHAIN("", SPRINGS "Pair Coeffs # lj/cut/tip4p/long\n"), "the pair style 'lj/cut/tip4p/long' is not built"},
        {CHAIN("", SPRINGS "PairIJ Coeffs\n1 1 1 1\n1 2 1 1\n2 1 1 1\n"), "types 1 and 2 is also on line"},
        {CHAIN("1 angles\n1 angle types\n", "Angles\n1 1 1 2 1\n"), "this angle has atom 1 twice"},
    };
    for (size_t f = 0; f < COUNT_OF(files); f++)
        assert_refused(read_data(files[f][0], ""), files[f][1]);
    assert_refused(read_data(CHAIN("", PAIRS SPRINGS), "bond_style = fene"), "system.bond_style is fene");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_atom_style_finds_its_columns),
        cmocka_unit_test(labels_stand_for_types_and_name_atoms),
        cmocka_unit_test(atoms_are_ordered_by_id_and_unwrapped_from_the_corner),
        cmocka_unit_test(image_flags_are_cleared_along_an_open_axis),
        cmocka_unit_test(equal_molecules_share_a_type_and_runs_a_block),
        cmocka_unit_test(a_network_may_span_the_axes_that_are_not_replicated),
        cmocka_unit_test(a_lattice_fills_the_replicated_box),
        cmocka_unit_test(malformed_files_are_refused_with_their_line),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_data_folder);
}
