/* What a data file holds, in the engine's units, and the readers of its parts. */
#ifndef TS_IO_FORMATS_LAMMPS_DATA_FILE_H
#define TS_IO_FORMATS_LAMMPS_DATA_FILE_H

#include "io/formats/lammps/data.h"
#include "io/formats/lammps/data_rows.h"
#include "io/formats/names.h"

/* The terms come first, so that they can index arrays. */
typedef enum {
    TS_DATA_BONDS,
    TS_DATA_ANGLES,
    TS_DATA_DIHEDRALS,
    TS_DATA_IMPROPERS,
    TS_DATA_ATOMS,
    TS_DATA_FAMILIES,
    TS_DATA_TERM_FAMILIES = TS_DATA_ATOMS
} ts_data_family;

/* "bond", and so on. */
const char *ts_data_family_name(ts_data_family family);

static inline int ts_data_term_atoms(ts_data_family family)
{
    return family == TS_DATA_BONDS ? 2 : family == TS_DATA_ANGLES ? 3 : 4;
}

/* The engine's value of one of the file's units. */
typedef struct {
    double length, energy, mass, charge, velocity;
} ts_data_units;

typedef struct {
    int32_t count[TS_DATA_FAMILIES], n_types[TS_DATA_FAMILIES];
    ts_box box;
    double corner_nm[3];
} ts_data_header;

typedef struct {
    double mass_amu;
    char label[TS_NAME_BYTES]; /* the first word of the comment in Masses, or else the type label */
} ts_data_atom_type;

/* Types count from 0 here and below. */
typedef struct {
    int64_t id, molecule;
    long line;
    int32_t type, row;
    double charge_e;
} ts_data_atom;

typedef struct {
    int32_t lowest;  /* of its atoms */
    int32_t atom[4]; /* places in the list of atoms; unused ones are 0 */
    int32_t type;
} ts_data_term;

/* The engine's terms that stand for one type of bond, angle, dihedral or improper. A TS_PAIR_14 has only p[2], the
 * weight of both its parts. */
typedef struct {
    int32_t type, n_parts;
    long line;
    struct {
        ts_term_kind kind;
        double p[4];
    } part[4];
} ts_data_potential;

typedef struct {
    double epsilon, sigma;
} ts_data_well;

typedef struct {
    int32_t type[2];
    long line;
    ts_data_well ordinary, one_four;
    double cutoff_nm; /* or 0 */
} ts_data_pair;

/* The header's counts size no allocation: lists grow only as their rows arrive. */
typedef struct {
    const ts_settings *settings;
    bool for_coordinates; /* which need positions and velocities, but no coefficients or terms */
    ts_data_units units;
    ts_data_rows rows;
    ts_data_header header;
    const char *atom_style;

    ts_names labels[TS_DATA_FAMILIES];
    ts_data_atom_type *atom_types;             /* whose masses are 0 without Masses */
    ts_list atoms;                             /* ts_data_atom, by ID */
    ts_list motions;                           /* ts_data_motion, by the atoms' `row` */
    ts_list terms[TS_DATA_TERM_FAMILIES];      /* ts_data_term */
    ts_list potentials[TS_DATA_TERM_FAMILIES]; /* ts_data_potential, by type */
    ts_list pairs;                             /* ts_data_pair, by types, the lower first */
    bool has_velocities;
    bool has_charmm_terms;
    long unlabelled_cutoff_line, unlabelled_one_four_line; /* the first pair rows with such columns, or 0 */
    long coulomb_cutoff_line; /* the first whose cutoff applies to Coulomb too, and differs from the run's */
} ts_data_file;

/* Fills a file that has only its first two members set. Release it after a failure too. */
ts_status ts_data_read_file(ts_data_file *file, const char *key, const char *path, ts_error *err);
void ts_data_release(ts_data_file *file);

/* Leaves the rows at the heading of the first section. */
ts_status ts_data_read_header(ts_data_file *file, ts_error *err);

/* Each of these starts at its section's heading, and ends at its last row. */
typedef ts_status ts_data_section_reader(ts_data_file *file, ts_data_family family, ts_error *err);
ts_data_section_reader ts_data_read_masses, ts_data_read_atoms, ts_data_read_velocities, ts_data_read_terms,
    ts_data_read_potentials, ts_data_read_pairs, ts_data_read_pairs_ij, ts_data_read_labels;

/* Reads word `index` as a type's label, or its number from 1, and gives the type from 0. */
ts_status ts_data_type(const ts_data_file *file, ts_data_family family, int index, int32_t *type, ts_error *err);

/* Once the whole file is read: refuses pair coefficients whose meaning is unknown or would be lost. */
ts_status ts_data_check_pairs(const ts_data_file *file, ts_error *err);

/* The Lennard-Jones coefficients of two types, as given or else mixed. Zeros where the file's are not used. */
ts_lj_pair ts_data_lj_between(const ts_data_file *file, int32_t a, int32_t b, bool one_four);

#endif
