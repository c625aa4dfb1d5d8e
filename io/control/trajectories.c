#include "io/control/trajectories.h"

#include "src/base/divisor.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

enum { MOST_FRAMES_FOR_ONE = 10 };

ts_asked_frames ts_frames_of_option(ts_control *control, const char *option, const char *field)
{
    return (ts_asked_frames){option, ts_control_steps(control, option), field};
}

static void emit_fields(ts_control *control, const char *key, const ts_asked_frames *asked)
{
    char fields[TS_KEY_NAME_BYTES] = "";
    for (; asked->option; asked++)
        if (asked->every > 0 && asked->field) {
            const size_t used = strlen(fields);
            snprintf(fields + used, sizeof fields - used, "%s%s", used ? " " : "", asked->field);
            ts_emit(control, asked->option, key, "%s", fields);
        }
}

const ts_trajectory_names *ts_emit_trajectory(ts_control *control, const char *file, const ts_asked_frames *asked)
{
    const ts_asked_frames *densest = NULL;
    int64_t every = 0;
    for (const ts_asked_frames *a = asked; a->option; a++) {
        every = ts_common_divisor(every, a->every);
        if (a->every > 0 && (!densest || a->every < densest->every))
            densest = a;
    }
    if (!densest)
        return NULL;
    assert(control->n_trajectories < TS_TRAJECTORIES);
    const ts_trajectory_names *keys = ts_names_of_trajectory(control->n_trajectories++);
    ts_emit(control, densest->option, keys->key, "%s", file);
    ts_emit(control, densest->option, keys->every_key, "%" PRId64, every);
    emit_fields(control, keys->fields_key, asked);
    if (ts_control_is_overridden(control, keys->every_key))
        return keys;
    if ((densest->every - 1) / MOST_FRAMES_FOR_ONE >= every)
        ts_control_refuse(
            control, densest->option,
            "does not fit the other steps of %s, whose frames all hold the same; make them multiples of it", file);
    for (const ts_asked_frames *a = asked; a->option; a++)
        if (a->every > every)
            ts_control_stand_in(control, "frames every %" PRId64 " steps for %s", every, a->option);
    return keys;
}
