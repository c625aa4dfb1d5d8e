/* Joins atoms that touch into bodies. */
#ifndef TS_MODEL_CONTACTS_H
#define TS_MODEL_CONTACTS_H

#include "src/model/bodies.h"

/* Beyond the neighbours' distance in a metal or among Martini's beads, and too short to bridge a layer of solvent. */
#define TS_CONTACT_NM 0.6

/* `position_nm` has three numbers for each of the atoms. */
ts_status ts_join_contacts(const ts_box *box, const bool periodic[3], const double *position_nm, int64_t n_atoms,
                           ts_body_atom *atoms, ts_error *err);

#endif
