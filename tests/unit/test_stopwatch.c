#include "run/session/stopwatch.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void the_warm_up_the_checkpoints_and_the_last_interval_are_left_out(void **state)
{
    (void)state;
    ts_stopwatch watch = ts_stopwatch_start(500, 10);
    assert_false(ts_stopwatch_lap(&watch, 500, 10));
    assert_true(ts_stopwatch_lap(&watch, 600, 13));
    watch.checkpoint_seconds += 7;
    assert_false(ts_stopwatch_lap(&watch, 1000, 22));
    const ts_stretch timed = ts_stopwatch_read(&watch, 1100, 30);
    assert_int_equal(timed.steps, 400);
    assert_true(timed.seconds == 2);
}

static void a_short_run_is_timed_whole(void **state)
{
    (void)state;
    ts_stopwatch watch = ts_stopwatch_start(0, 0);
    assert_true(ts_stopwatch_lap(&watch, TS_WARM_UP_STEPS, 0.25));
    ts_stopwatch_lap(&watch, 1100, 0.5);
    watch.checkpoint_seconds += 2;
    const ts_stretch timed = ts_stopwatch_read(&watch, 1200, 2.75);
    assert_int_equal(timed.steps, 1200);
    assert_true(timed.seconds == 0.75);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_warm_up_the_checkpoints_and_the_last_interval_are_left_out),
        cmocka_unit_test(a_short_run_is_timed_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
