#include "io/control/schedule.h"

#include "io/formats/text.h"
#include "io/settings/units.h"

#include <math.h>

enum { MOST_POINTS = 64 };

double ts_timestep_in_force_ps(const ts_control *control, double own_ps)
{
    const char *key = "dynamics.timestep";
    double set_ps;
    return ts_control_is_overridden(control, key) &&
                   ts_parse_quantity(ts_control_setting(control, key), TS_UNITS_MD, TS_TIME, &set_ps) && set_ps > 0
               ? set_ps
               : own_ps;
}

bool ts_same_temperature(double a_k, double b_k)
{
    return fabs(a_k - b_k) <= 1e-9;
}

/* Whether the target goes straight through a point, from the one `before`. */
static bool is_straight(const ts_target_point *before, const ts_target_point *point, const ts_target_point *end)
{
    if (point + 1 == end)
        return ts_same_temperature(before->kelvin, point->kelvin);
    const double fraction = (double)(point->step - before->step) / (double)(point[1].step - before->step);
    return ts_same_temperature(point->kelvin, before->kelvin + fraction * (point[1].kelvin - before->kelvin));
}

void ts_emit_schedule(ts_control *control, const ts_origin *origin, const char *what,
                      const ts_target_schedule *schedule)
{
    const ts_target_point *first = schedule->points, *end = first + schedule->count, *before = first;
    char text[64 * (MOST_POINTS + 1)] = "";
    int corners = 1;
    for (const ts_target_point *point = first + 1; point < end; point++) {
        if (is_straight(before, point, end))
            continue;
        before = point;
        corners++;
        ts_append_text(text, sizeof text, ", %.12g K at %.15g ps", point->kelvin,
                       (double)point->step * schedule->timestep_ps);
    }
    if (corners > MOST_POINTS)
        ts_control_refuse_at(control, origin, "the changes of %s make a schedule of over %d points; use fewer", what,
                             MOST_POINTS);
    if (schedule->stair_steps > 0 && corners > 1)
        ts_append_text(text, sizeof text, ", every %.15g ps", (double)schedule->stair_steps * schedule->timestep_ps);
    ts_emit_at(control, origin, "dynamics.temperature", "%.12g K%s%s", first->kelvin, corners > 1 ? " at 0 ps" : "",
               text);
}
