#include "decomp/partition.h"

#include <math.h>
#include <string.h>

static double volume_with_halo(const ts_box *box, const int domains[3], double reach_nm)
{
    double volume = 1;
    for (int axis = 0; axis < 3; axis++)
        volume *= 1.0 / domains[axis] + (domains[axis] > 1 ? reach_nm / ts_box_width(box, axis) : 0);
    return volume;
}

bool ts_next_domain_grid(int ranks, int domains[3])
{
    for (int nx = domains[0] ? domains[0] : 1, ny = domains[1] + 1; nx <= ranks; nx++, ny = 1)
        for (; ranks % nx == 0 && ny <= ranks / nx; ny++)
            if (ranks / nx % ny == 0) {
                domains[0] = nx;
                domains[1] = ny;
                domains[2] = ranks / nx / ny;
                return true;
            }
    return false;
}

void ts_smallest_halo_grid(const ts_settings *settings, const ts_box *box, int ranks, int domains[3])
{
    /* Only the rough size of the reach matters here, so 1 nm is used where the run file gives no cutoff. */
    const double reach_nm =
        isnormal(settings->cutoff_nm) ? 1.3 * fmax(settings->cutoff_nm, settings->coulomb_cutoff_nm) : 1;
    double least = INFINITY;
    /* Ties go to the grid that cuts x least, which keeps the columns long. */
    for (int grid[3] = {0}; ts_next_domain_grid(ranks, grid);) {
        const double volume = volume_with_halo(box, grid, reach_nm);
        if (volume < least * (1 - 1e-9)) {
            least = volume;
            memcpy(domains, grid, sizeof grid);
        }
    }
}

int ts_pencil_axis(ts_mesh_distribution distribution)
{
    return distribution == TS_Z_PENCILS ? 2 : distribution == TS_Y_PENCILS;
}

ts_brick ts_pencil_of(const int mesh[3], const int pencils[2], ts_mesh_distribution distribution, int rank)
{
    const int whole = ts_pencil_axis(distribution), place[2] = {rank % pencils[0], rank / pencils[0]};
    ts_brick pencil = {0};
    for (int axis = 0, side = 0; axis < 3 && place[1] < pencils[1]; axis++) {
        const int64_t length = axis == 0 && distribution != TS_REAL_X_PENCILS ? mesh[0] / 2 + 1 : mesh[axis];
        const int parts = axis == whole ? 1 : pencils[side], index = axis == whole ? 0 : place[side++];
        pencil.first[axis] = (int)(length * index / parts);
        pencil.count[axis] = (int)(length * (index + 1) / parts) - pencil.first[axis];
    }
    return pencil;
}

void ts_domain_of_rank(const int domains[3], int rank, int cell[3])
{
    for (int axis = 0; axis < 3; rank /= domains[axis++])
        cell[axis] = rank % domains[axis];
}

int ts_rank_of_domain(const int domains[3], const int cell[3])
{
    int rank = 0;
    for (int axis = 2; axis >= 0; axis--)
        rank = rank * domains[axis] + ts_wrap_index(cell[axis], domains[axis]);
    return rank;
}

int ts_wrap_index(int index, int period)
{
    return (index % period + period) % period;
}
