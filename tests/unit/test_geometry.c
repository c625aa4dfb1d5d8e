#include "decomp/geometry.h"
#include "decomp/partition.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { RANKS = 10 };

static const ts_box BOX = {{{4, 0, 0}, {0, 4, 0}, {0, 0, 10}}};
static const double BORDERS[] = {0, 0.3, 1, /* y */ 0, 1, /* z */ 0, 0.04, 0.08, 0.12, 0.5, 1};
static const ts_domain_grid GRID = {{2, 1, 5}, BORDERS};
static const bool PERIODIC[3] = {true, true, true}, OPEN[3] = {false, false, false};

static void thin_domains_get_as_many_shells_as_they_need(void **state)
{
    (void)state;
    const ts_halo_shape halo = ts_shape_halo(&GRID, &BOX, PERIODIC, 1, 0, false);
    assert_memory_equal(halo.shells, ((int[]){1, 0, 3}), sizeof halo.shells);
    assert_true(halo.wraps[1]);
    assert_int_equal(ts_shape_halo(&GRID, &BOX, PERIODIC, 1, 0.15, false).shells[2], 4);
}

static void both_ends_of_a_link_agree(void **state)
{
    (void)state;
    for (int is_open = 0; is_open < 2; is_open++) {
        const ts_halo_shape halo = ts_shape_halo(&GRID, &BOX, is_open ? OPEN : PERIODIC, 1, 0.1, false);
        for (int rank = 0; rank < RANKS; rank++)
            for (int i = 0; i < halo.n_links; i++) {
                const ts_link link = ts_link_of(&halo, rank, i);
                assert_true(link.to == TS_NO_DOMAIN || ts_link_of(&halo, link.to, i).from == rank);
                assert_true(link.from == TS_NO_DOMAIN || ts_link_of(&halo, link.from, i).to == rank);
            }
    }
}

static double sent_volume(int rank, ts_link link)
{
    int cell[3];
    ts_domain_of_rank(GRID.count, rank, cell);
    double volume = 1;
    for (int axis = 0; axis < 3; axis++) {
        const double top = fmin(link.limit[axis], ts_border(&GRID, axis, cell[axis] + 1));
        volume *= fmax(top - ts_border(&GRID, axis, cell[axis]), 0);
    }
    return volume;
}

static void the_links_fill_each_halo_once(void **state)
{
    (void)state;
    const ts_halo_shape halo = ts_shape_halo(&GRID, &BOX, PERIODIC, 1, 0, false);
    for (int rank = 0; rank < RANKS; rank++) {
        int cell[3];
        ts_domain_of_rank(GRID.count, rank, cell);
        const double x = ts_border(&GRID, 0, cell[0] + 1) - ts_border(&GRID, 0, cell[0]);
        const double z = ts_border(&GRID, 2, cell[2] + 1) - ts_border(&GRID, 2, cell[2]);
        double received = 0;
        for (int i = 0; i < halo.n_links; i++) {
            const int from = ts_link_of(&halo, rank, i).from;
            received += from == TS_NO_DOMAIN ? 0 : sent_volume(from, ts_link_of(&halo, from, i));
        }
        assert_true(fabs(received - ((x + 0.25) * (z + 0.1) - x * z)) < 1e-12);
    }
}

static void a_brick_covers_its_domain_with_the_margin_and_the_stencil(void **state)
{
    (void)state;
    const ts_brick brick = ts_brick_of(&GRID, &BOX, (int[]){40, 40, 100}, 4, 0.45, 3);
    assert_memory_equal(brick.first, ((int[]){0, 0, 99}), sizeof brick.first);
    assert_memory_equal(brick.count, ((int[]){40, 40, 18}), sizeof brick.count);
}

static void every_grid_of_a_rank_count_comes_once(void **state)
{
    (void)state;
    const int expected[][3] = {{1, 1, 4}, {1, 2, 2}, {1, 4, 1}, {2, 1, 2}, {2, 2, 1}, {4, 1, 1}};
    int grid[3] = {0};
    for (size_t k = 0; k < sizeof expected / sizeof *expected; k++) {
        assert_true(ts_next_domain_grid(4, grid));
        assert_memory_equal(grid, expected[k], sizeof grid);
    }
    assert_false(ts_next_domain_grid(4, grid));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thin_domains_get_as_many_shells_as_they_need),
        cmocka_unit_test(both_ends_of_a_link_agree),
        cmocka_unit_test(the_links_fill_each_halo_once),
        cmocka_unit_test(a_brick_covers_its_domain_with_the_margin_and_the_stencil),
        cmocka_unit_test(every_grid_of_a_rank_count_comes_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
