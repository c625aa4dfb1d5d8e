#include "decomp/census.h"

#include "src/kernels/home_atoms.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SAMPLES = 32768, BINS = 4096, THINNEST_IN_REACH = 4 };

/* Sampled positions are blurred. In a perfect crystal a border could otherwise lie on a plane of atoms, which thermal
 * motion then splits. */
static const double BLUR_NM = 0.3;

/* Rough costs, relative to the work that is being divided: of sorting and sending the same atoms as a halo, and of
 * clearing and sending a brick as large as the whole mesh. */
static const double HALO_COST = 0.1, BRICK_COST = 0.03;

struct ts_census {
    const ts_decomposition *dd;
    int32_t n_samples;
    double weight; /* of one sample, as a fraction of all the ranks' work */
    float sample[MOST_SAMPLES][3];
    double below[3][BINS + 1]; /* the fraction of the work below each of these planes */
    double by_rank[];
};

/* Multiples of an irrational step fill the range from 0 to 1 evenly, and cannot resonate with a lattice. */
static double scattered(int32_t index, int sequence)
{
    return fmod(index * sqrt((double[]){2, 3, 5, 7}[sequence]), 1);
}

static int64_t sampled_atom(int32_t index, int64_t atoms)
{
    return atoms <= MOST_SAMPLES ? index : (int64_t)((index + scattered(index, 3)) * (double)atoms / MOST_SAMPLES);
}

static void set_sample(ts_census *census, int32_t index, const double position_nm[3])
{
    const ts_decomposition *dd = census->dd;
    for (int axis = 0; axis < 3; axis++) {
        double fraction = 0;
        for (int k = 0; k < 3; k++)
            fraction +=
                dd->geometry.reciprocal.vector[axis][k] * (position_nm[k] + BLUR_NM * (scattered(index, k) - 0.5));
        fraction -= dd->layout.cell.periodic[axis] ? floor(fraction) : 0;
        census->sample[index][axis] = (float)fmin(fmax(fraction, 0), 1);
    }
}

static void sum_profiles(ts_census *census, double load)
{
    const ts_comm *comm = census->dd->comm;
    double total = census->n_samples ? load : 0;
    ts_comm_sum(comm, &total, 1);
    census->weight = census->n_samples && total > 0 ? load / total / census->n_samples : 0;
    for (int axis = 0; axis < 3; axis++) {
        double *below = census->below[axis];
        for (int32_t i = 0; i < census->n_samples; i++)
            below[1 + (int)fmin(census->sample[i][axis] * (double)BINS, BINS - 1)] += census->weight;
        ts_comm_sum(comm, below, BINS + 1);
        for (int bin = 0; bin < BINS; bin++)
            below[bin + 1] += below[bin];
    }
}

static ts_census *new_census(const ts_decomposition *dd, int64_t atoms, ts_error *err)
{
    ts_census *census = calloc(1, sizeof *census + (size_t)dd->comm->size * sizeof *census->by_rank);
    if (census) {
        census->dd = dd;
        census->n_samples = atoms < MOST_SAMPLES ? (int32_t)atoms : MOST_SAMPLES;
    } else {
        ts_out_of_memory(err, "balancing the load");
    }
    return census;
}

static ts_status finish_census(ts_decomposition *dd, double load, ts_census **census, ts_error *err)
{
    if (ts_decomposition_agree(dd, err) == TS_OK && *census)
        sum_profiles(*census, load);
    else
        ts_census_destroy(census);
    return err->status;
}

ts_status ts_census_of_slice(ts_decomposition *dd, const ts_slice *slice, double load, ts_census **out, ts_error *err)
{
    ts_census *census = *out = new_census(dd, slice->count, err);
    for (int32_t i = 0; census && i < census->n_samples; i++)
        set_sample(census, i, &slice->position_nm[3 * sampled_atom(i, slice->count)]);
    return finish_census(dd, load, out, err);
}

ts_status ts_census_of_domain(ts_decomposition *dd, double load, ts_census **out, ts_error *err)
{
    const int32_t atoms = dd->layout.n_home;
    ts_census *census = *out = new_census(dd, atoms, err);
    ts_motion *motion = malloc(((size_t)atoms + 1) * sizeof *motion);
    if (motion)
        ts_download(dd->processor, motion, dd->domain.motion, (size_t)atoms * sizeof *motion);
    else
        ts_out_of_memory(err, "balancing the load");
    for (int32_t i = 0; census && motion && i < census->n_samples; i++) {
        double position_nm[3];
        for (int k = 0; k < 3; k++)
            position_nm[k] = (double)motion[sampled_atom(i, atoms)].position[k] / TS_POSITIONS_PER_NM;
        set_sample(census, i, position_nm);
    }
    free(motion);
    return finish_census(dd, load, out, err);
}

void ts_census_destroy(ts_census **census)
{
    free(*census);
    *census = NULL;
}

/* The plane may lie in a later image of the box. */
static double work_below(const ts_census *census, int axis, double plane)
{
    const double *below = census->below[axis], place = (plane - floor(plane)) * BINS;
    const int bin = (int)fmin(place, BINS - 1);
    return floor(plane) + below[bin] + (place - bin) * (below[bin + 1] - below[bin]);
}

static double plane_above(const ts_census *census, int axis, double work)
{
    const double *below = census->below[axis];
    const int bin = domain_at(below, BINS, work);
    return (bin + (below[bin + 1] > work ? (work - below[bin]) / (below[bin + 1] - below[bin]) : 0)) / BINS;
}

/* Keeps the borders at least `gap` apart. It averages pushing them up and pushing them down, to favour neither side. */
static void keep_apart(double *borders, int n, double gap)
{
    double up[n + 1], down[n + 1];
    up[0] = 0;
    down[n] = 1;
    for (int i = 1; i < n; i++) {
        up[i] = fmin(fmax(borders[i], up[i - 1] + gap), 1 - (n - i) * gap);
        down[n - i] = fmax(fmin(borders[n - i], down[n - i + 1] - gap), (n - i) * gap);
    }
    for (int i = 1; i < n; i++)
        borders[i] = (up[i] + down[i]) / 2;
}

void ts_spread_borders(const ts_census *census, const ts_domain_grid *from, double stride, double reach_nm,
                       double *borders)
{
    for (int axis = 0; axis < 3; borders += from->count[axis++] + 1) {
        const int n = from->count[axis];
        borders[0] = 0;
        borders[n] = 1;
        for (int i = 1; i < n; i++)
            borders[i] = plane_above(
                census, axis, (1 - stride) * work_below(census, axis, ts_border(from, axis, i)) + stride * i / n);
        keep_apart(borders, n, fmin(1.0 / n, reach_nm / THINNEST_IN_REACH / ts_box_width(&census->dd->box, axis)));
    }
}

/* Nodes may round differently. */
static double agreed(const ts_census *census, double value)
{
    ts_comm_max(census->dd->comm, &value, 1);
    return value;
}

static int owner_of(const ts_domain_grid *grid, const float fraction[3])
{
    int owner = 0;
    for (int axis = 2; axis >= 0; axis--) {
        const int n = grid->count[axis];
        owner = owner * n + (grid->borders
                                 ? domain_at(grid->borders + ts_first_border(grid->count, axis), n, fraction[axis])
                                 : (int)fmin(fraction[axis] * (double)n, n - 1));
    }
    return owner;
}

double ts_expected_imbalance(ts_census *census, const ts_domain_grid *grid)
{
    const int ranks = census->dd->comm->size;
    memset(census->by_rank, 0, (size_t)ranks * sizeof *census->by_rank);
    for (int32_t i = 0; i < census->n_samples; i++)
        census->by_rank[owner_of(grid, census->sample[i])] += census->weight;
    ts_comm_sum(census->dd->comm, census->by_rank, ranks);
    double most = 0;
    for (int rank = 0; rank < ranks; rank++)
        most = fmax(most, census->by_rank[rank]);
    return agreed(census, most * ranks);
}

double ts_expected_cost(ts_census *census, const ts_domain_grid *grid, double reach_nm, bool has_mesh)
{
    const ts_decomposition *dd = census->dd;
    double with_halo = 1, largest_volume = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int n = grid->count[axis];
        const double depth = reach_nm / ts_box_width(&dd->box, axis);
        double halo = 0, widest = 0;
        for (int i = 1; i <= n; i++) {
            const double top = ts_border(grid, axis, i);
            const double end = n > 1 && dd->layout.cell.periodic[axis] ? top + depth : fmin(top + depth, 1);
            halo = fmax(halo, work_below(census, axis, end) - work_below(census, axis, top));
            widest = fmax(widest, top - ts_border(grid, axis, i - 1));
        }
        with_halo *= 1 + n * halo;
        largest_volume *= n * widest;
    }
    return agreed(census, ts_expected_imbalance(census, grid) + HALO_COST * (with_halo - 1) +
                              (has_mesh ? BRICK_COST * largest_volume : 0));
}
