#include "run/loading/save.h"

#include "io/settings/record.h"

ts_status ts_job_write_checkpoint(const ts_job *job, const ts_saved_moment *moment, const char *path, ts_error *err)
{
    const ts_run_state state = {.step = moment->step,
                                .time_ps = (double)moment->step * job->settings.timestep_ps,
                                .baths = *moment->baths,
                                .last_logged_step = moment->last_logged_step,
                                .ewald = *moment->ewald,
                                .trajectory = moment->trajectory,
                                .stamps = job->stamps};
    json_t *settings = ts_settings_to_json(&job->settings);
    const ts_run_contents contents = {
        &state, settings, job->topology, moment->slice, &job->start.roles, &job->sources, job->settings.periodic};
    ts_checkpoint_write(job->comm, path, &contents, err);
    json_decref(settings);
    return err->status;
}
