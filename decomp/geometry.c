#include "decomp/geometry.h"

#include "decomp/partition.h"

#include <math.h>

int ts_first_border(const int count[3], int axis)
{
    int first = 0;
    for (int k = 0; k < axis; k++)
        first += count[k] + 1;
    return first;
}

double ts_border(const ts_domain_grid *grid, int axis, int index)
{
    const int n = grid->count[axis], within = ts_wrap_index(index, n), boxes = (index - within) / n;
    return boxes + (grid->borders ? grid->borders[ts_first_border(grid->count, axis) + within] : (double)within / n);
}

/* Whether a domain needs atoms from the one `offset` above it. Both ends of a link get the same answer. */
static bool reaches(const ts_halo_shape *halo, int axis, int cell, int offset)
{
    const int n = halo->grid.count[axis], own = ts_wrap_index(cell, n);
    if (offset == 0)
        return true;
    if (!halo->periodic[axis] && (cell < 0 || cell + offset >= n))
        return false;
    return ts_border(&halo->grid, axis, own + offset) - ts_border(&halo->grid, axis, own + 1) < halo->owner_depth[axis];
}

static int count_shells(const ts_halo_shape *halo, int axis)
{
    int shells = 0;
    for (int cell = 0; cell < halo->grid.count[axis]; cell++)
        while (shells <= TS_MAX_LINKS && reaches(halo, axis, cell, shells + 1))
            shells++;
    return shells;
}

ts_halo_shape ts_shape_halo(const ts_domain_grid *grid, const ts_box *box, const bool periodic[3], double reach_nm,
                            double group_radius_nm, bool loopback)
{
    ts_halo_shape halo = {.grid = *grid};
    double domains = 1;
    for (int axis = 0; axis < 3; axis++) {
        const double width = ts_box_width(box, axis);
        halo.periodic[axis] = periodic[axis];
        halo.depth[axis] = (reach_nm + group_radius_nm) / width;
        halo.owner_depth[axis] = (reach_nm + 2 * group_radius_nm) / width;
        halo.wraps[axis] = periodic[axis] && grid->count[axis] == 1 && !loopback && halo.owner_depth[axis] < 1;
        halo.shells[axis] = halo.wraps[axis] ? 0 : count_shells(&halo, axis);
        domains *= halo.shells[axis] + 1;
    }
    halo.n_links = (int)fmin(domains - 1, TS_MAX_LINKS + 1);
    return halo;
}

ts_link ts_link_of(const ts_halo_shape *halo, int rank, int index)
{
    const ts_domain_grid *grid = &halo->grid;
    int cell[3], offset[3], below[3], above[3];
    ts_domain_of_rank(grid->count, rank, cell);
    ts_domain_of_rank((int[3]){halo->shells[0] + 1, halo->shells[1] + 1, halo->shells[2] + 1}, index + 1, offset);
    ts_link link = {0};
    bool sends = true, receives = true;
    for (int axis = 0; axis < 3; axis++) {
        below[axis] = cell[axis] - offset[axis];
        above[axis] = cell[axis] + offset[axis];
        sends = sends && reaches(halo, axis, below[axis], offset[axis]);
        receives = receives && reaches(halo, axis, cell[axis], offset[axis]);
        link.zone |= (offset[axis] > 0) << axis;
        link.boxes[axis] = (ts_wrap_index(below[axis], grid->count[axis]) - below[axis]) / grid->count[axis];
        link.limit[axis] = offset[axis] ? ts_border(grid, axis, below[axis] + 1) + halo->depth[axis] : INFINITY;
    }
    link.to = sends ? ts_rank_of_domain(grid->count, below) : TS_NO_DOMAIN;
    link.from = receives ? ts_rank_of_domain(grid->count, above) : TS_NO_DOMAIN;
    link.limit[0] = sends ? link.limit[0] : -INFINITY;
    return link;
}

ts_brick ts_brick_of(const ts_domain_grid *grid, const ts_box *box, const int mesh[3], int order, double margin_nm,
                     int rank)
{
    ts_brick brick;
    int cell[3];
    ts_domain_of_rank(grid->count, rank, cell);
    for (int axis = 0; axis < 3; axis++) {
        const double margin = margin_nm / ts_box_width(box, axis);
        const int length = mesh[axis], first = (int)floor((ts_border(grid, axis, cell[axis]) - margin) * length);
        const int count = (int)floor((ts_border(grid, axis, cell[axis] + 1) + margin) * length) + 1 + order - first;
        brick.first[axis] = count < length ? ts_wrap_index(first, length) : 0;
        brick.count[axis] = count < length ? count : length;
    }
    return brick;
}

double ts_brick_margin_nm(double displacement_limit_nm, double group_radius_nm)
{
    return 1.1 * displacement_limit_nm + group_radius_nm;
}
