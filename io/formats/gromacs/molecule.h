/* One [ moleculetype ]. Its lines are kept as text, and only read if the system uses it, so that a library of
 * molecules may hold anything. */
#ifndef TS_IO_FORMATS_GROMACS_MOLECULE_H
#define TS_IO_FORMATS_GROMACS_MOLECULE_H

#include "io/formats/gromacs/force_field.h"

typedef enum {
    TS_GMX_DEFAULTS,
    TS_GMX_ATOM_TYPES,
    TS_GMX_BONDED_TYPES,
    TS_GMX_MOLECULE_TYPE,
    TS_GMX_MOLECULES,
    TS_GMX_NO_ENERGY,
    TS_GMX_UNBUILT_IN_SYSTEM,
    /* From here on they belong to a molecule type. */
    TS_GMX_ATOMS,
    TS_GMX_TERMS,
    TS_GMX_EXCLUSIONS,
    TS_GMX_SETTLES,
    TS_GMX_UNBUILT_IN_MOLECULE
} ts_gmx_role;

typedef struct {
    const char *name;
    ts_gmx_role role;
    ts_gmx_family family; /* of terms and bonded types */
    const char *remedy;   /* for what is not built */
} ts_gmx_section;

typedef struct {
    char *name;
    int32_t exclusion_depth;
    ts_origin origin;
    ts_list lines, text;
} ts_gmx_molecule;

void ts_gmx_molecule_clear(ts_gmx_molecule *molecule);

ts_status ts_gmx_keep_line(ts_gmx_molecule *molecule, const ts_gmx_section *section, const char *line,
                           const ts_origin *origin, ts_error *err);

/* Uses up the kept lines. Each atom's lj_type is left as its position among the force field's atom types. The caller
 * owns `type`, even half built. */
ts_status ts_gmx_build_molecule(const ts_gmx_force_field *field, ts_gmx_molecule *molecule, ts_constraints constraints,
                                ts_molecule_type *type, ts_error *err);

#endif
