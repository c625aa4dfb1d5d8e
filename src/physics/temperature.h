/* A target temperature, which may be a ramp. */
#ifndef TS_PHYSICS_TEMPERATURE_H
#define TS_PHYSICS_TEMPERATURE_H

#include "src/physics/portable.h"

typedef struct {
    double first_kj_mol, rise_a_step, steps; /* kT rises for so many steps, and then stays */
} ts_kt_ramp;

PHYSICS double kt_at(const ts_kt_ramp *kt, int64_t step)
{
    return kt->first_kj_mol + kt->rise_a_step * ((double)step < kt->steps ? (double)step : kt->steps);
}

#endif
