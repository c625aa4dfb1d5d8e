/* For tests of the readers of tabulated potentials. */
#ifndef TS_TESTS_POTENTIAL_FIXTURE_H
#define TS_TESTS_POTENTIAL_FIXTURE_H

#include "io/formats/curve_set.h"
#include "io/read_tabulated.h"
#include "tests/unit/input_fixture.h"

#include <stdio.h>

#define KJ_MOL_PER_EV 96.48533212331

/* Reads what the run file names for a system of one atom of each type, with the names and masses of `atoms`. */
static inline ts_status read_potential_for(const char *run_file, int32_t n_types, const ts_atom_template *atoms)
{
    error = (ts_error){0};
    write_file("run.ini", run_file);
    assert_read(ts_read_settings(&comm, "run.ini", NULL, 0, &settings, &error));
    ts_topology_destroy(&topology);
    topology = calloc(1, sizeof *topology);
    *topology = (ts_topology){.n_types = 1, .n_lj_types = n_types, .types = calloc(1, sizeof *topology->types)};
    *topology->types = (ts_molecule_type){.n_atoms = n_types, .atoms = calloc(n_types, sizeof(ts_atom_template))};
    for (int32_t t = 0; t < n_types; t++) {
        topology->types->atoms[t] = atoms ? atoms[t] : (ts_atom_template){0};
        topology->types->atoms[t].lj_type = t;
    }
    return ts_read_tabulated(&comm, &settings, topology, &error);
}

static inline ts_status read_potential(const char *run_file, int32_t n_types)
{
    return read_potential_for(run_file, n_types, NULL);
}

/* The value and the derivative, within the curve's pieces. */
static inline ts_knot curve_at(int32_t number, double x)
{
    assert_in_range(number, 0, topology->tabulated.n_curves - 1);
    const ts_curve *curve = &topology->tabulated.curves[number];
    const double place = (x - curve->first) / curve->spacing;
    assert_in_range((int32_t)place, 0, curve->n_pieces - 1);
    const ts_knot at = ts_cubic_at(&topology->tabulated.pieces[curve->first_piece + (int32_t)place], fmod(place, 1));
    return (ts_knot){at.value, at.slope / curve->spacing};
}

#endif
