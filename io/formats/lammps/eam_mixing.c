/* As in LAMMPS, all functions move to the coarsest of the grids by four-point Lagrange interpolation, the cutoff is the
 * largest, and a pair's energy is 27.2 x 0.529 Za Zb / r. */
#include "io/formats/lammps/eam_mixing.h"

#include <math.h>

/* The published files were fitted with these rounded values of the Hartree in eV and the Bohr radius in A. */
#define HARTREE_TIMES_BOHR (27.2 * 0.529)

/* LAMMPS's grid ends about one spacing short of the longest table. */
static ts_eam_grid grid_up_to(double end, double spacing)
{
    return (ts_eam_grid){(int32_t)lround(end / spacing), spacing};
}

/* Past its table a function keeps its last value. */
static double interpolate(const double *values, ts_eam_grid grid, double x)
{
    const double place = fmin(x / grid.spacing, grid.n - 1);
    const int32_t k = (int32_t)fmax(1, fmin(floor(place), grid.n - 3));
    const double t = place - k, *y = values + k;
    return (t + 1) * (t - 2) * ((t - 1) * y[0] - t * y[1]) / 2 + t * (t - 1) * ((t + 1) * y[2] - (t - 2) * y[-1]) / 6;
}

static ts_status add_element(const ts_eam_file *file, ts_eam_file *alloy, ts_error *err)
{
    for (int32_t k = 0; k < alloy->rho.n; k++) {
        const double energy = interpolate(ts_eam_embedding(file, 0), file->rho, k * alloy->rho.spacing);
        TS_TRY(TS_LIST_PUSH(&alloy->embedding, energy, err));
    }
    for (int32_t k = 0; k < alloy->r.n; k++) {
        const double density = interpolate(ts_eam_density(file, 0, 0), file->r, k * alloy->r.spacing);
        TS_TRY(TS_LIST_PUSH(&alloy->density, density, err));
    }
    return TS_OK;
}

static ts_status add_pair(const ts_eam_file *a, const ts_eam_file *b, ts_eam_file *alloy, ts_error *err)
{
    for (int32_t k = 0; k < alloy->r.n; k++) {
        const double r = k * alloy->r.spacing;
        const double r_times_energy = HARTREE_TIMES_BOHR * (interpolate(ts_eam_pair(a, 0, 0), a->r, r) *
                                                            interpolate(ts_eam_pair(b, 0, 0), b->r, r));
        TS_TRY(TS_LIST_PUSH(&alloy->pair, r_times_energy, err));
    }
    return TS_OK;
}

ts_status ts_eam_mix(const ts_eam_file *files, int32_t n_files, ts_eam_file *alloy, ts_error *err)
{
    *alloy = (ts_eam_file){.format = TS_EAM_ALLOY, .units = files->units};
    TS_TRY(ts_eam_file_make_elements(alloy, n_files, err));
    double last_rho = 0, last_r = 0, rho_spacing = 0, r_spacing = 0;
    for (const ts_eam_file *file = files; file < files + n_files; file++) {
        alloy->element[file - files] = *file->element;
        last_rho = fmax(last_rho, (file->rho.n - 1) * file->rho.spacing);
        last_r = fmax(last_r, (file->r.n - 1) * file->r.spacing);
        rho_spacing = fmax(rho_spacing, file->rho.spacing);
        r_spacing = fmax(r_spacing, file->r.spacing);
        alloy->cutoff = fmax(alloy->cutoff, file->cutoff);
    }
    alloy->rho = grid_up_to(last_rho, rho_spacing);
    alloy->r = grid_up_to(last_r, r_spacing);
    /* LAMMPS still starts its linear extrapolation at the files' last density. */
    alloy->level_for = last_rho / rho_spacing - (alloy->rho.n - 1);
    for (int32_t a = 0; a < n_files; a++) {
        TS_TRY(add_element(&files[a], alloy, err));
        for (int32_t b = 0; b <= a; b++)
            TS_TRY(add_pair(&files[a], &files[b], alloy, err));
    }
    return TS_OK;
}
