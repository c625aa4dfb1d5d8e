/* The folder of the dynamics holds no run until the minimisation has ended. So after a stop --restart auto starts the
 * dynamics afresh, which comes here again and continues the minimisation, or finds it finished. */
#include "run/session/first_minimization.h"

#include "io/output/files.h"
#include "run/session/earlier_outputs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef char override[TS_KEY_NAME_BYTES + 32];

enum { GIVEN_VALUES = 3 }; /* in list_overrides */

/* What only dynamics can honour, or is the dynamics' to write. The baths are set aside by any minimisation. */
static bool is_set_aside(const ts_settings *settings, int k)
{
    for (const ts_section *section = settings->sections; section < settings->sections + settings->n_sections; section++)
        if (k >= section->first_key && k < section->first_key + section->n_keys)
            return section->effects.needs_time;
    const char *name = settings->keys[k].name;
    return strstr(name, "output.") == name && (strstr(name, "trajectory") || strcmp(name, "output.final") == 0);
}

/* Those that make a minimisation of the dynamics' settings. Gives their number. */
static int list_overrides(const ts_settings *settings, override *list)
{
    int count = 0;
    snprintf(list[count++], sizeof *list, "dynamics.method=minimize");
    snprintf(list[count++], sizeof *list, "dynamics.steps=%" PRId64, settings->minimize_steps);
    if (settings->lj_scale.from != settings->lj_scale.to)
        snprintf(list[count++], sizeof *list, "forces.lj_scale=%.17g", settings->lj_scale.from);
    for (int k = 0; k < settings->n_keys; k++)
        if (*settings->keys[k].name && is_set_aside(settings, k))
            snprintf(list[count++], sizeof *list, "%s=", settings->keys[k].name);
    return count;
}

ts_status ts_drop_overwritten_dynamics(const ts_job *job, const ts_session_request *request, ts_error *err)
{
    const ts_folder *folder = request->followed_in;
    if (!folder || !request->overwrite)
        return TS_OK;
    if (job->comm->rank == 0 && ts_remove_named_outputs(folder, &job->settings, err) == TS_OK)
        for (int file = TS_RUN_FILES - 1; file >= 0 && err->status == TS_OK; file--)
            ts_remove_if_present(folder->path[file], err);
    return ts_agree(job->comm, err);
}

static void go_on_silently(void *context, const ts_job *job, const char *checkpoint, bool has_converged)
{
    (void)context, (void)job, (void)checkpoint, (void)has_converged;
}

static ts_status take_positions(ts_job *job, const char *folder_name, ts_error *err)
{
    ts_folder folder;
    ts_checkpoint minimum;
    TS_TRY(ts_folder_name(folder_name, &folder, err));
    TS_TRY(ts_checkpoint_read(job->comm, folder.path[TS_CHECKPOINT], &minimum, err));
    ts_slice *slice = job->slice;
    const ts_origin origin = ts_origin_at(folder_name, 0);
    if (minimum.slice->first_id == slice->first_id && minimum.slice->count == slice->count) {
        memcpy(slice->position_nm, minimum.slice->position_nm, 3 * (size_t)slice->count * sizeof *slice->position_nm);
        memcpy(slice->image, minimum.slice->image, 3 * (size_t)slice->count * sizeof *slice->image);
    } else {
        ts_fail(err, TS_BAD_INPUT, &origin, "this is the minimisation of another system; start again with --overwrite");
    }
    ts_checkpoint_release(&minimum);
    return ts_agree(job->comm, err);
}

ts_status ts_minimize_first(ts_job *job, const ts_session_request *request, const ts_folder *folder,
                            ts_session_runner *run, ts_error *err)
{
    const int n_given = request->job.n_overrides;
    const size_t room = (size_t)job->settings.n_keys + GIVEN_VALUES;
    override *added = calloc(room, sizeof *added);
    const char **overrides = calloc((size_t)n_given + room, sizeof *overrides);
    if (!added || !overrides)
        ts_out_of_memory(err, "the settings");
    char out[TS_PATH_BYTES];
    ts_path_in(folder->name, "minimization", out);
    if (ts_agree(job->comm, err) == TS_OK && added && overrides) {
        ts_session_request own = *request;
        own.job.overrides = overrides;
        own.job.n_overrides += list_overrides(&job->settings, added);
        for (int o = 0; o < own.job.n_overrides; o++)
            overrides[o] = o < n_given ? request->job.overrides[o] : added[o - n_given];
        own.out = out;
        own.followed_in = folder;
        own.was_finished = go_on_silently;
        err->status = run(job->comm, &own, job->began_s, err);
    }
    free((void *)overrides);
    free(added);
    TS_TRY(err->status);
    ts_job_begin_file_work(job);
    return take_positions(job, out, err);
}
