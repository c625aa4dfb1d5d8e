/* The CPU back end's spreading and gathering, against B-splines from their recursion. */
#include "tests/unit/cpu_fixture.h"

enum { ATOMS = 101, MOST_POINTS = 8192 };

static ts_mesh_xyzq xyzqs[ATOMS];
static ts_mesh_force forces[ATOMS];
static ts_real charge[MOST_POINTS], potential[MOST_POINTS];

typedef struct {
    double charge[MOST_POINTS], slope[ATOMS][3];
} reference;

static double b_spline(int order, double u)
{
    double m[TS_MAX_PME_ORDER]; /* of u, u - 1, ... */
    for (int k = 0; k < TS_MAX_PME_ORDER; k++)
        m[k] = u - k >= 0 && u - k < 1;
    for (int n = 2; n <= order; n++)
        for (int k = 0; k + n <= order; k++)
            m[k] = ((u - k) * m[k] + (n - u + k) * m[k + 1]) / (n - 1);
    return m[0];
}

static void add_atom(const ts_mesh *mesh, int atom, reference *expected)
{
    const int order = mesh->order;
    for (int p = 0; p < order * order * order; p++) {
        const int offset[3] = {p % order, p / order % order, p / order / order};
        double w[3], dw[3];
        int point = 0;
        for (int d = 2; d >= 0; d--) {
            const double x = (double)xyzqs[atom].fraction[d] / TS_FRACTIONS * mesh->grid[d],
                         u = x - floor(x) + order - 1 - offset[d];
            w[d] = b_spline(order, u);
            dw[d] = b_spline(order - 1, u) - b_spline(order - 1, u - 1);
            point = point * mesh->extent[d] + ((int)x + offset[d] - mesh->first[d] + mesh->grid[d]) % mesh->grid[d];
        }
        expected->charge[point] += xyzqs[atom].charge * w[0] * w[1] * w[2];
        for (int d = 0; d < 3; d++)
            expected->slope[atom][d] += potential[point] * dw[d] * w[(d + 1) % 3] * w[(d + 2) % 3];
    }
}

static void scatter_atoms(const ts_mesh *mesh, reference *expected)
{
    memset(expected, 0, sizeof *expected);
    for (int p = 0; p < MOST_POINTS; p++)
        potential[p] = (ts_real)random_between(-1, 1);
    for (int atom = 0; atom < ATOMS; atom++) {
        for (int d = 0; d < 3; d++) {
            const int cells = mesh->extent[d] == mesh->grid[d] ? mesh->grid[d] : mesh->extent[d] - mesh->order + 1;
            const double x = (mesh->first[d] + random_between(0, cells)) / mesh->grid[d];
            xyzqs[atom].fraction[d] = (ts_word)((x - floor(x)) * TS_FRACTIONS);
        }
        xyzqs[atom].charge = (ts_real)random_between(-1, 1);
        add_atom(mesh, atom, expected);
    }
}

static void expect_spread_and_gather(ts_device *device, ts_mesh mesh)
{
    static reference expected;
    ts_mesh_gradient gradient = {{{2, 0.5F, -0.25F}, {0, 3, 0.75F}, {0, 0, 1.5F}}};
    mesh.gradient = &gradient;
    mesh.charge = charge;
    mesh.potential = potential;
    scatter_atoms(&mesh, &expected);
    const ts_domain domain = {
        .live = &(ts_live){.n_home = ATOMS}, .mesh_xyzq = xyzqs, .mesh_force = forces, .mesh = mesh};

    cpu->spread(device, TS_MESH_STREAM, &domain);
    for (int p = 0; p < MOST_POINTS; p++)
        assert_near(charge[p], expected.charge[p], 1e-6 * FINER);

    cpu->gather(device, TS_MESH_STREAM, &domain);
    for (int p = 0; p < MOST_POINTS; p++)
        assert_near(charge[p], 0, 0);
    for (int atom = 0; atom < ATOMS; atom++)
        for (int k = 0; k < 3; k++) {
            double force = 0;
            for (int d = 0; d < 3; d++)
                force -= xyzqs[atom].charge * expected.slope[atom][d] * gradient.of[d][k];
            assert_near(forces[atom].f[k], force, 1e-5 * FINER);
        }
}

static void expect_at_every_order(ts_mesh mesh)
{
    for (int form = 0; form < SIMD_FORMS; form++) {
        ts_device *device = open_cpu(form, 1 + form);
        for (mesh.order = TS_MIN_PME_ORDER; mesh.order <= TS_MAX_PME_ORDER; mesh.order++)
            expect_spread_and_gather(device, mesh);
        close_cpu(device);
    }
}

static void stencils_wrap_around_a_whole_mesh(void **state)
{
    (void)state;
    expect_at_every_order((ts_mesh){.grid = {12, 9, 15}, .extent = {12, 9, 15}});
}

static void stencils_wrap_around_a_mesh_narrower_than_themselves(void **state)
{
    (void)state;
    expect_at_every_order((ts_mesh){.grid = {5, 6, 4}, .extent = {5, 6, 4}});
}

static void a_brick_may_straddle_the_edge_of_the_mesh(void **state)
{
    (void)state;
    expect_at_every_order((ts_mesh){.grid = {20, 10, 30}, .first = {17, 0, 4}, .extent = {13, 10, 11}});
}

/* Rows are then flagged in bands of several, and most threads get only a part of a plane. */
static void many_threads_share_a_few_long_planes(void **state)
{
    (void)state;
    ts_device *device = open_cpu(SIMD_FORMS - 1, 23);
    for (int ny = 60; ny <= 140; ny += 20)
        expect_spread_and_gather(device, (ts_mesh){.order = 5, .grid = {8, ny, 7}, .extent = {8, ny, 7}});
    close_cpu(device);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stencils_wrap_around_a_whole_mesh),
        cmocka_unit_test(stencils_wrap_around_a_mesh_narrower_than_themselves),
        cmocka_unit_test(a_brick_may_straddle_the_edge_of_the_mesh),
        cmocka_unit_test(many_threads_share_a_few_long_planes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
