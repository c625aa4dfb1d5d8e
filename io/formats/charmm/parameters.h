/* What CHARMM parameter files say, in their own units (A, kcal/mol, degrees) and with names in upper case. */
#ifndef TS_IO_FORMATS_CHARMM_PARAMETERS_H
#define TS_IO_FORMATS_CHARMM_PARAMETERS_H

#include "io/formats/names.h"
#include "io/formats/text.h"
#include "src/model/topology.h"

typedef enum {
    TS_CHARMM_BOND,
    TS_CHARMM_ANGLE,
    TS_CHARMM_DIHEDRAL,
    TS_CHARMM_IMPROPER,
    TS_CHARMM_CMAP,
    TS_CHARMM_FAMILIES
} ts_charmm_family;

enum { TS_CHARMM_MAX_TYPES = 8 };

typedef struct {
    const char *name;
    int n_atoms;
} ts_charmm_family_form;

extern const ts_charmm_family_form ts_charmm_families[TS_CHARMM_FAMILIES];

/* The numbers of one line. For a map they are its size and its first place in `grids`. */
typedef struct {
    double value[4];
    int32_t next;    /* the next term of the same dihedral, or -1 */
    int32_t reading; /* the value of ts_charmm_parameters.reading when it was read */
} ts_charmm_entry;

/* A NONBONDED line, whose radii are half of Rmin, or an NBFIX line. Index 1 is for 1-4 pairs. */
typedef struct {
    char type[2][TS_NAME_BYTES];
    double depth[2], radius[2];
    ts_origin origin;
} ts_charmm_well;

typedef struct {
    char type[TS_NAME_BYTES];
    int32_t number;
} ts_charmm_numbered_type;

/* It starts as zeros, except for nbxmod and e14fac. */
typedef struct {
    ts_names by_types[TS_CHARMM_FAMILIES];
    ts_list entries, grids, wells, fixes, numbered_types;
    int32_t reading; /* counts the files, and the READ commands in them */
    int32_t nbxmod;
    double e14fac;
    bool geometric_radii;
} ts_charmm_parameters;

void ts_charmm_parameters_clear(ts_charmm_parameters *parameters);

/* Replaces what was given for these types, except that the terms of a dihedral within one reading add up. */
ts_status ts_charmm_add_entry(ts_charmm_parameters *parameters, ts_charmm_family family, const char *const *types,
                              const double value[4], ts_error *err);

/* The entry that fits best, where X stands for any type; or -1. */
int32_t ts_charmm_find_entry(const ts_charmm_parameters *parameters, ts_charmm_family family, const char *const *types);

/* In `pattern`, * is any text, % any character, # any digits and + one digit. */
bool ts_charmm_matches(const char *pattern, const char *type);

/* The last NONBONDED line that names the type, or else the last whose pattern fits it; or null. */
const ts_charmm_well *ts_charmm_find_well(const ts_charmm_parameters *parameters, const char *type);

#endif
