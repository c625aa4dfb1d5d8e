/* Held atoms that touch, or share a molecule, are one body, which a barostat moves whole. */
#ifndef TS_IO_SELECTIONS_HELD_BODIES_H
#define TS_IO_SELECTIONS_HELD_BODIES_H

#include "io/selections/selections.h"

typedef struct {
    const ts_slice *slice; /* with the positions that are held */
    const uint32_t *mask;
    uint32_t group, except;
    bool takes_only_unbonded; /* atoms that are molecules by themselves, as in a metal particle */
    const char *key;          /* to refuse if a body reaches around the box along a barostat's axis; or null */
} ts_held_set;

/* Sets three numbers for each atom of the set: from its body's centre, along the barostat's axes. Collective. */
ts_status ts_find_body_offsets(const ts_selectable *system, const ts_held_set *held, double *offset_nm, ts_error *err);

#endif
