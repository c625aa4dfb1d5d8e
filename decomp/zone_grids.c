#include "decomp/zone_grids.h"

/* Keeps a cluster and its neighbours well inside the range of a site's coordinates. */
static const double LONGEST_CLUSTER_NM = 32;
static const double BINS_A_CLUSTER = 4;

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

/* Returns the number of bins. Columns are as wide as a cubic cluster at the mean density. */
static double plan_grid(const ts_decomposition *dd, int zone, double reach_nm, ts_zone_grid *grid)
{
    const double radius_nm = dd->totals.group_radius_nm;
    double range[3][2], bounds[3][2];
    bool is_empty = false;
    for (int axis = 0; axis < 3; axis++) {
        const bool above = zone >> axis & 1;
        const double top = (dd->cell[axis] + 1.0) / dd->layout.domains[axis];
        range[axis][0] = above ? top : (double)dd->cell[axis] / dd->layout.domains[axis];
        range[axis][1] = above ? top + (reach_nm + radius_nm) / ts_box_width(&dd->box, axis) : top;
        is_empty = is_empty || (above && dd->layout.wraps[axis]);
    }
    bound_range(dd, range, bounds);

    const double edge = fmin(cbrt(TS_CLUSTER * ts_box_volume(&dd->box) / dd->totals.atoms), LONGEST_CLUSTER_NM);
    const double stacks = is_empty ? 1 : ceil((bounds[0][1] - bounds[0][0]) / LONGEST_CLUSTER_NM);
    double total = 1;
    for (int k = 0; k < 3; k++) {
        const double length = bounds[k][1] - bounds[k][0];
        double bins = is_empty ? 1 : fmax(1, round(k ? length / edge : length / stacks / edge * BINS_A_CLUSTER));
        bins = fmin(bins * (k ? 1 : stacks), INT32_MAX);
        grid->bins[k] = (int32_t)bins;
        grid->corner[k] = (float)bounds[k][0];
        grid->bins_per_nm[k] = (float)(bins / length);
        /* A group may stick out through any of the faces that the bounds touch. */
        double overhang = 1e-4 * length;
        for (int axis = 0; axis < 3; axis++)
            overhang += 1.01 * radius_nm * fabs(dd->box.vector[axis][k]) / ts_box_width(&dd->box, axis);
        grid->overhang_nm[k] = (float)overhang;
        total *= bins;
    }
    grid->stack_bins = (int32_t)(grid->bins[0] / stacks);
    return total;
}

void ts_plan_zone_grids(ts_decomposition *dd, double reach_nm, ts_error *err)
{
    ts_layout *l = &dd->layout;
    l->n_bins = l->n_stacks = 0;
    for (int zone = 0; zone < l->n_zones; zone++) {
        ts_zone_grid *grid = &l->grid[zone];
        const double bins = plan_grid(dd, zone, reach_nm, grid);
        ts_check_count(l->n_bins + bins, 1 << (31 - TS_SUB_BIN_BITS), "bins in its search grid", err);
        if (err->status != TS_OK)
            return;
        grid->first_bin = l->n_bins;
        grid->first_stack = l->n_stacks;
        l->n_bins += (int32_t)bins;
        l->n_stacks += (int32_t)bins / grid->stack_bins;
    }
}
