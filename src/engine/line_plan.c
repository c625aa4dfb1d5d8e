#include "src/engine/line_plan.h"

#include "src/base/constants.h"

#define LIST_RADIX(radix) radix,
static const int RADICES[] = {TS_BUTTERFLIES(LIST_RADIX)};
enum { N_RADICES = sizeof RADICES / sizeof *RADICES, LONGEST_QUICK_SUM = 13 };

/* Writes `length` as a product of `stages` radices, the largest of which is as small as it can be. */
static bool factorise(int length, int stages, int most, int *radix)
{
    if (stages == 0)
        return length == 1;
    for (int i = 0; i < N_RADICES && RADICES[i] <= most; i++) {
        *radix = RADICES[i];
        if (length % *radix == 0 && factorise(length / *radix, stages - 1, *radix, radix + 1))
            return true;
    }
    return false;
}

static int factor_without_butterfly(int length)
{
    for (int i = 1; i < N_RADICES; i++)
        while (length % RADICES[i] == 0)
            length /= RADICES[i];
    return length;
}

bool ts_line_is_quick(int length)
{
    return length <= TS_LONGEST_MESH_LINE && factor_without_butterfly(length) <= LONGEST_QUICK_SUM;
}

ts_status ts_check_line_lengths(const int grid[3], const ts_settings *settings, ts_error *err)
{
    if (grid[0] <= TS_LONGEST_MESH_LINE && grid[1] <= TS_LONGEST_MESH_LINE && grid[2] <= TS_LONGEST_MESH_LINE)
        return TS_OK;
    ts_fail(err, TS_BAD_INPUT, ts_setting_origin(settings, "dynamics.reproducible"),
            "the mesh is %d x %d x %d, and reproducible = yes takes edges of up to %d points on a GPU", grid[0],
            grid[1], grid[2], TS_LONGEST_MESH_LINE);
    return ts_advise(err, "use a coarser pme.grid, or --device cpu");
}

static void choose_radices(ts_line_plan *plan)
{
    const int rest = factor_without_butterfly(plan->length);
    plan->n_stages = 1;
    while (!factorise(plan->length / rest, plan->n_stages, plan->length, plan->radix))
        plan->n_stages++;
    plan->ends_in_sums = rest > 1;
    if (plan->ends_in_sums)
        plan->radix[plan->n_stages++] = rest;
}

/* The digits of a butterfly's number, in the earlier stages' radices, are its frequency's in reverse. */
static int32_t frequency_of(const ts_line_plan *plan, int butterfly)
{
    int32_t frequency = 0;
    for (int stage = plan->n_stages - 2; stage >= 0; butterfly /= plan->radix[stage--])
        frequency = frequency * plan->radix[stage] + butterfly % plan->radix[stage];
    return frequency;
}

ts_line_plan ts_plan_line(int length, ts_real *roots, int32_t *frequency)
{
    ts_line_plan plan = {.length = length, .roots = roots, .frequency = frequency};
    choose_radices(&plan);
    for (int k = 0; k < length; k++, roots += 2) {
        roots[0] = (ts_real)cos(2 * TS_PI * k / length);
        roots[1] = (ts_real)-sin(2 * TS_PI * k / length);
        frequency[k] = frequency_of(&plan, k);
    }
    return plan;
}
