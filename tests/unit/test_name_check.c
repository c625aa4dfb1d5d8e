#include "tests/unit/input_fixture.h"

#include "io/name_check.h"
#include "src/model/elements.h"

typedef struct {
    const char *in_file, *in_topology;
    int atomic_number;
    float mass_amu;
    enum { IN_MOLECULE, ALONE } place;
} naming;

static ts_name_check check_of(naming atom)
{
    ts_atom_template atoms[2] = {{.mass_amu = atom.mass_amu, .atomic_number = atom.atomic_number}};
    snprintf(atoms->name, sizeof atoms->name, "%s", atom.in_topology);
    ts_molecule_type type = {.n_atoms = atom.place == ALONE ? 1 : 2, .atoms = atoms};
    const ts_topology system = {.types = &type, .blocks = &(ts_molecule_block){.count = 1}};
    ts_name_check check = {.topology = &system};
    ts_check_next_name(&check, atom.in_file, 5, &(ts_origin){"a.gro", 3});
    return check;
}

static void other_spellings_of_an_element_pass(void **state)
{
    (void)state;
    static const naming cases[] = {
        {"OH2", "OW", 8, 16, IN_MOLECULE},
        {"O", "OW", 0, 16, IN_MOLECULE},
        {"1HB", "HB1", 0, 3.024, IN_MOLECULE},
        {"D1", "HW1", 1, 2, IN_MOLECULE},
        {"CA", "C2", 6, 6, IN_MOLECULE},
        {"NA", "N1", 7, 14, IN_MOLECULE},
        {"CF", "C3", 6, 12, IN_MOLECULE},
        {"C12", "CL1", 17, 35, IN_MOLECULE},
        {"EPW", "MW", 0, 0, IN_MOLECULE},
        {"OM", "MW", 0, 0, IN_MOLECULE},
        {"CA", "BB", 0, 72, IN_MOLECULE},
        {"CB", "SC1", 0, 36, IN_MOLECULE},
        {"H1", "A1", 6, 12, IN_MOLECULE},
        {"SOD", "Na+", 11, 23, ALONE},
        {"NA", "SOD", 0, 23, ALONE},
        {"Cl-", "CLA", 0, 35, ALONE},
        {"CAL", "CA", 20, 40, ALONE},
        {"C0", "CA", 20, 40, ALONE},
        {"K+", "POT", 0, 39, ALONE},
        {"IP", "NA", 11, 23, ALONE},
        {"A", "AR", 18, 40, ALONE},
        {"SW", "W", 0, 72, ALONE},
        {"O", "W", 0, 18, ALONE},
        {"", "NA", 11, 23, ALONE},
        {"CA", "CH4", 0, 16, ALONE},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        if (check_of(cases[c]).spellings.count != 1)
            fail_msg("%s for %s", cases[c].in_file, cases[c].in_topology);
    assert_int_equal(check_of((naming){"longn", "LONGNAME", 6, 12, ALONE}).spellings.count, 0);
}

static void names_of_other_elements_are_found(void **state)
{
    (void)state;
    static const naming cases[] = {
        {"CL", "NA", 11, 23, ALONE},          {"CLA", "SOD", 0, 23, ALONE},      {"Na+", "CLA", 0, 35, ALONE},
        {"CA", "CL", 17, 35, ALONE},          {"K", "Na+", 11, 23, ALONE},       {"OW", "NA", 11, 23, ALONE},
        {"CL", "NA", 0, 72, ALONE},           {"NA", "W", 0, 72, ALONE},         {"HW1", "OW", 8, 16, IN_MOLECULE},
        {"OH2", "H1", 0, 3.024, IN_MOLECULE}, {"MG", "OH2", 0, 16, IN_MOLECULE}, {"N", "CA", 0, 13, IN_MOLECULE},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        if (check_of(cases[c]).elements.count != 1)
            fail_msg("%s for %s", cases[c].in_file, cases[c].in_topology);
}

static void every_actinide_has_its_symbol(void **state)
{
    (void)state;
    assert_string_equal(ts_element_symbol(89), "Ac");
    assert_string_equal(ts_element_symbol(98), "Cf");
    assert_string_equal(ts_element_symbol(103), "Lr");
    assert_string_equal(ts_element_symbol(104), "");
    assert_int_equal(ts_atomic_number("CM"), 96);
    assert_int_equal(ts_atomic_number("NO"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_spellings_of_an_element_pass),
        cmocka_unit_test(names_of_other_elements_are_found),
        cmocka_unit_test(every_actinide_has_its_symbol),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
