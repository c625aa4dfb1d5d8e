#include "src/device/line_plan.h"

#include "src/base/constants.h"
#include "src/model/settings.h"

#define LIST_RADIX(radix) radix,
static const int RADICES[] = {TS_BUTTERFLIES(LIST_RADIX)};
enum { N_RADICES = sizeof RADICES / sizeof *RADICES, LONGEST_QUICK_SUM = 13 };

/* Takes the largest radix that fits, up to RADICES[most], again and again. Returns how many, or 0 if that fails. */
static int factorise(int length, int most, int radix[TS_MOST_LINE_RADICES])
{
    for (int level = 0; level < TS_MOST_LINE_RADICES - 1; level++) {
        int i = most;
        while (length % RADICES[i])
            i--;
        radix[level] = RADICES[i];
        length /= RADICES[i];
        if (length == 1)
            return level + 1;
    }
    return 0;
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

ts_line_plan ts_factorise_line(int length)
{
    const int rest = factor_without_butterfly(length);
    ts_line_plan plan = {.length = length, .ends_in_sums = rest > 1};
    int most = N_RADICES - 1;
    const int fewest = factorise(length / rest, most, plan.radix);
    /* Smaller radices keep more threads busy. */
    for (int i = most - 1; i > 0; i--)
        most = factorise(length / rest, i, plan.radix) == fewest ? i : most;
    plan.n_radices = factorise(length / rest, most, plan.radix);
    if (plan.ends_in_sums)
        plan.radix[plan.n_radices++] = rest;
    return plan;
}

/* The digits of a butterfly's number, in the earlier stages' radices, are its frequency's in reverse. */
static int32_t frequency_of(const ts_line_plan *plan, int butterfly)
{
    int32_t frequency = 0;
    for (int level = plan->n_radices - 2; level >= 0; butterfly /= plan->radix[level--])
        frequency = frequency * plan->radix[level] + butterfly % plan->radix[level];
    return frequency;
}

ts_line_plan ts_plan_line(int length, ts_real *roots, int32_t *frequency)
{
    ts_line_plan plan = ts_factorise_line(length);
    plan.roots = roots;
    plan.frequency = frequency;
    for (int k = 0; k < length; k++, roots += 2) {
        roots[0] = (ts_real)cos(2 * TS_PI * k / length);
        roots[1] = (ts_real)-sin(2 * TS_PI * k / length);
        frequency[k] = frequency_of(&plan, k);
    }
    return plan;
}
