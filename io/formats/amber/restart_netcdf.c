/* The AMBERRESTART convention for NetCDF. */
#include "io/formats/amber/restart_file.h"
#include "io/formats/limits.h"

#ifdef TS_WITH_NETCDF
#include <math.h>
#include <pnetcdf.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Beyond any length or velocity, and below the value that marks what was never written. */
#define LARGEST_VALUE 1e30

typedef struct {
    const char *path;
    int id;
    int64_t bytes;
    ts_amber_restart *restart;
} netcdf_file;

typedef struct {
    int id, n_dimensions;
    MPI_Offset lengths[3];
} variable;

static ts_status check(const netcdf_file *file, int code, const char *name, ts_error *err)
{
    if (code == NC_NOERR)
        return TS_OK;
    return TS_REFUSE(err, &file->restart->origin, "cannot read the NetCDF file's %s: %s; use a complete Amber restart",
                     name, ncmpi_strerror(code));
}

static bool has_variable(const netcdf_file *file, const char *name)
{
    int id;
    return ncmpi_inq_varid(file->id, name, &id) == NC_NOERR;
}

static ts_status find_variable(const netcdf_file *file, const char *name, variable *found, ts_error *err)
{
    int dimensions[3];
    *found = (variable){0};
    TS_TRY(check(file, ncmpi_inq_varid(file->id, name, &found->id), name, err));
    TS_TRY(check(file, ncmpi_inq_varndims(file->id, found->id, &found->n_dimensions), name, err));
    if (found->n_dimensions > 3)
        return check(file, NC_EMAXDIMS, name, err);
    TS_TRY(check(file, ncmpi_inq_vardimid(file->id, found->id, dimensions), name, err));
    for (int d = 0; d < found->n_dimensions; d++)
        TS_TRY(check(file, ncmpi_inq_dimlen(file->id, dimensions[d], &found->lengths[d]), name, err));
    return TS_OK;
}

/* Reads `rows` vectors. The library gives zeros for what lies past the end of a file, so that is checked here. */
static ts_status read_vectors(const netcdf_file *file, const char *name, int64_t rows, double *values, ts_error *err)
{
    variable found;
    nc_type type;
    MPI_Offset start;
    TS_TRY(find_variable(file, name, &found, err));
    TS_TRY(check(file, ncmpi_inq_vartype(file->id, found.id, &type), name, err));
    TS_TRY(check(file, ncmpi_inq_varoffset(file->id, found.id, &start), name, err));
    const bool fits = found.n_dimensions == 2 ? found.lengths[0] == rows && found.lengths[1] == 3
                                              : found.n_dimensions == 1 && rows == 1 && found.lengths[0] == 3;
    if (!fits || (type != NC_FLOAT && type != NC_DOUBLE))
        return TS_REFUSE(err, &file->restart->origin, "%s has the wrong shape or type; use an Amber restart", name);
    if (start > file->bytes - 3 * rows * (type == NC_FLOAT ? 4 : 8))
        return TS_REFUSE(err, &file->restart->origin, "the file ends within its %s; use a complete copy", name);
    TS_TRY(check(file, ncmpi_get_var_double_all(file->id, found.id, values), name, err));

    MPI_Offset n_factors = 0;
    double factor = 1;
    if (ncmpi_inq_attlen(file->id, found.id, "scale_factor", &n_factors) == NC_NOERR)
        TS_TRY(check(file,
                     n_factors == 1 ? ncmpi_get_att_double(file->id, found.id, "scale_factor", &factor) : NC_EINVAL,
                     "scale_factor", err));
    for (int64_t k = 0; k < 3 * rows; k++) {
        values[k] *= factor;
        if (!(fabs(values[k]) < LARGEST_VALUE))
            return TS_REFUSE(err, &file->restart->origin,
                             "%s holds %g, so the run that wrote it had failed; use an earlier restart", name,
                             values[k]);
    }
    return TS_OK;
}

static ts_status read_variables(const netcdf_file *file, ts_error *err)
{
    ts_amber_restart *restart = file->restart;
    variable positions;
    TS_TRY(find_variable(file, "coordinates", &positions, err));
    if (positions.n_dimensions == 3)
        return TS_REFUSE(err, &restart->origin,
                         "the file is a trajectory, not a restart; save one frame with cpptraj, as .rst7 or .ncrst");
    if (positions.lengths[0] != restart->n_atoms)
        return ts_refuse_atom_count(&restart->origin, positions.lengths[0], restart->n_atoms, err);
    TS_TRY(ts_check_room_for_atoms(file->path, restart->n_atoms, err));
    restart->has_velocities = has_variable(file, "velocities");
    restart->velocity_factor = 1;
    double *values = restart->values.items = calloc((size_t)restart->n_atoms, 6 * sizeof *values);
    if (!values)
        return ts_out_of_memory(err, "the coordinates");
    TS_TRY(read_vectors(file, "coordinates", restart->n_atoms, values, err));
    if (restart->has_velocities)
        TS_TRY(read_vectors(file, "velocities", restart->n_atoms, values + 3 * restart->n_atoms, err));
    if (!has_variable(file, "cell_lengths"))
        return TS_OK;
    TS_TRY(read_vectors(file, "cell_lengths", 1, restart->cell, err));
    return read_vectors(file, "cell_angles", 1, restart->cell + 3, err);
}

ts_status ts_amber_read_netcdf(const char *path, ts_amber_restart *restart, ts_error *err)
{
    struct stat about;
    netcdf_file file = {.path = path, .bytes = stat(path, &about) == 0 ? about.st_size : 0, .restart = restart};
    TS_TRY(check(&file, ncmpi_open(MPI_COMM_SELF, path, NC_NOWRITE, MPI_INFO_NULL, &file.id), "header", err));
    const ts_status status = read_variables(&file, err);
    ncmpi_close(file.id);
    return status;
}
#else
ts_status ts_amber_read_netcdf(const char *path, ts_amber_restart *restart, ts_error *err)
{
    (void)path;
    return TS_REFUSE(err, &restart->origin,
                     "the file is NetCDF, and Tessera was built with TESSERA_NETCDF=OFF; save it as text with cpptraj");
}
#endif
