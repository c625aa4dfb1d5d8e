/* Stopping between two rebuilds. Asking costs a wait for the device and a message, so it goes by the time that steps
 * take: after each if they are slow, and never if a whole interval is short. */
#include "run/step/stopping.h"

#include "run/step/output_schedule.h"

static const double PATIENCE_S = 0.1;

void ts_ask_to_stop(ts_simulation *sim, ts_output_schedule *schedule)
{
    const ts_observer *observer = schedule->observer;
    const bool is_rebuilt = sim->step == sim->rebuilt_at;
    if (!observer->wants_to_stop ||
        !(is_rebuilt || (ts_asks_between_rebuilds(schedule) && sim->step % schedule->ask_every == 0)))
        return;
    /* A rebuild follows a poll, and has read the ranks' clocks, so it needs no message. */
    double news[] = {false, sim->dd.rebuilt_s};
    if (!is_rebuilt) {
        sim->processor.backend->wait(sim->processor.device, TS_MAIN_STREAM);
        ts_fabric_abort_if_stuck(&sim->dd.fabric);
        news[0] = observer->wants_to_stop(observer->context);
        news[1] = MPI_Wtime();
        ts_comm_max(sim->comm, news, 2);
    }
    const int64_t steps = sim->step - schedule->asked_step;
    if (steps > 0)
        schedule->ask_every = ts_round_interval(PATIENCE_S * (double)steps / (news[1] - schedule->asked_s));
    schedule->asked_step = sim->step;
    schedule->asked_s = news[1];
    if (news[0] > 0)
        ts_poll(schedule, sim->step);
}
