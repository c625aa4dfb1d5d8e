/* Schedules of temperature, and the keys that shape an ensemble. */
#include "io/settings/record.h"
#include "src/model/temperatures.h"
#include "tests/unit/run_file_fixture.h"

#define DYNAMICS CUTOFF "[dynamics]\nsteps = 1000\n"
#define BATH DYNAMICS "thermostat = bussi\ntemperature = "
#define MEMBRANE BATH "300 K\nbarostat = semi-isotropic\n"

static double target_k(int64_t step)
{
    const ts_target_kt kt = ts_target_kt_of(&settings, ts_run_temperature(&settings));
    return target_kt_at(&kt, step) / TS_BOLTZMANN_KJ_MOL_K;
}

static void a_schedule_is_linear_between_its_points_and_jumps_at_its_step(void **state)
{
    (void)state;
    assert_read(read_run_file(BATH "100K AT 0.1ps ,300 K\tat  700 fs, 50 K at 0.7 ps, 60 K at 0.9 ps", NULL));
    static const double expected[][2] = {{0, 100}, {50, 100}, {200, 200}, {347, 298}, {350, 50}, {400, 55}, {9e9, 60}};
    for (size_t e = 0; e < COUNT_OF(expected); e++)
        assert_near(target_k((int64_t)expected[e][0]), expected[e][1]);
    assert_read(read_run_file(BATH "0 K at -1 ps, 200 K at 1 ps", NULL));
    assert_near(ts_drawn_temperature_k(&settings), 100);
}

static void a_schedule_repeats_and_climbs_in_stairs(void **state)
{
    (void)state;
    assert_read(read_run_file(BATH "100 K at 0 ps, 400 K at 0.3 ps, 200 K at 0.7 ps, repeat", NULL));
    assert_near(target_k(349), 201);
    assert_near(target_k(350), 100);
    assert_near(target_k(3500000000 + 75), 250);
    assert_read(read_run_file(BATH "25 K at 0 ps, 300 K at 3.3 ps, every 0.3 ps", NULL));
    for (int64_t stair = 1; stair < 12; stair++) {
        assert_near(target_k(150 * stair - 1), 25.0 * (double)stair);
        assert_near(target_k(150 * stair), 25.0 * (double)(stair + 1));
    }
}

static void the_first_thermostat_stands_in_for_the_runs_temperature(void **state)
{
    (void)state;
    assert_read(read_run_file(DYNAMICS "barostat = isotropic\nvelocities = random\n"
                                       "[thermostat b]\natoms = water\nmethod = bussi\ntemperature = 1 K\n"
                                       "[thermostat a]\natoms = protein\nmethod = bussi\ntemperature = 100 to 200 K\n",
                              NULL));
    assert_near(target_k(500), 150);
    assert_near(ts_drawn_temperature_k(&settings), 100);
    assert_read(read_run_file(BATH "300 K", "dynamics.velocity_temperature=0 K"));
    assert_true(ts_drawn_temperature_k(&settings) == 0);
}

static void the_keys_read_back_from_their_record(void **state)
{
    (void)state;
    static const char all[] =
        "[forces]\ntail_correction = energy\ntail_pairs = not-excluded\nslab_correction = yes\n" BATH
        "1 K at 0 ps, 303.15 K at 0.1 ns, every 30 fs, repeat\nvelocity_temperature = 0 K\n"
        "barostat = semi-isotropic\nnormal_axis = x\nsurface_tension = 123 bar*nm\n"
        "pressure = none 1 1 bar\ncompressibility = none 3e-4 3e-4 /bar\n"
        "[com_motion a]\natoms = water\n";
    assert_record_reads_back(all, NULL);
    assert_record_reads_back(all, "system.units=real");
    assert_read(read_run_file(MEMBRANE, "dynamics.surface_tension=4 dyn/cm"));
    assert_near(*value_of("dynamics.surface_tension"), 40);
}

static void a_restart_may_lengthen_a_schedule_but_not_change_it(void **state)
{
    (void)state;
    assert_read(read_run_file(BATH "1 K at 0 ps, 2 K at 1 ps", NULL));
    json_t *record = ts_settings_to_json(&settings);
    json_object_del(json_object_get(record, "forces"), "slab_correction"); /* as in one that is older than the key */
    assert_read(resume_run_file("", "dynamics.steps=5000", record));
    assert_near(target_k(250), 1.5);
    assert_refused(resume_run_file("", "dynamics.temperature=1 K at 0 ps, 2 K at 2 ps", record), "put it back");
    assert_refused(resume_run_file("", "forces.slab_correction=yes", record), "cannot change the physics");
    json_decref(record);
}

static void what_makes_no_sense_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {BATH "1 K at 2 ps, 2 K at 1 ps", "'2 K at 1 ps' in the schedule of dynamics.temperature is earlier"},
        {BATH "1 K at 0 ps, 2 K", "'2 K' in the schedule"},
        {BATH "1 at 0 ps", "such as 0 K at 0 ps"},
        {BATH "1 K at 0 ps 2 K at 1 ps", "with commas between them"},
        {BATH "-1 K at 0 ps", "out of range"},
        {BATH "1 K at 0 ps, repeat", "cannot repeat"},
        {BATH "1 K at 0 ps, every 0 ps", "'every 0 ps'"},
        {DYNAMICS "temperature = 1 K at 0 ps, 2 K at 1 ps", "only a thermostat can follow"},
        {DYNAMICS "thermostat = nose-hoover\ntemperature = 9 K at 0 ps, 0 K at 1 ps, 9 K at 2 ps", "above zero"},
        {DYNAMICS "[thermostat a]\natoms = all\nmethod = bussi", "a thermostat needs a temperature"},
        {BATH "1 K\nbarostat = isotropic\nsurface_tension = 1 mN/m", "needs barostat = semi-isotropic"},
        {MEMBRANE "surface_tension = 1 bar", "mN/m, dyn/cm or bar*nm"},
        {MEMBRANE "surface_tension = 1 mN/m\npressure = none none 1 bar", "cannot act on a constant area"},
        {MEMBRANE "normal_axis = y\npressure = 1 1 2 bar", "differs between x and z"},
        {MEMBRANE "compressibility = 1 2 1 /GPa", "compressibility differs between x and y"},
        {MEMBRANE "compressibility = 1 1 none /GPa", "is none along z"},
        {CUTOFF "slab_correction = yes\ncoulomb = truncate", "corrects PME alone"},
    };
    for (size_t c = 0; c < COUNT_OF(cases); c++)
        assert_refused(read_run_file(cases[c][0], NULL), cases[c][1]);
    char text[2048] = BATH;
    for (int point = 0; point <= TS_SCHEDULE_POINTS; point++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "1 K at %d ps, ", point);
    assert_refused(read_run_file(text, NULL), "more than 64 points");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_schedule_is_linear_between_its_points_and_jumps_at_its_step),
        cmocka_unit_test(a_schedule_repeats_and_climbs_in_stairs),
        cmocka_unit_test(the_first_thermostat_stands_in_for_the_runs_temperature),
        cmocka_unit_test(the_keys_read_back_from_their_record),
        cmocka_unit_test(a_restart_may_lengthen_a_schedule_but_not_change_it),
        cmocka_unit_test(what_makes_no_sense_is_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, remove_scratch_folder);
}
