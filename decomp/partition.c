#include "decomp/partition.h"

#include <math.h>

/* Up to here, one transpose among all ranks beats two among fewer. */
enum { MOST_SLABS = 8 };

static double volume_with_halo(const ts_box *box, const int domains[3], double reach_nm)
{
    double volume = 1;
    for (int axis = 0; axis < 3; axis++)
        volume *= 1.0 / domains[axis] + (domains[axis] > 1 ? reach_nm / ts_box_width(box, axis) : 0);
    return volume;
}

ts_status ts_choose_domains(const ts_settings *settings, const ts_box *box, int ranks, int domains[3], ts_error *err)
{
    const int *given = settings->domains;
    if (given[0] && (double)given[0] * given[1] * given[2] != ranks) {
        ts_fail(err, TS_BAD_INPUT, ts_setting_origin(settings, "parallel.domains"),
                "domains = %d %d %d does not match the %d ranks", given[0], given[1], given[2], ranks);
        return ts_advise(err, "make their product the number of ranks, or leave the key out");
    }
    /* Only the order of the reach matters here, so 1 nm stands in where the run file gives none. */
    const double reach_nm = isnormal(settings->cutoff_nm) ? 1.3 * settings->cutoff_nm : 1;
    double least = INFINITY;
    /* Ties go to the grid that cuts x least, which keeps the columns long. */
    for (int nx = 1; nx <= ranks; nx++)
        for (int ny = 1; ranks % nx == 0 && ny <= ranks / nx; ny++) {
            const int grid[3] = {nx, ny, ranks / nx / ny};
            if (nx * ny * grid[2] != ranks || (given[0] && (given[0] != nx || given[1] != ny)))
                continue;
            const double volume = volume_with_halo(box, grid, reach_nm);
            if (volume < least * (1 - 1e-9)) {
                least = volume;
                for (int axis = 0; axis < 3; axis++)
                    domains[axis] = grid[axis];
            }
        }
    return TS_OK;
}

ts_status ts_choose_pencils(const ts_settings *settings, const int mesh[3], int ranks, int pencils[2], ts_error *err)
{
    const int *given = settings->pencils;
    if ((double)given[0] * given[1] > ranks) {
        ts_fail(err, TS_BAD_INPUT, ts_setting_origin(settings, "parallel.pencils"),
                "pencils = %d %d needs more than the %d ranks", given[0], given[1], ranks);
        return ts_advise(err, "make their product the number of ranks at most, or leave the key out");
    }
    pencils[0] = given[0] ? given[0] : 1;
    pencils[1] = given[0] ? given[1] : 1;
    /* The first side divides y and then the half spectrum of x; the second divides z and then y. */
    for (int q = 1; !given[0] && q <= mesh[2] && q <= mesh[1] && q * q <= ranks; q++) {
        const int p = (int)fmin(floor((double)ranks / q), fmin(mesh[1], floor(mesh[0] / 2.0) + 1));
        if (p * q > pencils[0] * pencils[1] || (p * q == pencils[0] * pencils[1] && ranks > MOST_SLABS)) {
            pencils[0] = p;
            pencils[1] = q;
        }
    }
    return TS_OK;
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
