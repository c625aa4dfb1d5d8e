/* The roles of atoms that have been given other positions in the midst of a run. Both functions are collective. */
#ifndef TS_IO_SELECTIONS_MOVED_ATOMS_H
#define TS_IO_SELECTIONS_MOVED_ATOMS_H

#include "io/selections/selections.h"

/* The copy is to be released even after a failure. */
ts_status ts_copy_roles(const ts_selectable *system, const ts_roles *roles, ts_roles *copy, ts_error *err);

/* As at a run's start, puts each reference in the image that is nearest to its atom, and finds the frozen bodies. */
ts_status ts_follow_moved_atoms(const ts_selectable *system, ts_roles *roles, ts_error *err);

#endif
