/* What the step loop must remember across a restart, besides the atoms, the box and the mesh. */
#ifndef TS_MODEL_STEP_STATE_H
#define TS_MODEL_STEP_STATE_H

#include "src/model/atom_data.h"

enum { TS_MAX_STATE_ARRAYS = 64, TS_LONGEST_STATE_ARRAY = 16 };

/* How the atoms filled the box when a run began. */
typedef struct {
    double charged_nm3; /* that the charges fill, as the mesh's error sees it */
    double most_atoms_per_nm3;
} ts_crowding;

typedef struct {
    ts_data_name name;
    int32_t length;
    double values[TS_LONGEST_STATE_ARRAY];
} ts_state_array;

typedef struct {
    double heat_kj_mol;            /* the heat and work that the modules have put in */
    double mesh_checked_at_nm[3];  /* the box's diagonal when the mesh was last chosen, or zeros */
    ts_crowding crowding;          /* zeros where it is not measured */
    uint64_t stage_key;            /* joins the seed: 0 in a first stage, and different in each later one */
    int64_t began_after_half_step; /* 1 if the velocities at step 0 were those of an earlier run */
    int32_t n_arrays;
    ts_state_array arrays[TS_MAX_STATE_ARRAYS]; /* the modules' own */
} ts_step_state;

#endif
