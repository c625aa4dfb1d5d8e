/* Times the step loop of a run as `bench` does: once it has settled, and without its checkpoints. */
#ifndef TS_RUN_SESSION_STOPWATCH_H
#define TS_RUN_SESSION_STOPWATCH_H

#include <stdbool.h>
#include <stdint.h>

/* The first steps pay for graph capture, cold caches and untried lists. The loop has settled after either of these. */
enum { TS_WARM_UP_STEPS = 1000, TS_WARM_UP_SECONDS = 1 };

typedef struct {
    int64_t steps;
    double seconds;
} ts_stretch;

/* Its clock stands still during checkpoints. */
typedef struct {
    int64_t first_step;
    double began_s, checkpoint_seconds;
    ts_stretch warm_up, latest; /* from the start; the former has no steps until the loop has settled */
} ts_stopwatch;

ts_stopwatch ts_stopwatch_start(int64_t step, double now_s);

/* To be called between list intervals. True the one time that it finds the warm-up to be over. */
bool ts_stopwatch_lap(ts_stopwatch *watch, int64_t step, double now_s);

/* From the warm-up to the last lap, after which the last state is fetched. If that is shorter than the warm-up, all of
 * the run, which ends at `step` now. */
ts_stretch ts_stopwatch_read(const ts_stopwatch *watch, int64_t step, double now_s);

#endif
