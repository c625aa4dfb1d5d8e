/* What selections decide about each atom of a rank's slice. It stays the same throughout a run. */
#ifndef TS_MODEL_ROLES_H
#define TS_MODEL_ROLES_H

#include <stdint.h>

enum { TS_FROZEN = 1, TS_RESTRAINED = 2 /* by [restraints] */, TS_IN_TRAJECTORY = 4 };

typedef struct {
    uint8_t *marks;    /* by atom; null on every rank where nothing is selected, and a trajectory takes all atoms */
    double *reference; /* three fractional coordinates an atom; null on every rank where nothing is restrained */
    /* Three lengths an atom, or null on every rank for zeros: the part of a frozen atom's position, and of a reference,
     * that does not scale with the box. A reference is its fractional coordinates plus this. */
    double *offset;
    int64_t n_frozen, n_restrained, n_in_trajectory; /* in the whole system */
} ts_roles;

void ts_roles_release(ts_roles *roles);

#endif
