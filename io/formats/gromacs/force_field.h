/* The parameter sections of a GROMACS topology, and the rules for looking things up in them. */
#ifndef TS_IO_FORMATS_GROMACS_FORCE_FIELD_H
#define TS_IO_FORMATS_GROMACS_FORCE_FIELD_H

#include "io/formats/gromacs/cmap_types.h"
#include "io/formats/gromacs/functions.h"
#include "io/formats/names.h"
#include "src/model/topology.h"

typedef struct {
    char name[TS_GMX_TYPE_BYTES], bonded_name[TS_GMX_TYPE_BYTES];
    int32_t atomic_number;
    double mass_amu, charge_e;
    char particle; /* a for an atom, v or d for a virtual site; shells have other letters */
    double vw[2];  /* C6 and C12, or sigma and epsilon, as the combination rule has it */
    ts_origin origin;
} ts_gmx_atom_type;

/* One line of a [ ...types ] section. The lines of a multiple dihedral follow one another. */
typedef struct {
    ts_gmx_parameters parameters;
    int32_t n_lines;    /* on the first of them */
    unsigned wildcards; /* bit k is set where a dihedral's name k was written X */
    bool is_backwards;  /* it was written in the reverse of its key's order */
    bool conflicting;   /* a later block for the same types differs */
} ts_gmx_bonded_type;

/* It starts as zeros. */
typedef struct {
    int32_t combination_rule; /* 0 until [ defaults ] */
    bool generate_pairs;
    double fudge_lj, fudge_coulomb;
    ts_list atom_types, bonded_types;
    ts_list proper_types; /* of dihedral functions 1 and 9, whose blocks no other type interrupts */
    ts_names atom_type_names, bonded_type_keys;
    ts_gmx_cmap_types cmaps;
} ts_gmx_force_field;

void ts_gmx_force_field_clear(ts_gmx_force_field *field);

/* Each takes one line of its section. */
ts_status ts_gmx_read_defaults(ts_gmx_force_field *field, const ts_words *words, ts_error *err);
ts_status ts_gmx_read_atom_type(ts_gmx_force_field *field, const ts_words *words, ts_error *err);
ts_status ts_gmx_read_bonded_type(ts_gmx_force_field *field, ts_gmx_family family, const ts_words *words,
                                  ts_error *err);

const ts_gmx_atom_type *ts_gmx_atom_type_at(const ts_gmx_force_field *field, int32_t position);

/* The name by which a family's types refer to an atom type. */
const char *ts_gmx_name_in(ts_gmx_family family, const ts_gmx_atom_type *type);

/* Null where nothing matches. */
const ts_gmx_bonded_type *ts_gmx_find_bonded_type(const ts_gmx_force_field *field, const ts_gmx_function *function,
                                                  const char *const *names);

/* Bit k is set where the dihedral type that was found for `names` has a wildcard for name k. */
unsigned ts_gmx_wildcards_over(const ts_gmx_force_field *field, const ts_gmx_function *function,
                               const char *const *names, const ts_gmx_bonded_type *type);

#endif
