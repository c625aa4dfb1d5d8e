/* A LAMMPS data file, in the run's units. Each further copy of a replicated source adds its largest IDs. */
#include "io/output/structure.h"

#include "src/base/vector3.h"
#include "src/model/unit_systems.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static double in_units(const ts_structure *out, ts_dimension dimension, double value)
{
    return ts_in_units(out->settings->units, dimension, value);
}

static bool has_source(const ts_structure *out)
{
    return out->data.source->atoms.count > 0;
}

static int64_t id_in_copy(const ts_data_source *source, int32_t place, int64_t copy)
{
    const ts_data_atom *atoms = source->atoms.items;
    return atoms[place].id + copy * atoms[source->atoms.count - 1].id;
}

static int64_t written_id(const ts_structure *out, int64_t id)
{
    const int32_t n = out->data.source->atoms.count;
    return has_source(out) ? id_in_copy(out->data.source, (int32_t)(id % n), id / n) : id + 1;
}

static const char *style_of(const ts_structure *out)
{
    return has_source(out) ? out->data.source->atom_style : out->settings->lattice != TS_NO_LATTICE ? "atomic" : "full";
}

/* What one pass over the atoms keeps. */
typedef struct {
    ts_structure *out;
    ts_box reciprocal;
    double lowest[3], highest[3]; /* in fractions of the box */
    int64_t molecule;
} pass;

static void widen_bounds(void *context, int64_t id, const double *row)
{
    (void)id;
    pass *work = context;
    const double margin = 1e-6; /* LAMMPS drops an atom that lies on an upper face. */
    for (int d = 0; d < 3; d++) {
        const double fraction = ts_dot3(work->reciprocal.vector[d], row + TS_ROW_POSITION);
        if (!work->out->settings->periodic[d] && fraction < work->out->corner[d])
            work->lowest[d] = fmin(work->lowest[d], fraction - margin);
        if (!work->out->settings->periodic[d])
            work->highest[d] = fmax(work->highest[d], fraction + margin);
    }
}

/* Along an open axis the box grows to hold all the atoms, as LAMMPS demands. */
static void print_box(ts_structure *out)
{
    pass work = {.out = out, .reciprocal = ts_box_reciprocal(&out->box)};
    for (int d = 0; d < 3; d++) {
        work.lowest[d] = out->corner[d];
        work.highest[d] = out->corner[d] + 1;
    }
    ts_each_atom(out, widen_bounds, &work);
    double corner[3] = {0}, v[3][3];
    for (int d = 0; d < 3; d++)
        for (int k = 0; k < 3; k++) {
            const double component = in_units(out, TS_LENGTH, out->box.vector[d][k]);
            corner[k] += work.lowest[d] * component;
            v[d][k] = (work.highest[d] - work.lowest[d]) * component;
        }
    fputc('\n', out->file);
    for (int d = 0; d < 3; d++)
        fprintf(out->file, "%.16g %.16g %clo %chi\n", corner[d], corner[d] + v[d][d], 'x' + d, 'x' + d);
    if (v[1][0] != 0 || v[2][0] != 0 || v[2][1] != 0)
        fprintf(out->file, "%.16g %.16g %.16g xy xz yz\n", v[1][0], v[2][0], v[2][1]);
}

static void print_counts(const ts_structure *out)
{
    const ts_data_source *source = out->data.source;
    fprintf(out->file, "\n%" PRId64 " atoms\n%d atom types\n", ts_topology_atoms(out->topology),
            has_source(out) ? source->n_types[TS_DATA_ATOMS] : out->data.types.count);
    for (ts_data_family family = 0; family < TS_DATA_TERM_FAMILIES; family++)
        if (source->n_types[family] > 0)
            fprintf(out->file, "%" PRId64 " %ss\n%d %s types\n", source->terms[family].count * out->topology->copies,
                    ts_data_family_name(family), source->n_types[family], ts_data_family_name(family));
}

static void print_types(const ts_structure *out)
{
    if (out->data.source->coefficients.count > 0)
        fwrite(out->data.source->coefficients.items, 1, (size_t)out->data.source->coefficients.count, out->file);
    if (has_source(out))
        return;
    const ts_atom_template *types = out->data.types.items;
    fputs("\nMasses\n\n", out->file);
    for (int32_t t = 0; t < out->data.types.count; t++)
        fprintf(out->file, "%d %.15g # %s\n", t + 1, in_units(out, TS_MASS, types[t].mass_amu), types[t].type);
    if (out->settings->lattice != TS_NO_LATTICE && out->settings->lj != TS_LJ_NONE)
        fputs("\nPair Coeffs # lj/cut\n\n1 1 1\n", out->file); /* A lattice has them in reduced units alone. */
}

static ts_data_atom identity_of(pass *work, int64_t id)
{
    const ts_structure *out = work->out;
    const ts_data_source *source = out->data.source;
    if (has_source(out)) {
        ts_data_atom atom = ((const ts_data_atom *)source->atoms.items)[id % source->atoms.count];
        if (id < source->atoms.count && atom.molecule > work->molecule)
            work->molecule = atom.molecule;
        atom.molecule += atom.molecule > 0 ? id / source->atoms.count * work->molecule : 0;
        return atom;
    }
    const ts_atom_template *atom = ts_topology_atom(out->topology, id);
    work->molecule += ts_topology_molecule_of(out->topology, id).first_id == id;
    return (ts_data_atom){
        .molecule = work->molecule, .type = ts_data_model_type(&out->data, atom), .charge_e = atom->charge_e};
}

static void print_vector(const ts_structure *out, ts_dimension dimension, const double *vector)
{
    const double unit = ts_unit_factor(out->settings->units, dimension);
    fprintf(out->file, " %.16g %.16g %.16g", vector[0] / unit, vector[1] / unit, vector[2] / unit);
}

static void print_atom(void *context, int64_t id, const double *row)
{
    const ts_structure *out = ((pass *)context)->out;
    const ts_data_atom atom = identity_of(context, id);
    const bool is_atomic = strcmp(style_of(out), "atomic") == 0, is_charge = strcmp(style_of(out), "charge") == 0;
    fprintf(out->file, "%" PRId64, written_id(out, id));
    if (!is_atomic && !is_charge)
        fprintf(out->file, " %" PRId64, atom.molecule);
    fprintf(out->file, " %d", atom.type + 1);
    if (is_charge || strcmp(style_of(out), "full") == 0)
        fprintf(out->file, " %.15g", in_units(out, TS_CHARGE, atom.charge_e));
    print_vector(out, TS_LENGTH, row + TS_ROW_POSITION);
    fprintf(out->file, " %d %d %d\n", (int)row[TS_ROW_IMAGE], (int)row[TS_ROW_IMAGE + 1], (int)row[TS_ROW_IMAGE + 2]);
}

static void print_velocity(void *context, int64_t id, const double *row)
{
    const ts_structure *out = context;
    fprintf(out->file, "%" PRId64, written_id(out, id));
    print_vector(out, TS_VELOCITY, row + TS_ROW_VELOCITY);
    fputc('\n', out->file);
}

static void print_terms(const ts_structure *out, ts_data_family family)
{
    const ts_data_source *source = out->data.source;
    const ts_data_term *terms = source->terms[family].items;
    const int64_t count = source->terms[family].count;
    const char *name = ts_data_family_name(family);
    if (count > 0)
        fprintf(out->file, "\n%c%ss\n\n", toupper(*name), name + 1);
    for (int64_t t = 0; t < count * out->topology->copies; t++) {
        fprintf(out->file, "%" PRId64 " %d", t + 1, terms[t % count].type + 1);
        for (int k = 0; k < ts_data_term_atoms(family); k++)
            fprintf(out->file, " %" PRId64, id_in_copy(source, terms[t % count].atom[k], t / count));
        fputc('\n', out->file);
    }
}

void ts_print_data(ts_structure *out)
{
    fprintf(out->file, "LAMMPS data file via Tessera, timestep = %" PRId64 ", units = %s\n", out->step,
            ts_unit_system_name(out->settings->units));
    if (!has_source(out) && out->settings->lattice == TS_NO_LATTICE)
        fputs("\n# The atoms alone: the bonds and the force field are not converted.\n", out->file);
    print_counts(out);
    print_box(out);
    print_types(out);
    fprintf(out->file, "\nAtoms # %s\n\n", style_of(out));
    ts_each_atom(out, print_atom, &(pass){.out = out});
    if (out->has_velocities) {
        fputs("\nVelocities\n\n", out->file);
        ts_each_atom(out, print_velocity, out);
    }
    for (ts_data_family family = 0; family < TS_DATA_TERM_FAMILIES; family++)
        print_terms(out, family);
}
