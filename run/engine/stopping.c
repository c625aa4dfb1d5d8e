/* Stopping between two rebuilds. Asking costs a wait for the device and a message, so it goes by the time that steps
 * take: after each if they are slow, and never if a whole interval is short. */
#include "run/engine/state.h"

static const double PATIENCE_S = 0.1;

static bool is_asking(const ts_course *course)
{
    return course->observer->wants_to_stop && course->ask_every < TS_LONGEST_INTERVAL;
}

int64_t ts_next_asking(const ts_course *course, int64_t step)
{
    return is_asking(course) ? step + course->ask_every - step % course->ask_every : INT64_MAX;
}

void ts_ask_to_stop(ts_simulation *sim, ts_course *course)
{
    const ts_observer *observer = course->observer;
    const bool is_rebuilt = sim->step == sim->rebuilt_at;
    if (!observer->wants_to_stop || !(is_rebuilt || (is_asking(course) && sim->step % course->ask_every == 0)))
        return;
    if (!is_rebuilt) {
        sim->processor.backend->wait(sim->processor.device, TS_MAIN_STREAM);
        ts_fabric_abort_if_stuck(&sim->dd.fabric);
    }
    const double now_s = MPI_Wtime();
    const int64_t steps = sim->step - course->asked_step;
    double news[] = {observer->wants_to_stop(observer->context), now_s - course->asked_s};
    ts_comm_max(sim->comm, news, 2);
    if (steps > 0)
        course->ask_every = ts_round_interval(PATIENCE_S * (double)steps / news[1]);
    course->asked_step = sim->step;
    course->asked_s = now_s;
    if (news[0] > 0)
        ts_poll(course, sim->step);
}
