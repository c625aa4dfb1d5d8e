/* The steps that join a .psf and its parameters into one flat molecule, in the order in which they are taken. */
#ifndef TS_IO_FORMATS_CHARMM_ASSEMBLY_H
#define TS_IO_FORMATS_CHARMM_ASSEMBLY_H

#include "io/formats/charmm/psf_file.h"

typedef struct {
    ts_psf psf;
    ts_charmm_parameters parameters;
    ts_topology *topology;
    ts_list terms[TS_TERM_KINDS];
    ts_lj_pair *lj_14; /* laid out as the topology's table */
    /* A linked list from each host through its lone pairs. Atoms count from 1 here, and 0 ends the list. */
    int32_t *next_lone_pair;
} ts_charmm_assembly;

/* Names the numbered types, and builds both Lennard-Jones tables. */
ts_status ts_charmm_assign_types(ts_charmm_assembly *work, ts_error *err);

/* Afterwards the massless atoms are just the lone pairs. */
ts_status ts_charmm_add_lone_pairs(ts_charmm_assembly *work, ts_error *err);

ts_status ts_charmm_add_bonded_terms(ts_charmm_assembly *work, ts_error *err);

/* Exclusions and 1-4 pairs. */
ts_status ts_charmm_add_near_pairs(ts_charmm_assembly *work, ts_error *err);

#endif
