#include "run/engine/state.h"

_Static_assert((int)TS_NO_PHASE == (int)TS_PHASES, "every phase is reported");

static const char *const NAMES[TS_PHASES] = {"rebuild",  "pairs",  "bonded", "spread",
                                             "convolve", "gather", "halo",   "integrate"};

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
        clock->since = now;
    }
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
