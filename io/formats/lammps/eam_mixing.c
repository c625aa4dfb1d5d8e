/* As in LAMMPS, all functions move to the coarsest of the grids by four-point Lagrange interpolation, the cutoff is the
 * largest, and a pair's energy is 27.2 x 0.529 Za Zb / r. */
#include "io/formats/lammps/eam_mixing.h"

#include <math.h>

/* The published files were fitted with these rounded values of the Hartree in eV and the Bohr radius in A. */
#define HARTREE_TIMES_BOHR (27.2 * 0.529)

/* A point this close to the end of a table, in spacings, is its last one. */
#define ROUNDING 1e-6

static ts_eam_grid covering_both(ts_eam_grid a, ts_eam_grid b)
{
    const double spacing = fmax(a.spacing, b.spacing), end = fmax((a.n - 1) * a.spacing, (b.n - 1) * b.spacing);
    return (ts_eam_grid){(int32_t)lround(end / spacing) + 1, spacing};
}

/* `place` counts spacings from the first value. */
static double interpolate(const double *values, int32_t n, double place)
{
    const int32_t k = (int32_t)fmax(1, fmin(floor(place), n - 3));
    const double t = place - k, *y = values + k;
    return (t + 1) * (t - 2) * ((t - 1) * y[0] - t * y[1]) / 2 + t * (t - 1) * ((t + 1) * y[2] - (t - 2) * y[-1]) / 6;
}

/* Zero past its table. */
static double radial_value(const ts_eam_file *file, const double *values, double r)
{
    const double place = r / file->r.spacing;
    return place > file->r.n - 1 + ROUNDING ? 0 : interpolate(values, file->r.n, place);
}

/* A straight line past its table. */
static double embedding_value(const ts_eam_file *file, double rho)
{
    const int32_t last = file->rho.n - 1;
    const double *values = ts_eam_embedding(file, 0), place = rho / file->rho.spacing;
    return place > last ? values[last] + (place - last) * (values[last] - values[last - 1])
                        : interpolate(values, file->rho.n, place);
}

static ts_status add_element(const ts_eam_file *file, ts_eam_file *alloy, ts_error *err)
{
    for (int32_t k = 0; k < alloy->rho.n; k++) {
        const double energy = embedding_value(file, k * alloy->rho.spacing);
        TS_TRY(TS_LIST_PUSH(&alloy->embedding, energy, err));
    }
    for (int32_t k = 0; k < alloy->r.n; k++) {
        const double density = radial_value(file, ts_eam_density(file, 0, 0), k * alloy->r.spacing);
        TS_TRY(TS_LIST_PUSH(&alloy->density, density, err));
    }
    return TS_OK;
}

static ts_status add_pair(const ts_eam_file *a, const ts_eam_file *b, ts_eam_file *alloy, ts_error *err)
{
    for (int32_t k = 0; k < alloy->r.n; k++) {
        const double r = k * alloy->r.spacing;
        const double r_times_energy =
            HARTREE_TIMES_BOHR * (radial_value(a, ts_eam_pair(a, 0, 0), r) * radial_value(b, ts_eam_pair(b, 0, 0), r));
        TS_TRY(TS_LIST_PUSH(&alloy->pair, r_times_energy, err));
    }
    return TS_OK;
}

ts_status ts_eam_mix(const ts_eam_file *files, int32_t n_files, ts_eam_file *alloy, ts_error *err)
{
    *alloy = (ts_eam_file){.format = TS_EAM_ALLOY, .units = files->units};
    TS_TRY(ts_eam_file_make_elements(alloy, n_files, err));
    for (int32_t f = 0; f < n_files; f++) {
        alloy->element[f] = *files[f].element;
        alloy->rho = covering_both(alloy->rho, files[f].rho);
        alloy->r = covering_both(alloy->r, files[f].r);
        alloy->cutoff = fmax(alloy->cutoff, files[f].cutoff);
    }
    for (int32_t a = 0; a < n_files; a++) {
        TS_TRY(add_element(&files[a], alloy, err));
        for (int32_t b = 0; b <= a; b++)
            TS_TRY(add_pair(&files[a], &files[b], alloy, err));
    }
    return TS_OK;
}
