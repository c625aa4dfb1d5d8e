/* Where a step's time goes. */
#ifndef TS_RUN_STEP_PHASES_H
#define TS_RUN_STEP_PHASES_H

#include "run/simulation.h"

typedef enum {
    TS_PHASE_REBUILD,
    TS_PHASE_PAIRS,
    TS_PHASE_BONDED,
    TS_PHASE_SPREAD,
    TS_PHASE_CONVOLVE,
    TS_PHASE_GATHER,
    TS_PHASE_HALO,
    TS_PHASE_INTEGRATE,
    TS_NO_PHASE
} ts_phase;

/* Rebuilds wait for the device anyway, so all of them are timed. The other phases are timed on sampled steps. */
typedef struct {
    bool always, sampling;
    ts_phase phase;
    double since, seconds[TS_PHASES];
    int64_t steps, sampled_steps;
    int64_t samples_until;         /* steps are sampled until their count has passed this */
    double own_since, own_seconds; /* of pairs and bonded terms, in which a rank waits for no other */
} ts_phase_clock;

/* Ends the present phase, and starts the given one. */
void ts_enter_phase(ts_simulation *sim, ts_phase phase);

#endif
