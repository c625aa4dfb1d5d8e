/* The RMS force error of charges and rigid waters placed at random. Four variances add:
 *
 *     mesh       8 F^2 times the integral over kappa of s^2, the charges' structure factor and the fraction of the
 *                wave's force that the mesh gets wrong,
 *     pairs      4 pi F^2 times what the pair kernel misses of the Gaussian split,
 *     self       that of the force of a charge on itself, which analytic differentiation leaves,
 *     rounding   a fixed fraction of F^2,
 *
 * where F = (Coulomb constant) (sum of q^2) / sqrt(N V rc). Sums over modes are taken as integrals over shells. */
#include "src/ewald/force_error.h"

#include "src/ewald/aliases.h"
#include "src/ewald/split.h"

enum { DIRECTIONS = 48 };

/* The rounding error over F. In single precision it is that of the splines, transforms and polynomials. In double
 * precision theirs is far below the least error that this model can resolve, which stands in for it. */
#define ROUNDING BY_PRECISION(30 * FLT_EPSILON, 10 * sqrt((double)TS_WIDE_EPSILON))

#define LEAST_LIQUID_ATOMS_PER_NM3 90.0

typedef struct {
    int order;
    ts_mesh_metric metric;
    double m_per_kappa;
    double frequency[DIRECTIONS][3]; /* along each mesh axis, at kappa = 1 */
    double reach[DIRECTIONS];        /* the kappa at which the mesh's modes end */
} mesh_probe;

/* Means over the waves of one length. */
typedef struct {
    ts_wide kept;    /* the fraction of the squared force that the mesh gets right */
    ts_wide foreign; /* the fraction that is wrong because of the aliases' charges, not the wave's own */
    double beat[3];  /* the fraction of a charge's self energy that goes as the cosine of its position in a cell */
} shell;

/* Each mode stands for the frequencies half a step to either side, and an even mesh's highest one is left out. */
static double highest_frequency(int length)
{
    return length % 2 ? 0.5 : 0.5 - 0.5 / length;
}

/* The directions follow a golden spiral over a hemisphere. */
static mesh_probe probe_mesh(const ts_ewald_plan *plan, const ts_box *box)
{
    mesh_probe probe = {.order = plan->order,
                        .metric = ts_mesh_metric_of(plan->grid, box),
                        .m_per_kappa = 1 / (2 * TS_PI * plan->cutoff_nm)};
    for (int i = 0; i < DIRECTIONS; i++) {
        const double z = (i + 0.5) / DIRECTIONS, radius = sqrt(1 - z * z), angle = i * TS_PI * (3 - sqrt(5));
        const double direction[3] = {radius * cos(angle), radius * sin(angle), z};
        double fraction_of_reach = 0;
        for (int d = 0; d < 3; d++) {
            for (int k = 0; k < 3; k++)
                probe.frequency[i][d] += probe.m_per_kappa * direction[k] * box->vector[d][k] / plan->grid[d];
            fraction_of_reach = fmax(fraction_of_reach, fabs(probe.frequency[i][d]) / highest_frequency(plan->grid[d]));
        }
        probe.reach[i] = 1 / fraction_of_reach;
    }
    return probe;
}

static shell shell_at(const mesh_probe *probe, double kappa)
{
    shell mean = {0};
    for (int i = 0; i < DIRECTIONS; i++) {
        if (kappa >= probe->reach[i])
            continue;
        ts_aliases axis[3];
        for (int d = 0; d < 3; d++)
            axis[d] = ts_aliases_of(probe->order, kappa * probe->frequency[i][d]);
        const ts_wide purity = axis[0].purity * axis[1].purity * axis[2].purity;
        const ts_wide m2 = ts_wave_square(&probe->metric, axis[0].frequency, axis[1].frequency, axis[2].frequency);
        const ts_wide response = purity * m2 / ts_alias_square(&probe->metric, axis, axis + 1, axis + 2) / DIRECTIONS;
        mean.kept += response * purity;
        mean.foreign += response * purity * (1 - purity);
        for (int d = 0; d < 3; d++)
            mean.beat[d] += response * axis[d].beat;
    }
    return mean;
}

/* The error depends on the density where the atoms are. A system with water is treated as a liquid, whatever vacuum
 * surrounds it. */
static double occupied_volume(const ts_box *box, const ts_charge_sums *charges)
{
    const bool has_water = charges->water[0].distance_nm > 0;
    const double filled = fmin(ts_box_volume(box), charges->filled_nm3 > 0 ? charges->filled_nm3 : INFINITY);
    return fmin(filled, has_water ? charges->atoms / LEAST_LIQUID_ATOMS_PER_NM3 : INFINITY);
}

static double force_scale(double cutoff_nm, const ts_box *box, const ts_charge_sums *charges)
{
    const double atoms = fmax(charges->atoms, 1);
    return TS_COULOMB_KJ_NM_MOL * charges->sum_squares / sqrt(atoms * occupied_volume(box, charges) * cutoff_nm);
}

/* `beat` holds the integrals of s times the shells' beats. */
static double self_force_variance(const mesh_probe *probe, const double beat[3], const ts_charge_sums *charges)
{
    double variance = 0;
    for (int d = 0; d < 3; d++) {
        const double energy = TS_COULOMB_KJ_NM_MOL * 4 * probe->m_per_kappa * beat[d];
        variance += energy * energy * 2 * TS_PI * TS_PI * probe->metric.product[d][d];
    }
    return variance * charges->sum_fourth_powers / fmax(charges->atoms, 1);
}

double ts_charge_structure(const ts_charge_sums *charges, double k_per_nm)
{
    double structure = 1;
    for (int i = 0; i < TS_WATER_DISTANCES; i++) {
        const double phase = k_per_nm * charges->water[i].distance_nm;
        if (charges->water[i].sum_products != 0)
            structure +=
                2 * charges->water[i].sum_products / charges->sum_squares * (phase > 0 ? sin(phase) / phase : 1);
    }
    return structure;
}

double ts_ewald_rounding_error(double cutoff_nm, const ts_box *box, const ts_charge_sums *charges)
{
    return ROUNDING * force_scale(cutoff_nm, box, charges);
}

double ts_ewald_fit_error(const ts_ewald_plan *plan, const ts_box *box, const ts_charge_sums *charges)
{
    if (plan->alpha_per_nm == 0)
        return 0;
    ts_ewald_plan longest = *plan;
    longest.terms = TS_EWALD_LONG;
    const ts_split split = ts_split_of(plan), best = ts_split_of(&longest);
    const double excess = fmax((double)(ts_split_pair_residue(&split) - ts_split_pair_residue(&best)), 0);
    return force_scale(plan->cutoff_nm, box, charges) * sqrt(4 * TS_PI * excess);
}

double ts_ewald_force_error(const ts_ewald_plan *plan, const ts_box *box, const ts_charge_sums *charges)
{
    if (plan->order == 0)
        return 0;
    const ts_split split = ts_split_of(plan);
    const mesh_probe probe = probe_mesh(plan, box);
    /* Parseval's theorem gives the power of s beyond the shells so far. There and at aliases, the structure is 1. */
    ts_wide beyond = TS_WIDE_PI / 2 * ts_split_square(&split), lost = 0;
    double beat[3] = {0, 0, 0};
    for (int i = 0; beyond > ROUNDING * ROUNDING / 1000; i++) {
        const double kappa = (i + 0.5) * TS_KAPPA_STEP;
        const shell waves = shell_at(&probe, kappa);
        if (!(waves.kept > 0))
            break;
        const ts_wide s = ts_split_transform_at(&split, kappa).value;
        const double structure = ts_charge_structure(charges, kappa / plan->cutoff_nm);
        beyond -= TS_KAPPA_STEP * s * s;
        lost += TS_KAPPA_STEP * s * s * (structure * (1 - waves.kept - waves.foreign) + waves.foreign);
        for (int d = 0; d < 3; d++)
            beat[d] += TS_KAPPA_STEP * s * waves.beat[d];
    }
    const double scale = force_scale(plan->cutoff_nm, box, charges);
    const double relative =
        8 * fmax((double)(lost + beyond), 0) + 4 * TS_PI * ts_split_pair_residue(&split) + ROUNDING * ROUNDING;
    return sqrt(scale * scale * relative + self_force_variance(&probe, beat, charges));
}
