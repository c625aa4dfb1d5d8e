/* CMAP grids as bicubic patches, whose derivatives at the grid points are those of periodic cubic splines. */
#include "src/tables/tables.h"

/* A periodic spline's slopes obey m[i - 1] + 4 m[i] + m[i + 1] = 3 (y[i + 1] - y[i - 1]). The solution is a sum over
 * the differences k points away, with weights that fall by a factor of 2 - sqrt(3) per point. After this many points
 * they are below double precision. */
enum { REACH = 28 };

static double spline_slope(const double *y, int stride, int size, int i)
{
    double slope = 0, weight = -3;
    for (int k = 1; k <= REACH; k++) {
        weight *= sqrt(3) - 2;
        slope +=
            weight * (y[(ptrdiff_t)((i + k) % size) * stride] - y[(ptrdiff_t)((i + REACH * size - k) % size) * stride]);
    }
    return slope;
}

/* The cubic from point i to the next. */
static void spline_piece(const double *y, int stride, int size, int i, double c[4])
{
    const int next = (i + 1) % size;
    const double start = spline_slope(y, stride, size, i), end = spline_slope(y, stride, size, next);
    const double rise = y[(ptrdiff_t)next * stride] - y[(ptrdiff_t)i * stride];
    c[0] = y[(ptrdiff_t)i * stride];
    c[1] = start;
    c[2] = 3 * rise - 2 * start - end;
    c[3] = start + end - 2 * rise;
}

/* Splines along psi give four coefficients for each phi, and splines of those along phi the patches. */
static void add_map(const double *energy, int size, ts_term_parameters *patches)
{
    for (int psi = 0; psi < size; psi++) {
        double along_psi[TS_LARGEST_CMAP][4], along_phi[4];
        for (int phi = 0; phi < size; phi++)
            spline_piece(energy + (ptrdiff_t)phi * size, 1, size, psi, along_psi[phi]);
        for (int phi = 0; phi < size; phi++)
            for (int psi_power = 0; psi_power < 4; psi_power++) {
                spline_piece((const double *)along_psi + psi_power, 4, size, phi, along_phi);
                for (int phi_power = 0; phi_power < 4; phi_power++)
                    patches[4 * (phi * size + psi) + phi_power].p[psi_power] = (ts_real)along_phi[phi_power];
            }
    }
}

void ts_tables_add_cmaps(ts_tables *tables, const ts_cmaps *maps)
{
    for (int32_t m = 0; m < maps->count; m++) {
        ts_term_parameters *p = &tables->parameters[tables->n_parameters];
        p->p[0] = (ts_real)maps->size;
        add_map(maps->energy + (int64_t)m * maps->size * maps->size, maps->size, p + 1);
        tables->n_parameters += tables->cmap_entries;
    }
}
