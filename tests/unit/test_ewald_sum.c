/* PME as the plan prescribes it, against a converged Ewald sum. */
#include "tests/unit/ewald_fixtures.h"
#include "tests/unit/ewald_reference.h"

#include <float.h>

enum { SAMPLES = 4 };

static const ts_box skewed = {{{2.4, 0, 0}, {0.7, 2.2, 0}, {-0.9, 0.6, 2.6}}};

/* Several configurations of one set of charges, since the error of one so small scatters by a tenth. */
typedef struct {
    ts_charge_sums sums;
    charge_system system[SAMPLES];
    coulomb_result exact[SAMPLES];
} ensemble;

static ensemble ions, waters;

static double uniform(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (double)(state >> 11) * 0x1p-53;
}

/* The net charge is +10. */
static charge_system random_ions(void)
{
    charge_system system = {.box = skewed};
    for (int i = 0; i < ATOMS; i++) {
        system.charge[i] = i % 3 ? 0.5 : -0.9;
        for (int d = 0; d < 3; d++)
            system.fraction[i][d] = uniform();
    }
    return system;
}

/* Two perpendicular unit vectors. */
static void random_axes(double a[3], double b[3])
{
    const double z = 2 * uniform() - 1, r = sqrt(1 - z * z), phi = 2 * TS_PI * uniform(), psi = 2 * TS_PI * uniform();
    const double pole[3] = {r * cos(phi), r * sin(phi), z};
    const double south[3] = {z * cos(phi), z * sin(phi), -r}, east[3] = {-sin(phi), cos(phi), 0};
    for (int k = 0; k < 3; k++) {
        a[k] = pole[k];
        b[k] = cos(psi) * south[k] + sin(psi) * east[k];
    }
}

/* At the density of the liquid. */
static charge_system random_waters(void)
{
    charge_system system = {.box = {{{1.4, 0, 0}, {0.4, 1.4, 0}, {-0.5, 0.3, 1.53}}}};
    const ts_box reciprocal = ts_box_reciprocal(&system.box);
    const double height = sqrt(OH_NM * OH_NM - HH_NM * HH_NM / 4);
    for (int oxygen = 0; oxygen < ATOMS; oxygen += 3) {
        const double centre[3] = {uniform(), uniform(), uniform()};
        double a[3], b[3];
        random_axes(a, b);
        for (int n = 0; n < 3; n++) {
            system.charge[oxygen + n] = n ? HYDROGEN_E : -2 * HYDROGEN_E;
            for (int d = 0; d < 3; d++) {
                double f = centre[d];
                for (int k = 0; n && k < 3; k++)
                    f += reciprocal.vector[d][k] * (height * a[k] + (n - 1.5) * HH_NM * b[k]);
                system.fraction[oxygen + n][d] = f - floor(f);
            }
        }
    }
    return system;
}

static int make_ensembles(void **state)
{
    (void)state;
    for (int s = 0; s < SAMPLES; s++) {
        ions.system[s] = random_ions();
        ions.exact[s] = ewald_sum(ions.system + s);
        waters.system[s] = random_waters();
        waters.exact[s] = ewald_sum(waters.system + s);
    }
    ions.sums = sums_of(ions.system);
    waters.sums = sums_of_water(ATOMS / 3);
    return 0;
}

static ts_ewald_plan plan_of(const ensemble *set, double accuracy, int order, double alpha_per_nm)
{
    const ts_settings settings = {
        .cutoff_nm = CUTOFF_NM, .pme_accuracy = accuracy, .pme_order = order, .pme_alpha_per_nm = alpha_per_nm};
    return plan_for(&settings, &set->system[0].box, &set->sums, &usual_costs);
}

static double measured_error(const ensemble *set, const ts_ewald_plan *plan)
{
    double sum = 0;
    for (int s = 0; s < SAMPLES; s++) {
        const coulomb_result result = mesh_ewald(set->system + s, plan);
        for (int i = 0; i < ATOMS; i++)
            for (int k = 0; k < 3; k++)
                sum += pow(result.force[i][k] - set->exact[s].force[i][k], 2);
    }
    return sqrt(sum / (SAMPLES * ATOMS));
}

/* The error must also be no less than `least_share` of the expected one, or the plans would be wasteful. */
static void check_accuracy(const ensemble *set, double accuracy, int order, double alpha_per_nm, double least_share)
{
    const ts_ewald_plan plan = plan_of(set, accuracy, order, alpha_per_nm);
    const double expected = ts_ewald_force_error(&plan, &set->system[0].box, &set->sums);
    const double measured = measured_error(set, &plan);
    ASSERT_WITHIN(measured, least_share * expected, fmin(1.1 * expected, accuracy * UNIT_FORCE));
}

static void prolate_split_meets_the_accuracy(void **state)
{
    (void)state;
    for (int order = TS_MIN_PME_ORDER; order <= TS_MAX_PME_ORDER; order++) {
        check_accuracy(&ions, 5e-5, order, 0, 0.8);
        check_accuracy(&ions, order < 6 ? 1e-5 : 1e-6, order, 0, 0.8);
    }
}

static void an_accuracy_near_the_limit_of_the_precision_is_met(void **state)
{
    (void)state;
    check_accuracy(&ions, BY_PRECISION(3e-7, 2e-8), 0, 0, 0.6);
    check_accuracy(&waters, BY_PRECISION(5e-7, 2e-8), 0, 0, 0.6);
    check_accuracy(&waters, BY_PRECISION(4e-7, 1e-9), 0, 0, 0.6);
}

static void gaussian_split_meets_the_accuracy(void **state)
{
    (void)state;
    for (int order = TS_MIN_PME_ORDER; order <= TS_MAX_PME_ORDER; order++)
        check_accuracy(&ions, 5e-5, order, 3.1, 0.8);
    check_accuracy(&ions, 1e-6, 8, 3.9, 0.8);
}

static void coarser_mesh_for_water_meets_the_accuracy(void **state)
{
    (void)state;
    for (int order = TS_MIN_PME_ORDER; order <= 6; order++) {
        check_accuracy(&waters, 5e-5, order, 0, 0.6);
        check_accuracy(&waters, 5e-6, order, 0, 0.6);
    }
}

/* The background alone is some 50 kJ/mol, in the energy and on the virial's diagonal. */
static void energy_and_virial_of_a_net_charge_match_the_ewald_sum(void **state)
{
    (void)state;
    const double alphas[] = {0, 3.9};
    for (int split = 0; split < 2; split++) {
        const ts_ewald_plan plan = plan_of(&ions, 1e-6, 0, alphas[split]);
        const coulomb_result result = mesh_ewald(ions.system, &plan);
        ASSERT_NEAR(result.energy, ions.exact[0].energy, 0.05);
        for (int a = 0; a < 3; a++)
            for (int b = 0; b < 3; b++)
                ASSERT_NEAR(result.virial[a][b], ions.exact[0].virial[a][b], 0.3);
    }
}

/* Adds `strain` times coordinate b to coordinate a. The cell stays triangular if a <= b. */
static double strained_energy(const ts_ewald_plan *plan, int a, int b, double strain)
{
    charge_system system = ions.system[0];
    for (int d = 0; d < 3; d++)
        system.box.vector[d][a] += strain * system.box.vector[d][b];
    return mesh_ewald(&system, plan).energy;
}

static void virial_is_the_derivative_of_the_energy_by_strain(void **state)
{
    (void)state;
    const double strain = 2e-3; /* a smaller step leaves mostly the rounding of the energies */
    const ts_ewald_plan plan = plan_of(&ions, 5e-5, 5, 0);
    const coulomb_result result = mesh_ewald(ions.system, &plan);
    for (int b = 0; b < 3; b++)
        for (int a = 0; a <= b; a++) {
            const double rise = strained_energy(&plan, a, b, strain) - strained_energy(&plan, a, b, -strain);
            ASSERT_NEAR(result.virial[a][b], -rise / (2 * strain), 0.5);
        }
}

/* Of a polynomial's value at a cutoff of 1, where u is 1/2, or 1 for a short one. In double precision most of it comes
 * from turning the Legendre series into powers. */
static double rounding_at_cutoff(const ts_real *coefficient, int terms, double u)
{
    double size = 0;
    for (int k = 0; k < terms; k++)
        size += REAL(fabs)(coefficient[k]) * pow(u, k);
    return 2 * BY_PRECISION(FLT_EPSILON, 1e-13) * size;
}

static void prolate_pair_term_vanishes_smoothly_at_the_cutoff(void **state)
{
    (void)state;
    const int terms[] = {TS_EWALD_SHORT, TS_EWALD_MEDIUM, TS_EWALD_LONG};
    const double bandwidths[] = {8, 25, 200};
    for (int order = TS_MIN_PME_ORDER; order <= TS_MAX_PME_ORDER; order++)
        for (int i = 0; i < 9; i++) {
            const ts_ewald_plan plan = {
                .order = order, .terms = terms[i % 3], .cutoff_nm = 1, .bandwidth = bandwidths[i / 3]};
            ts_pair_potential potential = {0};
            ts_ewald_polynomials(&plan, &potential);
            const pair_term term = screened_coulomb(&potential, potential.ewald_terms, 1, 1, 1);
            const double u = 1 - potential.series_centre2;
            ASSERT_NEAR(term.energy, 0, rounding_at_cutoff(potential.ewald_energy, potential.ewald_terms + 1, u));
            ASSERT_NEAR(term.force_over_r, 0, rounding_at_cutoff(potential.ewald_force, potential.ewald_terms, u));
        }
}

static void a_transposed_block_holds_the_same_influence_function(void **state)
{
    (void)state;
    enum { NX = 5, NY = 9, NZ = 10, MODES = NX * NY * NZ };
    const ts_ewald_plan plan = {
        .grid = {8, NY, NZ}, .order = 4, .terms = TS_EWALD_SHORT, .cutoff_nm = CUTOFF_NM, .bandwidth = 12};
    const ts_spectrum whole = {.axis = {0, 1, 2}, .count = {NX, NY, NZ}};
    const ts_spectrum block = {.axis = {2, 0, 1}, .first = {0, 1, 3}, .count = {NZ, 3, 4}};
    ts_real weight[2][MODES], slope[2][MODES];
    fill_influence(&plan, &skewed, &whole, weight[0], slope[0]);
    fill_influence(&plan, &skewed, &block, weight[1], slope[1]);
    assert_true(weight[0][0] == 0 && weight[0][1] > 0);
    for (int point = 0; point < NZ * 3 * 4; point++) {
        const int z = point % NZ, x = 1 + point / NZ % 3, y = 3 + point / NZ / 3, mode = (z * NY + y) * NX + x;
        assert_true(weight[1][point] == weight[0][mode] && slope[1][point] == slope[0][mode]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prolate_split_meets_the_accuracy),
        cmocka_unit_test(an_accuracy_near_the_limit_of_the_precision_is_met),
        cmocka_unit_test(gaussian_split_meets_the_accuracy),
        cmocka_unit_test(coarser_mesh_for_water_meets_the_accuracy),
        cmocka_unit_test(energy_and_virial_of_a_net_charge_match_the_ewald_sum),
        cmocka_unit_test(virial_is_the_derivative_of_the_energy_by_strain),
        cmocka_unit_test(prolate_pair_term_vanishes_smoothly_at_the_cutoff),
        cmocka_unit_test(a_transposed_block_holds_the_same_influence_function),
    };
    return cmocka_run_group_tests(tests, make_ensembles, NULL);
}
