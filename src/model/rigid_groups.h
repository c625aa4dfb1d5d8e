/* Turns constraints into rigid groups, whatever format they came from. */
#ifndef TS_MODEL_RIGID_GROUPS_H
#define TS_MODEL_RIGID_GROUPS_H

#include "src/model/settings.h"
#include "src/model/topology.h"

#include <stdbool.h>

/* What a molecule's topology itself holds fixed. */
typedef struct {
    ts_origin origin; /* of the molecule */
    int32_t n_constraints, n_waters;
    const ts_term *constraints; /* two atoms, p0 apart */
    const ts_rigid_group *waters;
} ts_declared_rigid;

/* Sets the molecule's groups, and removes the bonds and angles that they hold fixed. Exclusions stay as they are.
 * Refuses what ts_check_masses does. */
ts_status ts_find_rigid_groups(ts_molecule_type *molecule, const ts_declared_rigid *declared,
                               ts_constraints constraints, ts_error *err);

#endif
