/* The formats with fixed columns. Numbers of atoms and residues start again at 0 where they outgrow theirs. */
#include "io/formats/text.h"
#include "io/output/structure.h"
#include "src/model/elements.h"
#include "src/model/unit_systems.h"

#include <inttypes.h>
#include <string.h>

static void print_vector(ts_structure *out, int64_t id, const double *vector, double scale, int width, int decimals)
{
    for (int k = 0; k < 3; k++)
        if (fprintf(out->file, "%*.*f", width, decimals, scale * vector[k]) > width && !out->misfit)
            out->misfit = id + 1;
}

/* A negative number keeps a column for its sign. */
static int residue_within(const ts_structure *out, int64_t id, int limit)
{
    const int64_t number = ts_topology_residue_of(out->topology, id);
    return (int)(number % (number < 0 ? limit / 10 : limit));
}

static void print_gro_atom(void *context, int64_t id, const double *row)
{
    ts_structure *out = context;
    const ts_atom_template *atom = ts_topology_atom(out->topology, id);
    fprintf(out->file, "%5d%-5.5s%5.5s%5d", residue_within(out, id, 100000), atom->residue, atom->name,
            (int)((id + 1) % 100000));
    print_vector(out, id, row + TS_ROW_POSITION, 1, 8, 3);
    if (out->has_velocities)
        print_vector(out, id, row + TS_ROW_VELOCITY, 1, 8, 4);
    fputc('\n', out->file);
}

void ts_print_gro(ts_structure *out)
{
    static const int order[9][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 0}, {2, 1}};
    fprintf(out->file, "Written by Tessera t= %.5f step= %" PRId64 "\n%5" PRId64 "\n", out->time_ps, out->step,
            ts_topology_atoms(out->topology));
    ts_each_atom(out, print_gro_atom, out);
    const bool is_tilted = out->box.vector[1][0] != 0 || out->box.vector[2][0] != 0 || out->box.vector[2][1] != 0;
    for (int k = 0; k < (is_tilted ? 9 : 3); k++)
        fprintf(out->file, " %9.5f", out->box.vector[order[k][0]][order[k][1]]);
    fputc('\n', out->file);
}

static bool ends_a_chain(const ts_topology *topology, int64_t id)
{
    const ts_molecule molecule = ts_topology_molecule_of(topology, id);
    const ts_molecule_type *type = &topology->types[molecule.type];
    return id == molecule.first_id + type->n_atoms - 1 &&
           type->atoms[0].residue_number != type->atoms[type->n_atoms - 1].residue_number;
}

/* A name starts one column in, unless it fills all four or its element has two letters. */
static void print_pdb_atom(void *context, int64_t id, const double *row)
{
    ts_structure *out = context;
    const ts_atom_template *atom = ts_topology_atom(out->topology, id);
    char symbol[3];
    snprintf(symbol, sizeof symbol, "%2.2s", ts_element_symbol(atom->atomic_number));
    ts_to_upper_case(symbol);
    const int indent = strlen(atom->name) < 4 && *symbol == ' ';
    char residue[5];
    snprintf(residue, sizeof residue, "%3.4s", atom->residue);
    fprintf(out->file, "ATOM  %5d %*s%-*.4s %-4s %4d    ", (int)((id + 1) % 100000), indent, "", 4 - indent, atom->name,
            residue, residue_within(out, id, 10000));
    print_vector(out, id, row + TS_ROW_POSITION, TS_ANGSTROMS_PER_NM, 8, 3);
    fprintf(out->file, "  1.00  0.00          %.2s\n%s", symbol, ends_a_chain(out->topology, id) ? "TER\n" : "");
}

static void print_cell(const ts_structure *out, int edge_width, int edge_decimals, int angle_width, int angle_decimals)
{
    double degrees[3];
    ts_box_angles(&out->box, degrees);
    for (int d = 0; d < 3; d++)
        fprintf(out->file, "%*.*f", edge_width, edge_decimals, TS_ANGSTROMS_PER_NM * ts_box_edge(&out->box, d));
    for (int d = 0; d < 3; d++)
        fprintf(out->file, "%*.*f", angle_width, angle_decimals, degrees[d]);
}

void ts_print_pdb(ts_structure *out)
{
    fprintf(out->file, "TITLE     Written by Tessera t= %.5f step= %" PRId64 "\n", out->time_ps, out->step);
    if (ts_any_periodic(out->settings->periodic)) {
        fputs("CRYST1", out->file);
        print_cell(out, 9, 3, 7, 2);
        fputs(" P 1           1\n", out->file);
    }
    ts_each_atom(out, print_pdb_atom, out);
    fputs("END\n", out->file);
}

static void print_rst7_vector(ts_structure *out, int64_t id, const double *vector, double scale)
{
    print_vector(out, id, vector, scale, 12, 7);
    if (id % 2 == 1 || id + 1 == ts_topology_atoms(out->topology))
        fputc('\n', out->file);
}

static void print_rst7_position(void *context, int64_t id, const double *row)
{
    print_rst7_vector(context, id, row + TS_ROW_POSITION, TS_ANGSTROMS_PER_NM);
}

static void print_rst7_velocity(void *context, int64_t id, const double *row)
{
    print_rst7_vector(context, id, row + TS_ROW_VELOCITY, TS_ANGSTROMS_PER_NM / TS_AMBER_TIMES_PER_PS);
}

void ts_print_rst7(ts_structure *out)
{
    fprintf(out->file, "Written by Tessera at step %" PRId64 "\n%5" PRId64, out->step,
            ts_topology_atoms(out->topology));
    if (out->has_velocities)
        fprintf(out->file, "%15.7E", out->time_ps);
    fputc('\n', out->file);
    ts_each_atom(out, print_rst7_position, out);
    if (out->has_velocities)
        ts_each_atom(out, print_rst7_velocity, out);
    if (ts_any_periodic(out->settings->periodic)) {
        print_cell(out, 12, 7, 12, 7);
        fputc('\n', out->file);
    }
}
