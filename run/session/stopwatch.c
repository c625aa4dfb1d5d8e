#include "run/session/stopwatch.h"

static ts_stretch since_start(const ts_stopwatch *watch, int64_t step, double now_s)
{
    return (ts_stretch){step - watch->first_step, now_s - watch->began_s - watch->checkpoint_seconds};
}

ts_stopwatch ts_stopwatch_start(int64_t step, double now_s)
{
    return (ts_stopwatch){.first_step = step, .began_s = now_s};
}

bool ts_stopwatch_lap(ts_stopwatch *watch, int64_t step, double now_s)
{
    watch->latest = since_start(watch, step, now_s);
    if (watch->warm_up.steps > 0 ||
        (watch->latest.steps < TS_WARM_UP_STEPS && watch->latest.seconds < TS_WARM_UP_SECONDS))
        return false;
    watch->warm_up = watch->latest;
    return watch->warm_up.steps > 0;
}

ts_stretch ts_stopwatch_read(const ts_stopwatch *watch, int64_t step, double now_s)
{
    const ts_stretch warm_up = watch->warm_up;
    const ts_stretch steady = {watch->latest.steps - warm_up.steps, watch->latest.seconds - warm_up.seconds};
    return warm_up.steps > 0 && steady.steps >= warm_up.steps ? steady : since_start(watch, step, now_s);
}
