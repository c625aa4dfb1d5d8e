/* What the PME planner chooses, keeps and refuses. */
#include "tests/unit/ewald_fixtures.h"

#include <string.h>

enum { WATERS = 7200, ACCURACY_LINE = 11, GRID_LINE, ORDER_LINE, ALPHA_LINE };

static const ts_box cube = {{{6, 0, 0}, {0, 6, 0}, {0, 0, 6}}};

static ts_settings defaults(void)
{
    return (ts_settings){.cutoff_nm = CUTOFF_NM, .pme_accuracy = 5e-5, .run_file = ts_origin_at("run.ini", 0)};
}

static void mark_given(ts_settings *settings, const char *key, long line)
{
    const ts_origin origin = ts_origin_at("run.ini", line);
    ts_note_given(settings, key, &origin);
}

static void give_accuracy(ts_settings *settings, double accuracy)
{
    settings->pme_accuracy = accuracy;
    mark_given(settings, "pme.accuracy", ACCURACY_LINE);
}

static void give_grid(ts_settings *settings, int length)
{
    for (int d = 0; d < 3; d++)
        settings->pme_grid[d] = length;
    mark_given(settings, "pme.grid", GRID_LINE);
}

static void give_order(ts_settings *settings, int order)
{
    settings->pme_order = order;
    mark_given(settings, "pme.order", ORDER_LINE);
}

static void give_alpha(ts_settings *settings, double alpha_per_nm)
{
    settings->pme_alpha_per_nm = alpha_per_nm;
    mark_given(settings, "pme.alpha", ALPHA_LINE);
}

static ts_ewald_plan water_plan(const ts_settings *settings, const ts_ewald_costs *costs)
{
    const ts_charge_sums water = sums_of_water(WATERS);
    return plan_for(settings, &cube, &water, costs);
}

static double water_accuracy(const ts_ewald_plan *plan)
{
    const ts_charge_sums water = sums_of_water(WATERS);
    return ts_ewald_force_error(plan, &cube, &water) / UNIT_FORCE;
}

static void assert_refused(const ts_settings *settings, const ts_box *box, const char *place, const char *cause)
{
    const ts_charge_sums water = sums_of_water(WATERS);
    ts_ewald_plan plan;
    ts_error err = {0};
    assert_int_equal(ts_ewald_choose(settings, settings->cutoff_nm, box, &water, &usual_costs, &plan, &err),
                     TS_BAD_INPUT);
    if (!strstr(err.message, place) || !strstr(err.message, cause) || !strstr(err.message, "; "))
        fail_msg("\"%s\" lacks \"%s\", \"%s\" or a remedy", err.message, place, cause);
}

static void default_plan_has_the_short_polynomial_and_little_slack(void **state)
{
    (void)state;
    const ts_settings settings = defaults();
    const ts_ewald_plan plan = water_plan(&settings, &usual_costs);
    assert_int_equal(plan.terms, TS_EWALD_SHORT);
    assert_true(plan.bandwidth > 0 && plan.alpha_per_nm == 0);
    ASSERT_WITHIN(water_accuracy(&plan), 0.6 * settings.pme_accuracy, settings.pme_accuracy);
}

static void a_dearer_mesh_raises_the_order(void **state)
{
    (void)state;
    const ts_settings settings = defaults();
    ts_ewald_costs costs = usual_costs;
    costs.per_mesh_point *= 100;
    const ts_ewald_plan usual = water_plan(&settings, &usual_costs), dear = water_plan(&settings, &costs);
    assert_true(dear.order > usual.order && dear.grid[0] < usual.grid[0]);
}

static void the_gaussian_gets_a_polynomial_that_adds_little_error(void **state)
{
    (void)state;
    for (int tenths = 33; tenths <= 42; tenths++) {
        ts_settings settings = defaults();
        give_alpha(&settings, 0.1 * tenths);
        ts_ewald_plan plan = water_plan(&settings, &usual_costs);
        const double chosen = water_accuracy(&plan);
        plan.terms = TS_EWALD_LONG;
        ASSERT_WITHIN(chosen, 0, hypot(water_accuracy(&plan), 0.1 * settings.pme_accuracy));
    }
}

static double only_multiples_of_4_and_best_16(int length)
{
    if (length % 4)
        return 0;
    return length % 16 ? 5 : 1;
}

static void slow_and_forbidden_lengths_are_avoided(void **state)
{
    (void)state;
    const ts_settings settings = defaults();
    ts_ewald_costs costs = usual_costs;
    costs.length_penalty = only_multiples_of_4_and_best_16;
    const ts_ewald_plan plan = water_plan(&settings, &costs);
    for (int d = 0; d < 3; d++)
        assert_int_equal(plan.grid[d] % 16, 0);
    ASSERT_WITHIN(water_accuracy(&plan), 0, settings.pme_accuracy);
}

static void vacuum_around_water_does_not_coarsen_the_mesh(void **state)
{
    (void)state;
    ts_settings settings = defaults();
    give_order(&settings, 4);
    const ts_box slab = {{{6, 0, 0}, {0, 6, 0}, {0, 0, 60}}};
    const ts_charge_sums water = sums_of_water(WATERS);
    const ts_ewald_plan plan = plan_for(&settings, &slab, &water, &usual_costs);
    const int bulk = water_plan(&settings, &usual_costs).grid[0];
    ASSERT_WITHIN(plan.grid[0], 0.9 * bulk, 1.1 * bulk);
    ASSERT_WITHIN(plan.grid[2], 9 * bulk, 11 * bulk);
}

static void a_system_without_charge_gets_a_plan(void **state)
{
    (void)state;
    const ts_settings settings = defaults();
    const ts_charge_sums none = {.atoms = 100};
    const ts_ewald_plan plan = plan_for(&settings, &cube, &none, &usual_costs);
    assert_int_equal(plan.order, TS_MIN_PME_ORDER);
    assert_true(ts_ewald_force_error(&plan, &cube, &none) == 0);
}

static void given_settings_are_kept_and_the_rest_meet_the_accuracy(void **state)
{
    (void)state;
    for (int given = 0; given < 8; given++) {
        ts_settings settings = defaults();
        if (given & 1)
            give_grid(&settings, 53);
        if (given & 2)
            give_order(&settings, 7);
        if (given & 4)
            give_alpha(&settings, 3.47);
        const ts_ewald_plan plan = water_plan(&settings, &usual_costs);
        assert_true((plan.grid[2] == 53) == (settings.pme_grid[2] > 0));
        assert_true((plan.order == 7) == (settings.pme_order > 0));
        assert_true(plan.alpha_per_nm == settings.pme_alpha_per_nm);
        ASSERT_WITHIN(water_accuracy(&plan), 0, settings.pme_accuracy);
    }
}

static void a_coarse_mesh_runs_as_asked_unless_an_accuracy_is_given(void **state)
{
    (void)state;
    ts_settings settings = defaults();
    give_grid(&settings, 20);
    give_order(&settings, 4);
    const ts_ewald_plan plan = water_plan(&settings, &usual_costs);
    assert_true(plan.grid[0] == 20 && plan.order == 4 && water_accuracy(&plan) > settings.pme_accuracy);
    give_accuracy(&settings, settings.pme_accuracy);
    assert_refused(&settings, &cube, "run.ini:12", "at best");
}

static void grid_order_and_alpha_together_override_the_accuracy(void **state)
{
    (void)state;
    const double accuracies[] = {5e-5, 1e-12};
    for (int i = 0; i < 2; i++) {
        ts_settings settings = defaults();
        give_accuracy(&settings, accuracies[i]);
        give_grid(&settings, 32);
        give_order(&settings, 4);
        give_alpha(&settings, 3.47);
        const ts_ewald_plan plan = water_plan(&settings, &usual_costs);
        assert_true(plan.grid[0] == 32 && plan.order == 4 && plan.alpha_per_nm == 3.47);
        assert_true(water_accuracy(&plan) > settings.pme_accuracy);
    }
}

static void unusable_settings_are_refused_at_their_line(void **state)
{
    (void)state;
    const struct {
        double accuracy, alpha_per_nm;
        int grid, order;
        const char *place, *cause;
    } cases[] = {
        {.accuracy = BY_PRECISION(1e-9, 1e-12),
         .place = "run.ini:11",
         .cause = BY_PRECISION("single precision", "double precision")},
        {.grid = 3, .place = "run.ini:12", .cause = "too small"},
        {.grid = 6, .order = 8, .place = "run.ini:12", .cause = "too small"},
        {.grid = 2000, .place = "run.ini:12", .cause = "too large"},
        {.grid = 10, .place = "run.ini:12", .cause = "at best"},
        {.order = 3, .place = "run.ini:13", .cause = "order 3"},
        {.alpha_per_nm = 0.347, .place = "run.ini:14", .cause = "does not suit"},
        {.alpha_per_nm = 2, .place = "run.ini:14", .cause = "at best"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ts_settings settings = defaults();
        if (cases[i].accuracy > 0)
            give_accuracy(&settings, cases[i].accuracy);
        give_grid(&settings, cases[i].grid);
        give_order(&settings, cases[i].order);
        give_alpha(&settings, cases[i].alpha_per_nm);
        assert_refused(&settings, &cube, cases[i].place, cases[i].cause);
    }
}

static void a_box_too_large_for_any_mesh_is_refused(void **state)
{
    (void)state;
    const ts_settings settings = defaults();
    const double edges_nm[] = {1e3, 1e12};
    for (int i = 0; i < 2; i++) {
        const ts_box huge = {{{edges_nm[i], 0, 0}, {0, edges_nm[i], 0}, {0, 0, edges_nm[i]}}};
        assert_refused(&settings, &huge, "run.ini", "2^31");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(default_plan_has_the_short_polynomial_and_little_slack),
        cmocka_unit_test(a_dearer_mesh_raises_the_order),
        cmocka_unit_test(the_gaussian_gets_a_polynomial_that_adds_little_error),
        cmocka_unit_test(slow_and_forbidden_lengths_are_avoided),
        cmocka_unit_test(vacuum_around_water_does_not_coarsen_the_mesh),
        cmocka_unit_test(a_system_without_charge_gets_a_plan),
        cmocka_unit_test(given_settings_are_kept_and_the_rest_meet_the_accuracy),
        cmocka_unit_test(a_coarse_mesh_runs_as_asked_unless_an_accuracy_is_given),
        cmocka_unit_test(grid_order_and_alpha_together_override_the_accuracy),
        cmocka_unit_test(unusable_settings_are_refused_at_their_line),
        cmocka_unit_test(a_box_too_large_for_any_mesh_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
