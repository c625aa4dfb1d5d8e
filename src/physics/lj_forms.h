/* How Lennard-Jones pairs end at the cutoff. */
#ifndef TS_PHYSICS_LJ_FORMS_H
#define TS_PHYSICS_LJ_FORMS_H

typedef enum {
    TS_LJ_SHIFT,
    TS_LJ_TRUNCATE,
    TS_LJ_NONE,
    TS_LJ_CHARMM_SWITCH, /* this and the rest need switch_from */
    TS_LJ_POTENTIAL_SWITCH,
    TS_LJ_FORCE_SWITCH,
    TS_LJ_CHARMM_FORCE_SWITCH
} ts_lj_form;

#endif
