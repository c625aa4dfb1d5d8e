/* For tests of systems from LAMMPS data files and lattices. */
#ifndef TS_TESTS_DATA_FIXTURE_H
#define TS_TESTS_DATA_FIXTURE_H

#include "tests/unit/input_fixture.h"

#include <stdio.h>

#define KJ_PER_KCAL 4.184

static ts_slice *slice;
static bool has_velocities;

static inline ts_status read_system(const char *run_file)
{
    error = (ts_error){0};
    write_file("run.ini", run_file);
    assert_read(ts_read_settings(&comm, "run.ini", NULL, 0, &settings, &error));
    ts_topology_destroy(&topology);
    ts_slice_destroy(&slice);
    TS_TRY(ts_read_topology(&comm, &settings, &topology, &error));
    return ts_read_coordinates(&comm, &settings, topology, TS_ALL_COPIES, &slice, &has_velocities, &error);
}

/* Reads `text` as a.data in real units. `keys` go on in [system]. */
static inline ts_status read_data(const char *text, const char *keys)
{
    char run_file[1024];
    snprintf(run_file, sizeof run_file, "[forces]\ncutoff = 4 A\n[system]\ntopology = a.data\nunits = real\n%s\n",
             keys);
    write_file("a.data", text);
    return read_system(run_file);
}

static inline int leave_data_folder(void **state)
{
    ts_slice_destroy(&slice);
    return remove_scratch_folder(state);
}

/* Three lines each. */
#define BOX "0 10 xlo xhi\n0 10 ylo yhi\n0 10 zlo zhi\n"
#define MASSES "Masses\n1 12\n2 1.008\n"
#define PAIRS "Pair Coeffs # lj/cut\n1 1 4\n2 4 1\n"

/* Four charged atoms in a row, with `counts` for the header and `sections` after the bonds. */
#define CHAIN(counts, sections)                                                            \
    "Chain\n4 atoms\n2 atom types\n3 bonds\n1 bond types\n" counts BOX MASSES              \
    "Atoms # full\n1 1 1 0.5 1 1 1\n2 1 1 -0.5 2 1 1\n3 1 1 -0.5 2 2 1\n4 1 2 0.5 2 2 2\n" \
    "Bonds\n1 1 3 4\n2 1 2 1\n3 1 2 3\n" sections

#define SPRINGS "Bond Coeffs # harmonic\n1 300 1.5\n"

#endif
