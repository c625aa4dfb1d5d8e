/* Options that count steps: their times, and the schedule of a temperature. */
#ifndef TS_IO_CONTROL_SCHEDULE_H
#define TS_IO_CONTROL_SCHEDULE_H

#include "io/control/control.h"

/* The time step in force: that of the command line, or else the file's own. */
double ts_timestep_in_force_ps(const ts_control *control, double own_ps);

typedef struct {
    int64_t step;
    double kelvin;
} ts_target_point;

bool ts_same_temperature(double a_k, double b_k);

/* The thermostat's target goes straight from point to point, and is level after the last. Their steps rise from 0. With
 * `stair_steps` above 0 it changes only at multiples of that. */
typedef struct {
    const ts_target_point *points;
    int count;
    int64_t stair_steps;
    double timestep_ps;
} ts_target_schedule;

/* `what` names the option that changes, for a refusal. */
void ts_emit_schedule(ts_control *control, const ts_origin *origin, const char *what,
                      const ts_target_schedule *schedule);

#endif
