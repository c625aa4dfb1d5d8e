#include "run/step/phases.h"

#include <time.h>

_Static_assert((int)TS_NO_PHASE == (int)TS_PHASES, "every phase is reported");

static const char *const NAMES[TS_PHASES] = {"rebuild",  "pairs",  "bonded", "spread",
                                             "convolve", "gather", "halo",   "integrate"};

static bool is_own_work(ts_phase phase)
{
    return phase == TS_PHASE_PAIRS || phase == TS_PHASE_BONDED;
}

/* The processor time of this thread, which leaves out that of other ranks on the same core. It needs no sampling. */
static void time_own_work_on_host(ts_phase_clock *clock, ts_phase next)
{
    if (is_own_work(clock->phase) == is_own_work(next))
        return;
    struct timespec spent;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &spent);
    const double now = (double)spent.tv_sec + 1e-9 * (double)spent.tv_nsec;
    clock->own_seconds += is_own_work(clock->phase) ? now - clock->own_since : 0;
    clock->own_since = now;
}

void ts_enter_phase(ts_simulation *sim, ts_phase phase)
{
    const ts_processor *p = &sim->processor;
    ts_phase_clock *clock = &sim->clock;
    const bool timed = clock->sampling || clock->phase == TS_PHASE_REBUILD;
    if (timed || phase == TS_PHASE_REBUILD) {
        for (int stream = 0; stream < TS_STREAMS; stream++)
            p->backend->wait(p->device, (ts_stream)stream);
        const double now = MPI_Wtime();
        if (timed && clock->phase != TS_NO_PHASE)
            clock->seconds[clock->phase] += now - clock->since;
        if (timed && is_own_work(clock->phase) && !p->backend->shares_host_memory)
            clock->own_seconds += now - clock->since;
        clock->since = now;
    }
    if (p->backend->shares_host_memory && sim->comm->size > 1)
        time_own_work_on_host(clock, phase);
    if (p->backend->mark && clock->phase != TS_NO_PHASE)
        p->backend->mark(NULL);
    if (p->backend->mark && phase != TS_NO_PHASE)
        p->backend->mark(NAMES[phase]);
    clock->phase = phase;
}

void ts_engine_phases(const ts_simulation *sim, ts_phase_time phases[TS_PHASES])
{
    double us[TS_PHASES];
    for (int phase = 0; phase < TS_PHASES; phase++) {
        const int64_t steps = phase == TS_PHASE_REBUILD ? sim->clock.steps : sim->clock.sampled_steps;
        us[phase] = steps ? 1e6 * sim->clock.seconds[phase] / (double)steps : 0;
    }
    ts_comm_max(sim->comm, us, TS_PHASES);
    for (int phase = 0; phase < TS_PHASES; phase++)
        phases[phase] = (ts_phase_time){NAMES[phase], us[phase]};
}
