/* The cheapest plan that meets the accuracy. For each order and polynomial, bisection on the mesh spacing finds the
 * coarsest mesh that will do, and the lengths just above it are searched for faster transforms. */
#include "src/ewald/force_error.h"
#include "src/ewald/split.h"
#include "src/model/unit_systems.h"

#include <string.h>

/* The error of one configuration scatters by a few per cent about the expected one. */
#define MARGIN 0.95

/* The error of the polynomial fit to the Gaussian is the same in every molecule, so it adds up in the energy and the
 * pressure. It may take only this fraction of the allowed error. */
#define FIT_FRACTION 0.1

/* The mesh spacings that are tried, in cutoffs. */
#define COARSEST_SPACING 0.4
#define FINEST_SPACING 0.02

/* Kernels index their rank's part of a mesh in 32 bits. */
#define MOST_POINTS ((double)INT32_MAX)
enum { MOST_LENGTH = TS_LONGEST_MESH_AXIS, LENGTHS_COMPARED = 6 };

typedef struct {
    const ts_settings *settings;
    double cutoff_nm;
    const ts_box *box;
    const ts_charge_sums *charges;
    const ts_ewald_costs *costs;
    double target; /* kJ/mol/nm */
} problem;

static bool grid_is_given(const problem *p)
{
    return p->settings->pme_grid[0] > 0;
}

/* Then nothing is left for the accuracy to choose. */
static bool all_is_given(const problem *p)
{
    return grid_is_given(p) && p->settings->pme_order && p->settings->pme_alpha_per_nm > 0;
}

/* An accuracy in the run file's units. */
static double as_written(const problem *p, double accuracy)
{
    return ts_in_units(p->settings->units, TS_PME_ACCURACY, accuracy);
}

static double mesh_points(const int32_t grid[3])
{
    return (double)grid[0] * grid[1] * grid[2];
}

static bool has_small_factors(int length)
{
    for (int factor = 2; factor <= 7; factor++)
        while (length % factor == 0)
            length /= factor;
    return length == 1;
}

/* The first length from `least` on that the back end transforms well, or MOST_LENGTH + 1. */
static int next_length(const problem *p, double least)
{
    int length = (int)ceil(fmin(least, MOST_LENGTH + 1));
    while (length <= MOST_LENGTH && !(has_small_factors(length) && p->costs->length_penalty(length) > 0))
        length++;
    return length;
}

static bool is_possible(const problem *p, const int32_t grid[3])
{
    return mesh_points(grid) <= MOST_POINTS * (1 + p->costs->other_ranks) && grid[0] <= MOST_LENGTH &&
           grid[1] <= MOST_LENGTH && grid[2] <= MOST_LENGTH;
}

/* Aliasing along an axis depends on the edge over its number of points, whatever the cell's angles. */
static void set_spacing(const problem *p, double spacing_in_cutoffs, ts_ewald_plan *plan)
{
    for (int d = 0; d < 3; d++) {
        const double points = ts_box_edge(p->box, d) / (spacing_in_cutoffs * plan->cutoff_nm);
        plan->grid[d] = next_length(p, fmax(points, 2 * plan->order));
    }
}

/* The best band edge for the prolate split lies a little above the mesh's highest frequency, averaged over the axes as
 * their errors add. It is higher for neutral molecules, which carry little charge in long waves. The optimum is flat.
 */
static void match_bandwidth(const problem *p, ts_ewald_plan *plan)
{
    if (plan->alpha_per_nm > 0)
        return;
    const int exponent = 2 * plan->order - 2;
    double mean = 0;
    for (int d = 0; d < 3; d++)
        mean += pow(ts_box_edge(p->box, d) / (plan->grid[d] * plan->cutoff_nm), exponent) / 3;
    const double neutral_fraction = fmax(1 - ts_charge_structure(p->charges, 0), 0);
    plan->bandwidth = (1.1 + 0.2 * neutral_fraction) * TS_PI /
                      fmin(fmax(pow(mean, 1.0 / exponent), FINEST_SPACING), COARSEST_SPACING);
}

static double expected_error(const problem *p, ts_ewald_plan *plan)
{
    match_bandwidth(p, plan);
    return ts_ewald_force_error(plan, p->box, p->charges);
}

static double mesh_cost(const problem *p, const int32_t grid[3])
{
    double penalty = 0;
    for (int d = 0; d < 3; d++)
        penalty += fmax(p->costs->length_penalty(grid[d]), 1) / 3;
    const double odd = grid[0] % 2 ? p->costs->odd_x : 0;
    return p->costs->per_mesh_point * mesh_points(grid) * penalty + odd;
}

static double particle_cost(const problem *p, const ts_ewald_plan *plan)
{
    const double atoms = p->charges->atoms, sphere = 4 * TS_PI / 3 * pow(plan->cutoff_nm, 3);
    const double pairs = atoms * atoms * sphere / (2 * ts_box_volume(p->box));
    return p->costs->per_stencil_point * fmax(atoms, p->costs->fewest_atoms) * pow(plan->order, 3) +
           p->costs->per_pair_term * pairs * plan->terms;
}

/* A somewhat finer mesh may transform faster. */
static void prefer_fast_lengths(const problem *p, int32_t grid[3])
{
    int32_t lengths[3][LENGTHS_COMPARED];
    for (int d = 0; d < 3; d++)
        for (int i = 0; i < LENGTHS_COMPARED; i++)
            lengths[d][i] = i ? next_length(p, lengths[d][i - 1] + 1) : grid[d];
    for (int x = 0; x < LENGTHS_COMPARED; x++)
        for (int y = 0; y < LENGTHS_COMPARED; y++)
            for (int z = 0; z < LENGTHS_COMPARED; z++) {
                const int32_t other[3] = {lengths[0][x], lengths[1][y], lengths[2][z]};
                if (is_possible(p, other) && mesh_cost(p, other) < mesh_cost(p, grid))
                    for (int d = 0; d < 3; d++)
                        grid[d] = other[d];
            }
}

/* Gives `plan` the cheapest mesh that meets the target, and returns false if there is none within `budget`. */
static bool find_mesh(const problem *p, double budget, ts_ewald_plan *plan)
{
    if (grid_is_given(p))
        return mesh_cost(p, plan->grid) < budget && expected_error(p, plan) <= p->target;
    ts_ewald_plan trial = *plan, failed = *plan, passed = *plan;
    double coarse = COARSEST_SPACING, fine = FINEST_SPACING;
    while (coarse > 1.005 * fine) {
        const double spacing = sqrt(coarse * fine);
        set_spacing(p, spacing, &trial);
        if (!is_possible(p, trial.grid) || p->costs->per_mesh_point * mesh_points(trial.grid) >= budget ||
            memcmp(trial.grid, passed.grid, sizeof trial.grid) == 0) {
            fine = spacing;
        } else if (memcmp(trial.grid, failed.grid, sizeof trial.grid) == 0 || expected_error(p, &trial) > p->target) {
            coarse = spacing;
            failed = trial;
        } else {
            fine = spacing;
            passed = trial;
        }
    }
    if (passed.grid[0] == 0)
        return false;
    *plan = passed;
    prefer_fast_lengths(p, plan->grid);
    if (expected_error(p, plan) > p->target)
        *plan = passed;
    return mesh_cost(p, plan->grid) < budget;
}

static ts_ewald_plan plan_as_given(const problem *p, int order, int terms)
{
    const ts_settings *settings = p->settings;
    return (ts_ewald_plan){.grid = {settings->pme_grid[0], settings->pme_grid[1], settings->pme_grid[2]},
                           .order = order,
                           .terms = terms,
                           .cutoff_nm = p->cutoff_nm,
                           .alpha_per_nm = settings->pme_alpha_per_nm};
}

static int lowest_order(const problem *p)
{
    return p->settings->pme_order ? p->settings->pme_order : TS_MIN_PME_ORDER;
}

/* A stencil must not wrap onto itself. */
static int highest_order(const problem *p)
{
    int order = p->settings->pme_order ? p->settings->pme_order : TS_MAX_PME_ORDER;
    for (int d = 0; d < 3 && grid_is_given(p); d++)
        order = p->settings->pme_grid[d] < order ? p->settings->pme_grid[d] : order;
    return order;
}

static bool find_cheapest(const problem *p, ts_ewald_plan *best)
{
    static const int terms[] = {TS_EWALD_SHORT, TS_EWALD_MEDIUM, TS_EWALD_LONG};
    double least_cost = INFINITY;
    for (size_t t = 0; t < sizeof terms / sizeof *terms; t++)
        for (int order = lowest_order(p); order <= highest_order(p); order++) {
            ts_ewald_plan plan = plan_as_given(p, order, terms[t]);
            if (ts_ewald_fit_error(&plan, p->box, p->charges) > FIT_FRACTION * p->target)
                break;
            const double particles = particle_cost(p, &plan);
            if (find_mesh(p, least_cost - particles, &plan)) {
                least_cost = particles + mesh_cost(p, plan.grid);
                *best = plan;
            }
        }
    return isfinite(least_cost);
}

static ts_status check_grid(const problem *p, ts_error *err)
{
    const ts_ewald_plan plan = plan_as_given(p, 0, 0);
    const ts_origin *origin = ts_setting_origin(p->settings, "pme.grid");
    if (highest_order(p) < lowest_order(p)) {
        ts_fail(err, TS_BAD_INPUT, origin, "the PME grid %d %d %d is too small for splines of order %d", plan.grid[0],
                plan.grid[1], plan.grid[2], lowest_order(p));
        return ts_advise(err, "use at least %d points along each axis", lowest_order(p));
    }
    if (!is_possible(p, plan.grid)) {
        ts_fail(err, TS_BAD_INPUT, origin, "the PME grid %d %d %d is too large", plan.grid[0], plan.grid[1],
                plan.grid[2]);
        return ts_advise(err, "use fewer than 2^31 points for each rank, and at most %d along an axis", MOST_LENGTH);
    }
    return TS_OK;
}

static ts_status check_settings(const problem *p, ts_error *err)
{
    const ts_settings *settings = p->settings;
    const double alpha = settings->pme_alpha_per_nm, cutoff = p->cutoff_nm;
    if (lowest_order(p) < TS_MIN_PME_ORDER || lowest_order(p) > TS_MAX_PME_ORDER) {
        ts_fail(err, TS_BAD_INPUT, ts_setting_origin(settings, "pme.order"), "there are no PME splines of order %d",
                settings->pme_order);
        return ts_advise(err, "use %d to %d", TS_MIN_PME_ORDER, TS_MAX_PME_ORDER);
    }
    if (alpha != 0 && !(alpha * cutoff >= TS_LEAST_ALPHA_CUTOFF && alpha * cutoff <= TS_MOST_ALPHA_CUTOFF)) {
        ts_fail(err, TS_BAD_INPUT, ts_setting_origin(settings, "pme.alpha"),
                "alpha %g /nm does not suit a cutoff of %g nm", alpha, cutoff);
        return ts_advise(err, "use about %.2g /nm, or leave alpha out", 3.2 / cutoff);
    }
    const double finest = 2 * ts_ewald_rounding_error(cutoff, p->box, p->charges) / TS_UNIT_FORCE;
    if (!all_is_given(p) && !(settings->pme_accuracy > finest)) {
        ts_fail(err, TS_BAD_INPUT, ts_setting_origin(settings, "pme.accuracy"),
                "a PME accuracy of %g is beyond %s precision for these charges", as_written(p, settings->pme_accuracy),
                BY_PRECISION("single", "double"));
        return ts_advise(err, "use %.1e or more%s", as_written(p, 1.1 * finest),
                         BY_PRECISION(", or set forces.precision = double", ""));
    }
    return grid_is_given(p) ? check_grid(p, err) : TS_OK;
}

/* The plan with the least error that the settings allow. */
static ts_ewald_plan most_accurate(const problem *p)
{
    ts_ewald_plan plan = plan_as_given(p, highest_order(p), TS_EWALD_LONG);
    if (!grid_is_given(p))
        set_spacing(p, FINEST_SPACING, &plan);
    return plan;
}

static ts_status refuse(const problem *p, double least_error, ts_error *err)
{
    const ts_settings *settings = p->settings;
    ts_ewald_plan coarsest = plan_as_given(p, lowest_order(p), TS_EWALD_SHORT);
    set_spacing(p, COARSEST_SPACING, &coarsest);
    if (!grid_is_given(p) && (least_error <= p->target || !is_possible(p, coarsest.grid))) {
        ts_fail(err, TS_BAD_INPUT, ts_setting_origin(settings, "pme.accuracy"),
                "a PME accuracy of %g needs a mesh of over 2^31 points a rank, or over %d along an axis, in this box",
                as_written(p, settings->pme_accuracy), MOST_LENGTH);
        return ts_advise(err, "raise %s or pme.accuracy, or use a smaller box", ts_coulomb_cutoff_key(settings));
    }
    const char *key = grid_is_given(p)                 ? "pme.grid"
                      : settings->pme_alpha_per_nm > 0 ? "pme.alpha"
                      : settings->pme_order            ? "pme.order"
                                                       : ts_coulomb_cutoff_key(settings);
    ts_fail(err, TS_BAD_INPUT, ts_setting_origin(settings, key),
            "with these PME settings the accuracy is %.1e at best, and pme.accuracy is %g",
            as_written(p, least_error / TS_UNIT_FORCE), as_written(p, settings->pme_accuracy));
    return ts_advise(err, "change %s, or set pme.accuracy to %.1e or more", key,
                     as_written(p, 1.1 * least_error / (MARGIN * TS_UNIT_FORCE)));
}

ts_status ts_ewald_choose(const ts_settings *settings, double cutoff_nm, const ts_box *box,
                          const ts_charge_sums *charges, const ts_ewald_costs *costs, ts_ewald_plan *plan,
                          ts_error *err)
{
    problem p = {settings, cutoff_nm, box, charges, costs, MARGIN * settings->pme_accuracy * TS_UNIT_FORCE};
    TS_TRY(check_settings(&p, err));
    if (find_cheapest(&p, plan))
        return TS_OK;
    ts_ewald_plan nearest = most_accurate(&p);
    const double least_error = expected_error(&p, &nearest);
    const bool accuracy_is_given = ts_setting_origin(settings, "pme.accuracy") != &settings->run_file;
    const bool runs_as_asked = all_is_given(&p) || (!accuracy_is_given && grid_is_given(&p) && settings->pme_order);
    if (!runs_as_asked)
        return refuse(&p, least_error, err);
    /* The user chose the mesh, so it only remains to find the shortest polynomial that adds little to its error. */
    p.target = least_error / MARGIN;
    return find_cheapest(&p, plan) ? TS_OK : refuse(&p, least_error, err);
}
