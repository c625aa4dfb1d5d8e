/* Two plain ways to find the Coulomb energy of a few charges: a converged Ewald sum, and PME as a plan prescribes. */
#ifndef TS_TESTS_EWALD_REFERENCE_H
#define TS_TESTS_EWALD_REFERENCE_H

#include "src/ewald/ewald.h"
#include "src/kernels/influence.h"
#include "src/physics/pair_potentials.h"
#include "src/physics/splines.h"

#include <complex.h>
#include <stdlib.h>

enum { ATOMS = 300, MOST_MESH_LENGTH = 128, DECAY = BY_PRECISION(20, 26) };

typedef struct {
    ts_box box;
    double charge[ATOMS], fraction[ATOMS][3]; /* fractions lie in [0, 1) */
} charge_system;

typedef struct {
    double energy, virial[3][3], force[ATOMS][3];
} coulomb_result;

static const int tensor_component[3][3] = {{TS_XX, TS_XY, TS_XZ}, {TS_XY, TS_YY, TS_YZ}, {TS_XZ, TS_YZ, TS_ZZ}};

static ts_charge_sums sums_of(const charge_system *system)
{
    ts_charge_sums sums = {.atoms = ATOMS};
    for (int i = 0; i < ATOMS; i++) {
        sums.sum += system->charge[i];
        sums.sum_squares += pow(system->charge[i], 2);
        sums.sum_fourth_powers += pow(system->charge[i], 4);
    }
    return sums;
}

/* Sets v to a combination of the three vectors, and returns its square. */
static double combine(const ts_box *vectors, const double amount[3], double v[3])
{
    for (int k = 0; k < 3; k++)
        v[k] =
            amount[0] * vectors->vector[0][k] + amount[1] * vectors->vector[1][k] + amount[2] * vectors->vector[2][k];
    return v[0] * v[0] + v[1] * v[1] + v[2] * v[2];
}

static void add_virial(double isotropic, double along, const double v[3], coulomb_result *result)
{
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++)
            result->virial[a][b] += (a == b ? isotropic : 0) + along * v[a] * v[b];
}

/* The potential that is taken off 1/r, and its force over r. */
typedef void smooth_law(const void *parameters, double r, double *energy, double *force_over_r);

/* `cutoff_nm` is at most the cell's least width. */
static void add_pairs(const charge_system *system, double cutoff_nm, smooth_law *smooth, const void *parameters,
                      coulomb_result *result)
{
    for (int i = 0; i < ATOMS; i++)
        for (int j = 0; j < i; j++)
            for (int image = 0; image < 8; image++) {
                double apart[3], v[3], energy = 0, force_over_r = 0;
                for (int d = 0; d < 3; d++) {
                    apart[d] = system->fraction[i][d] - system->fraction[j][d];
                    apart[d] -= (image >> d & 1) * copysign(1, apart[d]);
                }
                const double r = sqrt(combine(&system->box, apart, v));
                if (r >= cutoff_nm)
                    continue;
                smooth(parameters, r, &energy, &force_over_r);
                const double qq = TS_COULOMB_KJ_NM_MOL * system->charge[i] * system->charge[j];
                const double push = qq * (1 / (r * r * r) - force_over_r);
                result->energy += qq * (1 / r - energy);
                add_virial(0, push, v, result);
                for (int k = 0; k < 3; k++) {
                    result->force[i][k] += push * v[k];
                    result->force[j][k] -= push * v[k];
                }
            }
}

static void gaussian_law(const void *parameters, double r, double *energy, double *force_over_r)
{
    const double alpha = *(const double *)parameters;
    *energy = erf(alpha * r) / r;
    *force_over_r = (*energy - 2 * alpha / sqrt(TS_PI) * exp(-alpha * alpha * r * r)) / (r * r);
}

static void add_wave(const charge_system *system, double alpha, const double n[3], coulomb_result *result)
{
    const ts_box reciprocal = ts_box_reciprocal(&system->box);
    double m[3];
    const double m2 = combine(&reciprocal, n, m), decay = pow(TS_PI / alpha, 2);
    if (m2 <= 0 || decay * m2 > DECAY)
        return;
    double complex term[ATOMS], structure = 0;
    for (int i = 0; i < ATOMS; i++) {
        const double *f = system->fraction[i];
        term[i] = system->charge[i] * cexp(2 * TS_PI * I * (n[0] * f[0] + n[1] * f[1] + n[2] * f[2]));
        structure += term[i];
    }
    const double weight = TS_COULOMB_KJ_NM_MOL * exp(-decay * m2) / (TS_PI * ts_box_volume(&system->box) * m2);
    const double energy = weight * pow(cabs(structure), 2) / 2;
    result->energy += energy;
    add_virial(energy, -2 * energy * (decay + 1 / m2), m, result);
    for (int i = 0; i < ATOMS; i++)
        for (int k = 0; k < 3; k++)
            result->force[i][k] += 2 * TS_PI * m[k] * weight * cimag(term[i] * conj(structure));
}

/* Both sums are cut where their terms have fallen by e^DECAY. */
static coulomb_result ewald_sum(const charge_system *system)
{
    const ts_box *box = &system->box;
    const double cutoff_nm = fmin(ts_box_width(box, 0), fmin(ts_box_width(box, 1), ts_box_width(box, 2)));
    const double alpha = sqrt(DECAY) / cutoff_nm;
    coulomb_result result = {0};
    add_pairs(system, cutoff_nm, gaussian_law, &alpha, &result);
    int reach[3];
    for (int d = 0; d < 3; d++)
        reach[d] = (int)(sqrt(DECAY) * alpha / TS_PI * ts_box_edge(box, d));
    for (int x = -reach[0]; x <= reach[0]; x++)
        for (int y = -reach[1]; y <= reach[1]; y++)
            for (int z = -reach[2]; z <= reach[2]; z++)
                add_wave(system, alpha, (double[]){x, y, z}, &result);
    const ts_charge_sums sums = sums_of(system);
    const double background = -TS_COULOMB_KJ_NM_MOL * TS_PI * pow(sums.sum / alpha, 2) / (2 * ts_box_volume(box));
    result.energy += background - TS_COULOMB_KJ_NM_MOL * alpha / sqrt(TS_PI) * sums.sum_squares;
    add_virial(background, 0, (double[]){0, 0, 0}, &result);
    return result;
}

static void polynomial_law(const void *parameters, double r, double *energy, double *force_over_r)
{
    const pair_term slice = mesh_part(parameters, TS_EWALD_LONG, (ts_real)(r * r));
    *energy = slice.energy;
    *force_over_r = slice.force_over_r;
}

/* An unnormalised discrete Fourier transform of a mesh with x fastest. */
static void transform(const int32_t grid[3], int sign, double complex *mesh)
{
    const int points = grid[0] * grid[1] * grid[2];
    for (int d = 0, stride = 1; d < 3; stride *= grid[d], d++) {
        const int n = grid[d];
        double complex root[MOST_MESH_LENGTH], line[MOST_MESH_LENGTH];
        for (int i = 0; i < n; i++)
            root[i] = cexp(sign * 2 * TS_PI * I * i / n);
        for (int row = 0; row < points / n; row++) {
            const int start = row / stride * stride * n + row % stride;
            for (int k = 0; k < n; k++) {
                line[k] = 0;
                for (int i = 0; i < n; i++)
                    line[k] += root[i * k % n] * mesh[start + i * stride];
            }
            for (int k = 0; k < n; k++)
                mesh[start + k * stride] = line[k];
        }
    }
}

/* Spreads atom i's charge onto the mesh or, given a `force`, gathers that from the mesh's potential. */
static void visit_stencil(const charge_system *system, const ts_ewald_plan *plan, int i, double complex *mesh,
                          double *force)
{
    const int order = plan->order;
    const double charge = system->charge[i] * sqrt(TS_COULOMB_KJ_NM_MOL);
    ts_real weight[3][TS_MAX_PME_ORDER] = {{0}}, slope[3][TS_MAX_PME_ORDER] = {{0}};
    int cell[3];
    for (int d = 0; d < 3; d++) {
        const double place = system->fraction[i][d] * plan->grid[d];
        cell[d] = (int)place;
        spline_weights(order, (ts_real)(place - cell[d]), weight[d], slope[d]);
    }
    double pull[3] = {0, 0, 0};
    for (int p = 0; p < order * order * order; p++) {
        const int j[3] = {p % order, p / order % order, p / order / order};
        int point = 0;
        for (int d = 2; d >= 0; d--)
            point = point * plan->grid[d] + (cell[d] + j[d]) % plan->grid[d];
        if (!force)
            mesh[point] += charge * weight[0][j[0]] * weight[1][j[1]] * weight[2][j[2]];
        for (int d = 0; d < 3; d++)
            pull[d] -= charge * creal(mesh[point]) * plan->grid[d] * slope[d][j[d]] *
                       weight[(d + 1) % 3][j[(d + 1) % 3]] * weight[(d + 2) % 3][j[(d + 2) % 3]];
    }
    const ts_box reciprocal = ts_box_reciprocal(&system->box);
    if (force)
        combine(&reciprocal, pull, force);
}

/* Turns the transformed charges into the transformed potential. `weight` and `slope` cover half of the spectrum. */
static void solve(const ts_box *box, const int32_t grid[3], const ts_real *weight, const ts_real *slope,
                  double complex *mesh, coulomb_result *result)
{
    const ts_box reciprocal = ts_box_reciprocal(box);
    for (int point = 0; point < grid[0] * grid[1] * grid[2]; point++) {
        int index[3] = {point % grid[0], point / grid[0] % grid[1], point / grid[0] / grid[1]};
        const bool mirrored = 2 * index[0] > grid[0];
        double n[3], m[3];
        for (int d = 0; d < 3; d++) {
            index[d] = mirrored ? (grid[d] - index[d]) % grid[d] : index[d];
            n[d] = 2 * index[d] > grid[d] ? index[d] - grid[d] : index[d];
        }
        combine(&reciprocal, n, m);
        const int mode = (index[2] * grid[1] + index[1]) * (grid[0] / 2 + 1) + index[0];
        const double power = pow(cabs(mesh[point]), 2);
        result->energy += weight[mode] * power / 2;
        add_virial(weight[mode] * power / 2, slope[mode] * power, m, result);
        mesh[point] *= weight[mode];
    }
}

static void fill_influence(const ts_ewald_plan *plan, const ts_box *box, const ts_spectrum *block, ts_real *weight,
                           ts_real *slope)
{
    ts_influence influence;
    ts_error err = {0};
    ts_domain domain = {.mesh.spectrum = *block};
    domain.mesh.weight = weight;
    domain.mesh.slope = slope;
    if (ts_influence_create(plan, box, block, &influence, &err) != TS_OK)
        abort();
    for (int32_t mode = 0; mode < block->count[0] * block->count[1] * block->count[2]; mode++)
        weigh_modes(&domain, &(ts_launch){.buffer = &influence}, mode, NULL);
    ts_influence_release(&influence);
}

static void add_mesh(const charge_system *system, const ts_ewald_plan *plan, coulomb_result *result)
{
    const int32_t *grid = plan->grid;
    const size_t points = (size_t)grid[0] * grid[1] * grid[2];
    const ts_spectrum whole = {.axis = {0, 1, 2}, .count = {grid[0] / 2 + 1, grid[1], grid[2]}};
    double complex *mesh = calloc(points, sizeof *mesh);
    ts_real *weight = calloc(points, sizeof *weight), *slope = calloc(points, sizeof *slope);
    if (!mesh || !weight || !slope || grid[0] > MOST_MESH_LENGTH || grid[1] > MOST_MESH_LENGTH ||
        grid[2] > MOST_MESH_LENGTH)
        abort();
    fill_influence(plan, &system->box, &whole, weight, slope);
    for (int i = 0; i < ATOMS; i++)
        visit_stencil(system, plan, i, mesh, NULL);
    transform(grid, -1, mesh);
    solve(&system->box, grid, weight, slope, mesh, result);
    transform(grid, 1, mesh);
    for (int i = 0; i < ATOMS; i++)
        visit_stencil(system, plan, i, mesh, result->force[i]);
    free(mesh);
    free(weight);
    free(slope);
}

static coulomb_result mesh_ewald(const charge_system *system, const ts_ewald_plan *plan)
{
    coulomb_result result = {0};
    add_mesh(system, plan, &result);
    ts_pair_potential potential = {0};
    ts_ewald_polynomials(plan, &potential);
    add_pairs(system, plan->cutoff_nm, polynomial_law, &potential, &result);
    const ts_charge_sums sums = sums_of(system);
    double virial[TS_TENSOR];
    result.energy += ts_ewald_constant_terms(plan, &system->box, &sums, virial);
    for (int a = 0; a < 3; a++)
        for (int b = 0; b < 3; b++)
            result.virial[a][b] += virial[tensor_component[a][b]];
    return result;
}

#endif
