#include "src/device/line_plan.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static ts_real roots[2 * TS_LONGEST_MESH_LINE];
static int32_t frequency[TS_LONGEST_MESH_LINE];

static void every_length_is_its_radices_product_and_has_each_frequency_once(void **state)
{
    (void)state;
    for (int length = 1; length <= TS_LONGEST_MESH_LINE; length++) {
        const ts_line_plan plan = ts_plan_line(length, roots, frequency);
        assert_in_range(plan.n_radices, 1 + plan.ends_in_sums, TS_MOST_LINE_RADICES);
        int product = 1;
        for (int level = 0; level < plan.n_radices; level++)
            product *= plan.radix[level];
        assert_int_equal(product, length);
        const int butterflies = length / plan.radix[plan.n_radices - 1];
        bool is_taken[TS_LONGEST_MESH_LINE] = {false};
        for (int b = 0; b < butterflies; b++) {
            assert_in_range(frequency[b], 0, butterflies - 1);
            assert_false(is_taken[frequency[b]]);
            is_taken[frequency[b]] = true;
        }
    }
}

static void radices_are_few_and_even(void **state)
{
    (void)state;
    assert_memory_equal(ts_plan_line(80, roots, frequency).radix, ((int[]){10, 8}), 2 * sizeof(int));
    assert_memory_equal(ts_plan_line(96, roots, frequency).radix, ((int[]){6, 4, 4}), 3 * sizeof(int));
    assert_true(ts_line_is_quick(52));
    assert_false(ts_line_is_quick(121));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_is_its_radices_product_and_has_each_frequency_once),
        cmocka_unit_test(radices_are_few_and_even)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
