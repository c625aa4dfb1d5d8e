/* The ports of ff14SB and ff19SB ask grompp to order the atoms of impropers as Amber's LEaP does, which changes their
 * energy. */
#ifndef TS_IO_FORMATS_GROMACS_LEAP_ORDER_H
#define TS_IO_FORMATS_GROMACS_LEAP_ORDER_H

#include "io/formats/gromacs/force_field.h"

#define TS_GMX_LEAP_ORDER_MACRO "_FF_AMBER_LEAP_ATOM_REORDERING"
#define TS_GMX_LEAP_ORDER_COMMENT "reordering of atoms in dihedrals to match Amber LEaP"

/* Reorders `atom`, whose bonded types are `names`, if it is an improper. `seen` starts empty, and must be shown every
 * molecule's dihedrals in the order of the file. */
ts_status ts_gmx_order_as_leap(const ts_gmx_force_field *field, const ts_gmx_function *function,
                               const char *const *names, ts_names *seen, int32_t atom[4], ts_error *err);

#endif
