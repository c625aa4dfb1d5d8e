/* Atoms that are joined into bodies, which keep their shape while their centres of mass follow a changing box. */
#ifndef TS_MODEL_BODIES_H
#define TS_MODEL_BODIES_H

#include "src/model/settings.h"
#include "src/model/slice.h"

typedef struct {
    int64_t parent; /* leads to the body's root atom */
    double from_parent[3];
    double mass_amu;    /* the caller's to set */
    bool is_endless[3]; /* on a root: the body is joined to its own image, displaced along this axis */
} ts_body_atom;

/* Each atom starts as a body of its own. The caller frees them. Null if memory runs out. */
ts_body_atom *ts_bodies_create(int64_t n_atoms);

/* `apart_nm` leads from atom a to the image of atom b that it is joined to. */
void ts_join_bodies(ts_body_atom *atoms, int64_t a, int64_t b, const double apart_nm[3]);

/* The root atom of an atom's body. */
int64_t ts_body_of(ts_body_atom *atoms, int64_t atom);

/* Each atom's offset from its body's centre of mass, three numbers an atom. They are 0 along an axis in which the body
 * is endless, since there it can only be scaled. */
ts_status ts_body_offsets(ts_body_atom *atoms, int64_t n_atoms, double *offset_nm, ts_error *err);

/* The bonded fragments of a slice whose molecules are whole. The caller frees them, even after a failure. */
ts_status ts_molecules_as_bodies(const ts_settings *settings, const ts_topology *topology, const ts_slice *slice,
                                 ts_body_atom **out, ts_error *err);

#endif
