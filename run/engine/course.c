/* Which steps of a run give output. */
#include "run/engine/state.h"

static bool is_multiple(int64_t step, int64_t every)
{
    return every && step % every == 0;
}

static int64_t earlier_of(int64_t limit, int64_t step, int64_t every)
{
    return every && every - step % every < limit - step ? step + every - step % every : limit;
}

ts_step_plan ts_plan_step(const ts_course *course, int64_t step)
{
    const ts_observer *o = course->observer;
    const bool is_first = step == course->first;
    return (ts_step_plan){.report = (step == course->goal || is_multiple(step, o->report_every)) &&
                                    !(is_first && o->skip_first_report),
                          .frame = o->frame && is_multiple(step, o->frame_every) && !(is_first && o->skip_first_frame),
                          .checkpoint = o->checkpoint && (step == course->last || step == course->asked_checkpoint ||
                                                          is_multiple(step, o->checkpoint_every)),
                          .is_last = step == course->last};
}

int64_t ts_next_event(const ts_course *course, int64_t step, int64_t every)
{
    const ts_observer *o = course->observer;
    int64_t next = earlier_of(course->last, step, every);
    next = next < ts_next_asking(course, step) ? next : ts_next_asking(course, step);
    next = earlier_of(next, step, o->report_every);
    next = earlier_of(next, step, o->frame ? o->frame_every : 0);
    return earlier_of(next, step, o->checkpoint_every);
}

void ts_poll(ts_course *course, int64_t step)
{
    bool checkpoint = false, stop = false;
    if (course->observer->poll)
        course->observer->poll(course->observer->context, step, &checkpoint, &stop);
    if (checkpoint)
        course->asked_checkpoint = step;
    if (stop)
        course->last = step;
}
