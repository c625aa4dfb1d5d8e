#include "tests/unit/input_fixture.h"

#include "io/formats/extensions.h"

#define GRO "*Water\n    1\n    1SOL     OW    1   1.000   1.000   1.000\n3 3 3\n"
#define RESTART "10 atoms\n    1  1.0000000E+01\n  -1.0000000   2.0000000   3.0000000\n"
#define DATA "PSF converted\n\n  32 atoms # argon\n1 atom types\n"

static void content_tells_the_format_where_the_name_does_not(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        ts_file_format format;
    } cases[] = {
        {"; A comment\n#include \"amber99.ff/forcefield.itp\"\n", TS_FORMAT_TOP},
        {"* A banner\n\n[defaults]\n1 2\n", TS_FORMAT_TOP},
        {"\xEF\xBB\xBF%VERSION  VERSION_STAMP = V0001.000\n", TS_FORMAT_PRMTOP},
        {"PSF EXT\r\n\r\n 1 !NTITLE\r\n REMARKS one\r\n", TS_FORMAT_PSF},
        {DATA, TS_FORMAT_LAMMPS_DATA},
        {"Water\r\n 1\r\n    1SOL     OW    1   1.000   1.000   1.000\r\n", TS_FORMAT_GRO},
        {"TITLE     Water\nATOM      1  OW  SOL     1       1.000   1.000   1.000\n", TS_FORMAT_PDB},
        {"* Water\n*\n    1\n    1    1 TIP3 OH2    1.00000   1.00000   1.00000 W    1\n", TS_FORMAT_CHARMM_CRD},
        {GRO, TS_FORMAT_GRO},
        {RESTART, TS_FORMAT_AMBER_RESTART},
        {"CDF\2", TS_FORMAT_AMBER_RESTART},
        {"\x89HDF\r\n", TS_FORMAT_CHECKPOINT},
        {"1\n\nAr 1.0 1.0 1.0\n", TS_FORMAT_UNKNOWN},
        {"[system]\ntopology = a.top\n", TS_FORMAT_UNKNOWN},
        {"", TS_FORMAT_UNKNOWN},
    };
    static const char *const names[] = {"system", "system.2.gz"};
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        for (size_t n = 0; n < COUNT_OF(names); n++) {
            write_file(names[n], cases[c].text);
            if (ts_format_of(names[n]) != cases[c].format)
                fail_msg("format %d for %s", ts_format_of(names[n]), cases[c].text);
            assert_int_equal(ts_is_lammps_data(names[n]), cases[c].format == TS_FORMAT_LAMMPS_DATA);
            assert_int_equal(ts_is_checkpoint(names[n]), cases[c].format == TS_FORMAT_CHECKPOINT);
        }
}

static void a_name_that_tells_needs_no_file(void **state)
{
    (void)state;
    assert_true(ts_is_lammps_data("runs/data.argon") && ts_is_lammps_data("data.argon.gz"));
    assert_false(ts_is_lammps_data("data.gro") || ts_is_lammps_data("data.d/argon"));
    assert_int_equal(ts_format_of("data.prmtop.gz"), TS_FORMAT_PRMTOP);
    assert_int_equal(ts_format_of("absent"), TS_FORMAT_UNKNOWN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(content_tells_the_format_where_the_name_does_not),
        cmocka_unit_test(a_name_that_tells_needs_no_file),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
