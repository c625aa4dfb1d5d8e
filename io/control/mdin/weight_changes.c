/* &wt namelists. One of type TEMP0 takes the target from value1 at istep1 to value2 at istep2, or holds value1 to the
 * end if istep2 is 0. Where several cover a step the last counts, and where none does, temp0. */
#include "io/control/mdin/mdin.h"

#include "io/control/schedule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STEPS_OF_A_CHANGE = 5, MOST_CORNERS = 1 + STEPS_OF_A_CHANGE * TS_MOST_WEIGHT_CHANGES };

typedef struct {
    const ts_weight_change *first, *end;
    double temp0_k;
    int64_t corners[MOST_CORNERS]; /* rising; between two the target is linear */
    int n_corners;
} schedule;

static bool is_of_temperature(const ts_weight_change *change)
{
    return strcmp(change->type, "TEMP0") == 0;
}

static bool is_ramp(const ts_weight_change *change)
{
    return change->istep2 > change->istep1 && change->value1 != change->value2;
}

static bool is_weight(const ts_weight_change *change)
{
    static const char *const types[] = {"BOND",    "ANGLE",   "TORSION", "IMPROP", "VDW",  "HB",    "ELEC",  "NB",
                                        "ATTRACT", "REPULSE", "INTERN",  "ALL",    "REST", "RESTS", "RESTL", "RSTAR"};
    for (size_t k = 0; k < sizeof types / sizeof *types; k++)
        if (strcmp(change->type, types[k]) == 0)
            return true;
    return false;
}

static ts_status check_change(ts_control *control, const ts_weight_change *change)
{
    const ts_origin *origin = &change->origin;
    if (strcmp(change->type, "DUMPFREQ") == 0 || (is_weight(change) && change->value1 == 1 && !is_ramp(change))) {
        char what[32];
        snprintf(what, sizeof what, "&wt %s", change->type);
        ts_control_pass_over(control, what);
    } else if (!is_of_temperature(change)) {
        return TS_REFUSE(control->err, origin, "&wt type = '%s' is not built; only TEMP0 may change during a run",
                         change->type);
    } else if (change->istep2 != 0 && change->istep2 < change->istep1) {
        return TS_REFUSE(control->err, origin, "&wt has istep2 before istep1; exchange them");
    } else if (change->imult != 0 && is_ramp(change)) {
        return TS_REFUSE(control->err, origin, "&wt with imult = 1 is not built; use several linear changes");
    }
    return TS_OK;
}

void ts_check_weight_changes(ts_control *control, const ts_mdin *mdin)
{
    if (mdin->changes.count > 0 && ts_control_integer(control, "nmropt") == 0) {
        ts_control_pass_over(control, "&wt without nmropt");
        return;
    }
    for (int k = 0; k < mdin->changes.count && control->err->status == TS_OK; k++)
        check_change(control, (const ts_weight_change *)mdin->changes.items + k);
}

static double target_at(const schedule *s, int64_t step, bool in_stairs)
{
    double target_k = s->temp0_k;
    for (const ts_weight_change *c = s->first; c < s->end; c++) {
        if (!is_of_temperature(c) || step < c->istep1 || (c->istep2 != 0 && step > c->istep2))
            continue;
        const int64_t done = step - c->istep1, counted = in_stairs && c->iinc > 1 ? done - done % c->iinc : done;
        target_k = c->value1;
        if (is_ramp(c))
            target_k += (c->value2 - c->value1) * (double)counted / (double)(c->istep2 - c->istep1);
    }
    return target_k;
}

static int rising(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static void find_corners(schedule *s)
{
    int n = 1;
    for (const ts_weight_change *c = s->first; c < s->end; c++) {
        const int64_t steps[STEPS_OF_A_CHANGE] = {c->istep1 - 1, c->istep1, c->istep1 + c->iinc, c->istep2,
                                                  c->istep2 + 1};
        for (int k = 0; k < STEPS_OF_A_CHANGE && is_of_temperature(c); k++)
            s->corners[n++] = steps[k] > 0 ? steps[k] : 0;
    }
    qsort(s->corners, (size_t)n, sizeof *s->corners, rising);
    for (int k = 0; k < n; k++)
        if (k == 0 || s->corners[k] != s->corners[s->n_corners - 1])
            s->corners[s->n_corners++] = s->corners[k];
}

/* The steps between two changes of the target, or 0. A schedule's stairs are all alike, and count from step 0. */
static int64_t stair_steps(ts_control *control, const schedule *s)
{
    const ts_weight_change *stairs = s->first;
    while (stairs < s->end && !(is_of_temperature(stairs) && is_ramp(stairs) && stairs->iinc > 1))
        stairs++;
    if (stairs == s->end)
        return 0;
    const int64_t nstlim = ts_control_integer(control, "nstlim");
    for (const int64_t *step = s->corners; step < s->corners + s->n_corners && *step < nstlim; step++)
        if (!ts_same_temperature(target_at(s, *step, true), target_at(s, *step - *step % stairs->iinc, false)))
            ts_control_refuse_at(
                control, &stairs->origin,
                "&wt with iinc is built only where the target changes at multiples of one iinc; remove iinc");
    return stairs->iinc;
}

void ts_mdin_temperature(ts_control *control, const ts_mdin *mdin)
{
    schedule s = {.temp0_k = ts_control_real(control, "temp0")};
    if (mdin->changes.count == 0 || ts_control_integer(control, "nmropt") == 0) {
        ts_emit(control, "temp0", "dynamics.temperature", "%.15g K", s.temp0_k);
        return;
    }
    s.first = mdin->changes.items;
    s.end = s.first + mdin->changes.count;
    find_corners(&s);
    ts_target_point points[MOST_CORNERS];
    for (int k = 0; k < s.n_corners; k++)
        points[k] = (ts_target_point){s.corners[k], target_at(&s, s.corners[k], false)};
    const ts_target_schedule target = {points, s.n_corners, stair_steps(control, &s), ts_mdin_timestep_ps(control)};
    ts_emit_schedule(control, &s.first->origin, "TEMP0", &target);
}
