#include "io/formats/lammps/eam.h"

#include "io/formats/lammps/eam_masses.h"
#include "io/formats/lammps/eam_mixing.h"
#include "io/formats/text.h"
#include "src/model/unit_systems.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const ts_settings *settings;
    int32_t n_types, n_files;
    ts_eam_file *files; /* room for one a type */
    ts_eam_file *mixed; /* the alloy that single-element files make */
    int32_t *element;   /* of each type */
    ts_error *err;
} sources;

static ts_status refuse_files(const sources *in, const char *cause)
{
    return TS_REFUSE(in->err, ts_setting_origin(in->settings, "forces.eam"),
                     "forces.eam %s; name one .eam file for each atom type (here %d), repeating names as needed, or "
                     "one .eam.alloy or .eam.fs",
                     cause, in->n_types);
}

static ts_status check_units(const sources *in, const ts_eam_file *file, const char *path)
{
    if (file->states_units || in->settings->units != TS_UNITS_REAL)
        return TS_OK;
    const ts_origin origin = ts_origin_at(path, 1);
    return TS_REFUSE(in->err, &origin,
                     "the file does not state its units, and published ones are in eV where LAMMPS would take kcal/mol "
                     "under units = real; set system.units = metal, or add UNITS: metal or UNITS: real to this line");
}

static ts_status read_files(sources *in, bool warns)
{
    char paths[sizeof in->settings->eam], *rest;
    memcpy(paths, in->settings->eam, sizeof paths);
    for (const char *path = strtok_r(paths, "\n", &rest); path; path = strtok_r(NULL, "\n", &rest)) {
        if (in->n_files == in->n_types)
            return refuse_files(in, "names too many files");
        ts_eam_file *file = &in->files[in->n_files++];
        TS_TRY(ts_eam_file_read(path, in->settings, warns, file, in->err));
        TS_TRY(check_units(in, file, path));
        if (in->n_files > 1 && (file->format != TS_EAM_FUNCFL || in->files->format != TS_EAM_FUNCFL))
            return refuse_files(in, "names an alloy file among others");
        if (file->units != in->files->units)
            return TS_REFUSE(in->err, ts_setting_origin(in->settings, "forces.eam"),
                             "%s is in other units than the file before it; convert one of them", path);
    }
    return TS_OK;
}

static ts_status mix_single_elements(sources *in)
{
    if (*in->settings->elements)
        return TS_REFUSE(in->err, ts_setting_origin(in->settings, "forces.elements"),
                         "forces.elements is for .eam.alloy and .eam.fs files; remove it, and list the .eam files in "
                         "the order of the atom types");
    if (in->n_files < in->n_types)
        return refuse_files(in, "names too few files");
    for (int32_t t = 0; t < in->n_types; t++)
        in->element[t] = t;
    return ts_eam_mix(in->files, in->n_files, in->mixed, in->err);
}

static int32_t find_element(const ts_eam_file *file, const char *name)
{
    for (int32_t e = 0; e < file->n_elements; e++)
        if (ts_same_word(file->element[e].name, name))
            return e;
    return -1;
}

static ts_status advise_elements(const sources *in)
{
    char names[256] = "";
    for (int32_t e = 0; e < in->files->n_elements; e++)
        ts_append_text(names, sizeof names, " %s", in->files->element[e].name);
    return ts_advise(in->err, "give one of the file's for each atom type (here %d):%s", in->n_types, names);
}

static ts_status choose_elements(sources *in)
{
    const ts_origin *origin = ts_setting_origin(in->settings, "forces.elements");
    if (!*in->settings->elements && in->n_types == 1 && in->files->n_elements == 1)
        return TS_OK;
    char names[sizeof in->settings->elements], *rest;
    memcpy(names, in->settings->elements, sizeof names);
    int32_t count = 0;
    for (const char *name = strtok_r(names, " ,", &rest); name; name = strtok_r(NULL, " ,", &rest), count++) {
        const int32_t element = find_element(in->files, name);
        if (element < 0) {
            ts_fail(in->err, TS_BAD_INPUT, origin, "forces.elements names %s, which %s lacks", name, in->settings->eam);
            return advise_elements(in);
        }
        if (count < in->n_types)
            in->element[count] = element;
    }
    if (count == in->n_types)
        return TS_OK;
    ts_fail(in->err, TS_BAD_INPUT, origin, "forces.elements names %d element%s", count, count == 1 ? "" : "s");
    return advise_elements(in);
}

/* LAMMPS's finite differences, which the published potentials were tested with: five points, or fewer near the ends. */
static double slope_at(const double *y, int32_t k, int32_t last)
{
    if (k == 0 || k == last)
        return k == 0 ? y[1] - y[0] : y[last] - y[last - 1];
    if (k == 1 || k == last - 1)
        return (y[k + 1] - y[k - 1]) / 2;
    return (y[k - 2] - y[k + 2] + 8 * (y[k + 1] - y[k - 1])) / 12;
}

static ts_status add_spline(ts_curve_set *curves, ts_curve grid, const double *values, double scale, int32_t *number,
                            ts_error *err)
{
    ts_knot *knots = malloc(((size_t)grid.n_pieces + 1) * sizeof *knots);
    if (!knots)
        return ts_out_of_memory(err, "the EAM splines");
    for (int32_t k = 0; k <= grid.n_pieces; k++)
        knots[k] = (ts_knot){scale * values[k], scale * slope_at(values, k, grid.n_pieces)};
    const ts_status status = ts_curve_set_add(curves, grid, knots, number, err);
    free(knots);
    return status;
}

static ts_status add_curves(const sources *in, const ts_eam_file *alloy, ts_curve_set *curves, ts_tabulated *out)
{
    const double nm = ts_unit_factor(alloy->units, TS_LENGTH), kj_mol = ts_unit_factor(alloy->units, TS_ENERGY);
    const ts_curve of_rho = {.spacing = alloy->rho.spacing,
                             .cutoff_nm = INFINITY,
                             .level_for = alloy->level_for,
                             .n_pieces = alloy->rho.n - 1};
    const ts_curve of_r = {.spacing = alloy->r.spacing * nm,
                           .cutoff_nm = alloy->cutoff * nm,
                           .level_for = fmax(0, alloy->cutoff / alloy->r.spacing - (alloy->r.n - 1)),
                           .n_pieces = alloy->r.n - 1};
    for (int32_t i = 0; i < in->n_types; i++) {
        const int32_t a = in->element[i];
        TS_TRY(add_spline(curves, of_rho, ts_eam_embedding(alloy, a), kj_mol, &out->embedding[i], in->err));
        for (int32_t j = 0; j < in->n_types; j++) {
            const int32_t b = in->element[j], ij = i * in->n_types + j;
            TS_TRY(add_spline(curves, of_r, ts_eam_density(alloy, a, b), 1, &out->density[ij], in->err));
            TS_TRY(add_spline(curves, of_r, ts_eam_pair(alloy, a, b), kj_mol * nm, &out->pair[ij], in->err));
        }
    }
    return TS_OK;
}

static ts_status read_and_convert(sources *in, bool warns, ts_curve_set *curves, ts_topology *topology)
{
    if (!in->files || !in->element)
        return ts_out_of_memory(in->err, "the EAM files");
    TS_TRY(read_files(in, warns));
    const bool are_single_elements = in->files->format == TS_EAM_FUNCFL;
    TS_TRY(are_single_elements ? mix_single_elements(in) : choose_elements(in));
    const ts_eam_file *alloy = are_single_elements ? in->mixed : in->files;
    TS_TRY(ts_eam_set_masses(in->settings, alloy, in->element, warns, topology, in->err));
    return add_curves(in, alloy, curves, &topology->tabulated);
}

ts_status ts_read_eam(const ts_settings *settings, bool warns, ts_curve_set *curves, ts_topology *topology,
                      ts_error *err)
{
    const int32_t n_types = topology->n_lj_types;
    ts_eam_file mixed = {0};
    sources in = {.settings = settings,
                  .n_types = n_types,
                  .files = calloc((size_t)n_types, sizeof *in.files),
                  .mixed = &mixed,
                  .element = calloc((size_t)n_types, sizeof *in.element),
                  .err = err};
    const ts_status status = read_and_convert(&in, warns, curves, topology);
    for (int32_t f = 0; f < in.n_files; f++)
        ts_eam_file_clear(&in.files[f]);
    ts_eam_file_clear(&mixed);
    free(in.files);
    free(in.element);
    return status;
}
