#include "decomp/zone_grids.h"

#include "src/lists/list_schedule.h"

#include <float.h>

/* Keeps a cluster and its neighbours well inside the range of xyzq coordinates. */
static const double LONGEST_CLUSTER_NM = 32;
static const double BINS_A_CLUSTER = 4;
/* Looking bins up costs an atom about as much as this many empty ones. A GPU's second sort has a latency besides. */
static const double MOST_BINS_AN_ATOM = 8, BINS_IN_A_GPUS_LATENCY = 1 << 18;

double ts_local_density(const ts_decomposition *dd)
{
    return dd->crowding * dd->totals.atoms / ts_box_volume(&dd->box);
}

/* The Cartesian bounds of a range of fractional coordinates, from the layout's origin. */
static void bound_range(const ts_decomposition *dd, double range[3][2], double bounds[3][2])
{
    for (int k = 0; k < 3; k++)
        for (int end = 0; end < 2; end++) {
            bounds[k][end] = -(double)dd->layout.origin[k] / TS_POSITIONS_PER_NM;
            for (int axis = 0; axis < 3; axis++) {
                const double edge = dd->box.vector[axis][k];
                bounds[k][end] += edge * range[axis][edge < 0 ? 1 - end : end];
            }
        }
}

/* A zone's range of fractional coordinates, or false if it can have no atoms. Along an open axis, the domains at the
 * ends take in some of the space outside the box. */
static bool range_of_zone(const ts_decomposition *dd, int zone, double reach_nm, double range[3][2])
{
    const ts_layout *l = &dd->layout;
    bool has_atoms = true;
    for (int axis = 0; axis < 3; axis++) {
        const bool above = zone >> axis & 1, open = !l->cell.periodic[axis],
                   last = dd->cell[axis] + 1 == l->domains[axis];
        const double width = ts_box_width(&dd->box, axis), top = ts_border(&dd->grid, axis, dd->cell[axis] + 1);
        const double outside = open && !above ? 0.25 / l->domains[axis] + (2 * reach_nm + dd->outside_nm) / width : 0;
        range[axis][0] = above ? top : ts_border(&dd->grid, axis, dd->cell[axis]) - (dd->cell[axis] ? 0 : outside);
        range[axis][1] = above ? top + (reach_nm + dd->totals.group_radius_nm) / width : top + (last ? outside : 0);
        has_atoms = has_atoms && !(above && (l->wraps[axis] || (open && last)));
    }
    return has_atoms;
}

/* Returns the number of bins along Cartesian axis k. Columns are as wide as a cubic cluster. */
static double divide_axis(const ts_decomposition *dd, int k, const double bounds[2], ts_zone_grid *grid)
{
    const double edge = fmin(ts_cluster_edge(ts_local_density(dd)), LONGEST_CLUSTER_NM);
    const double length = bounds[1] - bounds[0];
    const double parts = k ? fmax(1, round(length / edge)) : ceil(length / LONGEST_CLUSTER_NM);
    const double bins_a_part = k ? 1 : fmax(1, round(length / parts / edge * BINS_A_CLUSTER));
    /* An update group may stick out through any of the faces that the bounds touch. */
    double overhang = 1e-4 * length;
    for (int axis = 0; axis < 3; axis++) {
        overhang += 1.01 * dd->totals.group_radius_nm * fabs(dd->box.vector[axis][k]) / ts_box_width(&dd->box, axis);
        grid->guarded[k] = grid->guarded[k] || (!dd->layout.cell.periodic[axis] && dd->box.vector[axis][k] != 0);
    }
    const double bins = fmin((parts + 2 * grid->guarded[k]) * bins_a_part, INT32_MAX);
    grid->bins[k] = (int32_t)bins;
    grid->corner[k] = (float)(bounds[0] - grid->guarded[k] * length / parts);
    grid->bins_per_nm[k] = (float)(parts * bins_a_part / length);
    grid->overhang_nm[k] = grid->guarded[k] ? INFINITY : (float)overhang;
    grid->stack_bins = k ? grid->stack_bins : (int32_t)bins_a_part;
    return bins;
}

/* Returns the number of bins. */
static double plan_grid(const ts_decomposition *dd, int zone, double reach_nm, ts_zone_grid *grid)
{
    double range[3][2], bounds[3][2], bins = 1;
    *grid = (ts_zone_grid){.bins_per_nm = {1, 1, 1}, .bins = {1, 1, 1}, .stack_bins = 1};
    if (!range_of_zone(dd, zone, reach_nm, range))
        return bins;
    bound_range(dd, range, bounds);
    for (int k = 0; k < 3; k++)
        bins *= divide_axis(dd, k, bounds[k], grid);
    return bins;
}

int64_t ts_plan_zone_grids(ts_decomposition *dd, double reach_nm, ts_error *err)
{
    ts_layout *l = &dd->layout;
    const int32_t n_local = l->n_home + l->n_halo;
    int64_t all_bins = 0, all_stacks = 0;
    for (int zone = 0; zone < l->n_zones; zone++) {
        ts_zone_grid *grid = &l->grid[zone];
        const double bins = plan_grid(dd, zone, reach_nm, grid);
        ts_check_count((double)all_bins + bins, ldexp(1, 31 + TS_LOW_KEY_BITS - TS_SUB_BIN_BITS),
                       "bins in the search grid over its box, empty space included", err);
        if (err->status != TS_OK)
            return 0;
        grid->first_bin = all_bins;
        grid->first_stack = (int32_t)fmin((double)all_stacks, INT32_MAX);
        all_bins += (int64_t)bins;
        all_stacks += (int64_t)bins / grid->stack_bins;
    }
    const double worth_keeping =
        MOST_BINS_AN_ATOM * n_local + (dd->processor->backend->costs->has_streams ? BINS_IN_A_GPUS_LATENCY : 0);
    l->is_sparse = (double)all_bins >= fmin(worth_keeping, 1 << (31 - TS_SUB_BIN_BITS));
    l->n_bins = l->is_sparse ? n_local : (int32_t)all_bins;
    l->n_stacks = l->is_sparse ? n_local : (int32_t)all_stacks;
    return all_bins;
}

float ts_extra_rounding_nm(const ts_layout *layout)
{
    const ts_zone_grid *grid = &layout->grid[0];
    double longest_nm = 0;
    for (int k = 0; k < 3; k++)
        longest_nm = fmax(longest_nm, grid->bins[k] / (double)grid->bins_per_nm[k]);
    return (float)fmax(4 * FLT_EPSILON * longest_nm - TS_THINNEST_BUFFER_NM, 0);
}
