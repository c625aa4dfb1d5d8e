#include "run/loading/job.h"

#include "comm/watchdog.h"
#include "decomp/plan/limits.h"
#include "io/checkpoint/checkpoint.h"
#include "io/formats/extensions.h"
#include "io/input.h"
#include "io/selections/selections.h"
#include "io/settings/constraints.h"
#include "io/settings/file_defaults.h"
#include "io/settings/layers.h"
#include "io/settings/print_entries.h"
#include "io/settings/reconcile.h"
#include "io/settings/restart_settings.h"
#include "io/settings/stage_settings.h"
#include "io/settings/values.h"
#include "run/loading/stage.h"
#include "run/modules/list.h"
#include "src/model/temperatures.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ts_status read_record(const ts_job_request *request, json_t **record, ts_error *err)
{
    /* The restart decides whether to fall back, and says so. */
    if (ts_checkpoint_read_settings(request->file, record, err) == TS_BAD_INPUT && request->older_checkpoint &&
        ts_checkpoint_read_settings(request->older_checkpoint, record, &(ts_error){0}) == TS_OK)
        ts_error_clear(err);
    return err->status;
}

static ts_status read_run_file(ts_job *job, ts_error *err)
{
    const ts_job_request *request = &job->request;
    const char *path = request->file;
    if (ts_read_stated(job->comm, path, NULL, request->overrides, request->n_overrides, &job->entries, err) !=
            TS_BAD_INPUT ||
        !job->is_of_checkpoint || access(path, R_OK) != 0)
        return err->status;
    const ts_origin origin = ts_origin_at(path, 0);
    ts_fail(err, TS_BAD_INPUT, &origin, "this is a checkpoint, and %s needs a run file", request->refuser);
    return ts_advise(err, "give one, with --set system.coordinates=%s", path);
}

static ts_status read_settings(ts_job *job, ts_error *err)
{
    const ts_job_request *request = &job->request;
    if (request->refuser || !job->is_of_checkpoint)
        return read_run_file(job, err);
    json_t *record;
    read_record(request, &record, err);
    if (ts_agree(job->comm, err) == TS_OK)
        ts_read_stated(job->comm, request->file, record, request->overrides, request->n_overrides, &job->entries, err);
    json_decref(record);
    return err->status;
}

static void hear(void *context, ts_news kind, const char *text)
{
    ts_job *job = context;
    if (kind != TS_WARNING || ts_list_add_text_once(&job->warnings, text, &(ts_error){0}))
        ts_tell(job->outer_listener, kind, text);
}

/* The other keys wait for the input files, whose reading may be what needs a longer timeout. A bad value is refused
 * with them. */
static void allow_for_reading(ts_job *job)
{
    const char *name = "parallel.timeout", *text = ts_entries_text(&job->entries, name);
    if (text && ts_parse_value(ts_key_named(&job->settings, name), text, NULL, &job->settings, &(ts_error){0}) == TS_OK)
        ts_watchdog_allow_file_work(job->comm, job->settings.timeout_s);
}

ts_status ts_job_open(ts_job *job, const ts_comm *comm, const ts_job_request *request, ts_error *err)
{
    *job = (ts_job){.comm = comm,
                    .request = *request,
                    .is_of_checkpoint = request->file && ts_is_checkpoint(request->file),
                    .listener = {hear, job},
                    .outer_listener = err->listener,
                    .began_s = MPI_Wtime(),
                    .entries = {.settings = &job->settings, .modules = ts_modules, .files = request->files}};
    err->listener = &job->listener;
    TS_TRY(read_settings(job, err));
    allow_for_reading(job);
    return TS_OK;
}

void ts_job_close(ts_job *job, ts_error *err)
{
    ts_entries_clear(&job->entries);
    ts_job_destroy_simulation(job);
    ts_atom_data_release(&job->start.atom_data);
    ts_slice_destroy(&job->slice);
    ts_sources_release(&job->sources);
    ts_topology_destroy(&job->topology);
    free(job->warnings.items);
    err->listener = job->outer_listener;
}

ts_status ts_job_print_run_file(ts_job *job, const char *folder, char **text, ts_error *err)
{
    TS_TRY(ts_entries_print(&job->entries, folder, text, err));
    return ts_resolve_settings(&job->entries, err);
}

static ts_selectable selectable_of(const ts_job *job, bool has_diffused)
{
    const char *run_file = job->request.file ? job->request.file : "";
    return (ts_selectable){job->comm,  &job->settings, run_file,    job->topology,
                           job->slice, has_diffused,   job->copies, NULL};
}

ts_status ts_job_update_trajectory_atoms(ts_job *job, const json_t *earlier, ts_error *err)
{
    const ts_selectable system = selectable_of(job, true);
    for (int t = 0; t < TS_TRAJECTORIES; t++)
        if (!ts_settings_same_trajectory_atoms(&job->settings, t, earlier))
            TS_TRY(ts_reselect_trajectory(&system, t, &job->start.atom_data, err));
    return TS_OK;
}

static ts_status begin_first_stage(ts_job *job, ts_error *err)
{
    TS_TRY(ts_complete_settings(job->comm, &job->entries, err));
    TS_TRY(ts_read_topology_of_run(job->comm, &job->settings, &job->topology, &job->sources.files, err));
    ts_choose_constraints(&job->settings, job->start.kind != TS_START_AS_READ, NULL, job->topology, err);
    return ts_agree(job->comm, err);
}

static ts_status read_system(ts_job *job, bool *has_velocities, ts_error *err)
{
    const bool is_stage = ts_starts_new_stage(&job->settings);
    TS_TRY(is_stage ? ts_begin_stage(job, err) : begin_first_stage(job, err));
    TS_TRY(ts_require_lammps_keys(&job->entries, job->topology, err));
    TS_TRY(ts_check_settings_against(&job->settings, job->topology, err));
    TS_TRY(ts_check_modules_against(&job->settings, job->topology, err));
    /* The plan will refuse this many atoms a rank, and needs only the box to say how many ranks they take. */
    if (ts_topology_atoms(job->topology) / job->comm->size >= TS_MOST_ATOMS_A_RANK)
        job->copies = TS_FIRST_COPY;
    TS_TRY(
        ts_read_coordinates(job->comm, &job->settings, job->topology, job->copies, &job->slice, has_velocities, err));
    TS_TRY(ts_refuse_unit_slips(&job->settings, job->topology, &job->slice->box, err));
    if (job->comm->rank == 0)
        ts_warn_of_net_charge(&job->settings, job->topology, err->listener);
    const ts_selectable system = selectable_of(job, is_stage);
    return ts_select_atoms(&system, &job->start.atom_data, err);
}

ts_status ts_job_read_at_rest(ts_job *job, ts_error *err)
{
    bool has_velocities;
    job->start.kind = TS_START_AS_READ;
    return read_system(job, &has_velocities, err);
}

static ts_status choose_velocities(const ts_settings *settings, bool in_file, ts_start_kind *kind, ts_error *err)
{
    const ts_origin *origin = ts_setting_origin(settings, "dynamics.velocities");
    const bool has_temperature = ts_drawn_temperature_k(settings) >= 0;
    if (settings->velocities == TS_VELOCITIES_FILE && !in_file) {
        const char *file = *settings->coordinates ? settings->coordinates : settings->topology;
        ts_fail(err, TS_BAD_INPUT, origin, "this asks for the velocities of the coordinates, but %s holds none",
                *file ? file : "a lattice");
        return ts_advise(
            err, "draw them with velocities = random and a temperature, or in an mdin with ntx = 1 and irest = 0");
    }
    /* With neither a file's velocities nor a temperature, the slice's zeros start the atoms at rest. */
    const bool draw = settings->velocities == TS_VELOCITIES_RANDOM || (!in_file && has_temperature);
    *kind = draw ? TS_START_RANDOM_VELOCITIES : TS_START_GIVEN_VELOCITIES;
    return TS_OK;
}

static ts_status draw_seed(const ts_comm *comm, int64_t *seed, ts_error *err)
{
    uint64_t bits = 0;
    if (comm->rank == 0 && getentropy(&bits, sizeof bits) != 0) {
        ts_fail(err, TS_FAILED, NULL, "cannot draw a seed: %s", strerror(errno));
        ts_advise(err, "set dynamics.seed");
    }
    TS_TRY(ts_agree(comm, err));
    *seed = (int64_t)(bits >> 11); /* 53 bits survive a script that reads numbers as doubles. */
    ts_comm_broadcast(comm, seed, sizeof *seed);
    return TS_OK;
}

/* At constant energy a moving centre of mass is physics, unless drawing the velocities or a thermostat has set it
 * moving. */
static void choose_com_motion(ts_job *job)
{
    ts_settings *settings = &job->settings;
    const ts_effects all = ts_effects_of(settings);
    if (settings->com_motion == TS_COM_AUTO && settings->method == TS_DYNAMICS && !all.holds_temperature &&
        !all.breaks_momentum && (job->start.kind == TS_START_RANDOM_VELOCITIES || job->follows_fixed_centre))
        settings->com_motion = TS_COM_REMOVE;
}

static ts_status check_dynamics(const ts_job *job, ts_error *err)
{
    const ts_settings *settings = &job->settings;
    if (settings->steps < 0)
        return TS_REFUSE(err, &settings->run_file,
                         "the length of the run is not given; set dynamics.steps or dynamics.time");
    TS_TRY(ts_refuse_idle_dynamics(settings, job->topology, job->start.kind == TS_START_RANDOM_VELOCITIES, err));
    if (settings->method == TS_DYNAMICS)
        ts_check_timestep(settings, job->topology, job->slice, &job->start.atom_data, err);
    return ts_agree(job->comm, err);
}

ts_status ts_job_read_for_dynamics(ts_job *job, ts_error *err)
{
    bool has_velocities;
    job->start.kind = TS_START_GIVEN_VELOCITIES; /* until the file has been read */
    TS_TRY(read_system(job, &has_velocities, err));
    TS_TRY(choose_velocities(&job->settings, has_velocities, &job->start.kind, err));
    job->start.state.began_after_half_step = job->start.kind == TS_START_GIVEN_VELOCITIES && has_velocities &&
                                             (job->slice->velocities_lag || ts_starts_new_stage(&job->settings));
    TS_TRY(check_dynamics(job, err));
    choose_com_motion(job);
    return job->settings.seed < 0 ? draw_seed(job->comm, &job->settings.seed, err) : TS_OK;
}

ts_status ts_job_keep_data_source(ts_job *job, ts_error *err)
{
    if (job->comm->rank == 0 && ts_is_lammps_data(job->settings.topology) && job->sources.data.atoms.count == 0)
        ts_read_data_source(&job->settings, job->topology, &job->sources.data, err);
    return ts_agree(job->comm, err);
}

void ts_job_begin_file_work(const ts_job *job)
{
    ts_watchdog_allow_file_work(job->comm, job->settings.timeout_s);
}

ts_status ts_job_end_file_work(const ts_job *job, ts_error *err)
{
    ts_agree(job->comm, err);
    ts_watchdog_allow(job->comm, job->settings.timeout_s);
    return err->status;
}

ts_status ts_job_create_simulation(ts_job *job, ts_error *err)
{
    TS_TRY(ts_job_end_file_work(job, err));
    TS_TRY(ts_simulation_create(job->comm, &job->settings, job->topology, job->slice, &job->start, job->request.device,
                                &job->sim, err));
    const ts_plan plan = ts_simulation_plan(job->sim);
    job->places = ts_gather_places(job->comm, plan.hardware);
    /* Only speed is at stake, and one evaluation has none to lose. */
    if (job->start.kind != TS_START_AS_READ)
        ts_warn_of_sharing(job->comm, strcmp(plan.device, "gpu") == 0 ? plan.hardware : NULL, plan.threads,
                           err->listener);
    return TS_OK;
}

void ts_job_destroy_simulation(ts_job *job)
{
    ts_simulation_destroy(&job->sim);
    free(job->places);
    job->places = NULL;
}

/* What follows the atoms, such as a restraint's reference, starts from the job's own for each frame, so the frames'
 * order plays no part. */
ts_status ts_job_take_frame(ts_job *job, const ts_slice *slice, int64_t step, ts_error *err)
{
    ts_atom_data data = {0};
    ts_selectable system = selectable_of(job, false);
    system.slice = slice;
    system.before = job->slice;
    ts_copy_atom_data(&job->start.atom_data, slice->count, &data, err);
    if (ts_agree(job->comm, err) == TS_OK && ts_follow_moved_atoms(&system, &data, err) == TS_OK)
        ts_simulation_take_frame(job->sim, slice, &data, step > 0 ? step : 0, err);
    ts_atom_data_release(&data);
    return err->status;
}

double ts_job_seconds_since(const ts_job *job, double since_s)
{
    double seconds = MPI_Wtime() - since_s;
    ts_comm_max(job->comm, &seconds, 1);
    return seconds;
}
