#include "src/base/constants.h"
#include "src/model/unit_systems.h"
#include "tests/unit/input_fixture.h"

static double reduced(ts_dimension dimension)
{
    return ts_unit_factor(TS_UNITS_LJ, dimension);
}

static void md_units_are_the_engines(void **state)
{
    (void)state;
    for (ts_dimension dimension = 0; dimension < TS_DIMENSIONS; dimension++)
        assert_true(ts_unit_factor(TS_UNITS_MD, dimension) == 1);
}

static void real_and_metal_give_the_known_constants(void **state)
{
    (void)state;
    const double coulomb_kj_angstrom_mol = 10 * TS_COULOMB_KJ_NM_MOL;
    assert_float_equal(ts_in_units(TS_UNITS_REAL, TS_ENERGY, coulomb_kj_angstrom_mol), 332.06371, 1e-4);
    assert_float_equal(ts_in_units(TS_UNITS_METAL, TS_ENERGY, coulomb_kj_angstrom_mol), 14.399645, 1e-5);
    assert_near(ts_unit_factor(TS_UNITS_REAL, TS_VELOCITY), 100);
    assert_near(ts_unit_factor(TS_UNITS_REAL, TS_FORCE), 41.84);
    assert_near(ts_in_units(TS_UNITS_REAL, TS_PRESSURE, 1.01325), 1);
    assert_near(ts_in_units(TS_UNITS_METAL, TS_DENSITY, 8960), 8.96);
}

static void reduced_units_make_every_constant_one(void **state)
{
    (void)state;
    const double energy = reduced(TS_ENERGY);
    assert_near(TS_BOLTZMANN_KJ_MOL_K * reduced(TS_TEMPERATURE), energy);
    assert_near(TS_COULOMB_KJ_NM_MOL * pow(reduced(TS_CHARGE), 2) / reduced(TS_LENGTH), energy);
    assert_near(reduced(TS_MASS) * pow(reduced(TS_VELOCITY), 2), energy);
    assert_near(reduced(TS_PRESSURE) / TS_BAR_PER_KJ_MOL_NM3 * reduced(TS_VOLUME), energy);
    assert_near(reduced(TS_DENSITY) / TS_KG_M3_PER_AMU_NM3 * reduced(TS_VOLUME), reduced(TS_MASS));
    assert_near(reduced(TS_PME_ACCURACY) * TS_COULOMB_KJ_NM_MOL / 0.01, reduced(TS_FORCE));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(md_units_are_the_engines),
        cmocka_unit_test(real_and_metal_give_the_known_constants),
        cmocka_unit_test(reduced_units_make_every_constant_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
