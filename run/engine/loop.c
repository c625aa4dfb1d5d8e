/* The step loop. */
#include "run/engine/state.h"

typedef struct {
    const ts_observer *observer;
    int64_t first, last, goal;
    int64_t asked_checkpoint; /* the step at which `poll` wanted one */
} course;

typedef struct {
    bool report, checkpoint, is_last;
} step_plan;

static bool is_multiple(int64_t step, int64_t every)
{
    return every && step % every == 0;
}

static int64_t earlier_of(int64_t limit, int64_t step, int64_t every)
{
    return every && every - step % every < limit - step ? step + every - step % every : limit;
}

static step_plan plan_step(const course *c, int64_t step)
{
    const ts_observer *o = c->observer;
    return (step_plan){.report = (step == c->goal || is_multiple(step, o->report_every)) &&
                                 !(step == c->first && o->skip_first_report),
                       .checkpoint = o->checkpoint && (step == c->last || step == c->asked_checkpoint ||
                                                       is_multiple(step, o->checkpoint_every)),
                       .is_last = step == c->last};
}

/* The next step that needs more than its forces and its move. */
static int64_t next_event(const ts_simulation *sim, const course *c)
{
    int64_t next = earlier_of(c->last, sim->step, sim->lists.every[TS_SEARCHED]);
    next = earlier_of(next, sim->step, c->observer->report_every);
    return earlier_of(next, sim->step, c->observer->checkpoint_every);
}

static ts_status start_interval(ts_simulation *sim, course *c, ts_error *err)
{
    bool checkpoint = false, stop = false;
    if (c->observer->poll)
        c->observer->poll(c->observer->context, sim->step, &checkpoint, &stop);
    if (checkpoint)
        c->asked_checkpoint = sim->step;
    if (stop)
        c->last = sim->step;
    return ts_start_interval(sim, err);
}

/* Runs to the next rebuild, or through the output of the last step. Sets *finished in that case. */
static ts_status run_interval(ts_simulation *sim, const course *c, bool *finished, ts_error *err)
{
    do {
        const step_plan plan = plan_step(c, sim->step);
        *finished = plan.is_last;
        if (plan.report || plan.checkpoint) {
            ts_compute_forces(sim, true);
            TS_TRY(ts_hold_output(sim, plan.report, plan.checkpoint, err));
            if (!plan.is_last)
                ts_finish_step(sim);
        } else if (!plan.is_last) {
            ts_take_plain_steps(sim, next_event(sim, c));
        }
    } while (!*finished && !is_multiple(sim->step, sim->lists.every[TS_SEARCHED]));
    return TS_OK;
}

ts_status ts_engine_run(ts_simulation *sim, int64_t last_step, const ts_observer *observer, ts_error *err)
{
    course c = {observer, sim->step, last_step, last_step, -1};
    bool finished = false, rewound = false;
    while (!finished || rewound) {
        if (!rewound)
            TS_TRY(start_interval(sim, &c, err));
        TS_TRY(run_interval(sim, &c, &finished, err));
        TS_TRY(ts_end_interval(sim, &rewound, err));
        TS_TRY(ts_release_output(sim, observer, err));
    }
    return c.last == c.goal ? TS_OK : TS_STOPPED;
}
