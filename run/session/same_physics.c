#include "run/session/same_physics.h"

#include "io/checkpoint/checkpoint.h"
#include "io/file_stamps.h"
#include "io/formats/extensions.h"
#include "io/formats/lines.h"
#include "io/formats/text.h"
#include "io/input.h"
#include "io/output/energy_log.h"
#include "io/settings/reconcile.h"
#include "io/settings/released_defaults.h"
#include "io/settings/restart_settings.h"
#include "io/settings/stage_settings.h"
#include "run/session/start_files.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ADVICE "put it back, or start a new stage in another folder with coordinates = checkpoint.h5"

/* What the files give today. All but the status is known on rank 0 alone. */
typedef struct {
    ts_error failure;
    ts_list files;
    bool differs; /* from the job's system */
} reading;

static ts_status read_again(const ts_job *job, const json_t *earlier, reading *now, ts_error *err)
{
    const ts_settings *settings = &job->settings;
    if (ts_keeps_topology(settings)) { /* Reading a potential would change the checkpoint's own topology. */
        const char *paths = *settings->eam ? settings->eam : settings->table;
        const char *before = ts_recorded_setting(earlier, *settings->eam ? "forces.eam" : "forces.table");
        ts_describe_named_files(paths, &now->files);
        /* An inherited potential has no stamp, but only a name. */
        now->differs = job->sources.files.count > 0 || !strstr(before, ts_base_name(paths));
        return TS_OK;
    }
    ts_list paths = {0};
    ts_topology *topology;
    ts_lines_note_paths(job->comm->rank == 0 ? &paths : NULL);
    ts_read_topology(job->comm, settings, &topology, &now->failure);
    ts_lines_note_paths(NULL);
    ts_describe_files(&paths, &now->files);
    free(paths.items);
    uint64_t saved = 0, given = 0;
    if (topology && job->comm->rank == 0 && ts_topology_fingerprint(job->topology, &saved, err) == TS_OK)
        ts_topology_fingerprint(topology, &given, err);
    now->differs = saved != given;
    ts_topology_destroy(&topology);
    return err->status;
}

static ts_status refuse_other_file(const ts_job *job, const char *key, ts_error *err)
{
    return TS_REFUSE(
        err, ts_setting_origin(&job->settings, key),
        "%s names another file than in the run being continued, the system or its potential differs, and a "
        "restart cannot change the physics; " ADVICE,
        key);
}

/* The bytes come first, since another version or machine may make another system of the same ones, or none. */
static ts_status judge_files(ts_job *job, const char *replaced_key, reading *now, ts_error *err)
{
    ts_list *before = &job->sources.files;
    const bool is_read = now->failure.status == TS_OK && now->files.count > 0;
    char path[TS_PATH_BYTES];
    const bool is_edited = before->count > 0 && (ts_find_edited_file(before, &now->files, path) ||
                                                 (is_read && ts_find_edited_file(&now->files, before, path)));
    if (is_edited && now->failure.status == TS_BAD_INPUT)
        return TS_REFUSE(err, NULL, "%s is not as in the run being continued, and no longer reads (%.500s); " ADVICE,
                         path, now->failure.message);
    if (now->differs && replaced_key && (is_edited || before->count == 0))
        return refuse_other_file(job, replaced_key, err);
    if (now->differs && is_edited)
        return TS_REFUSE(err, NULL,
                         "%s has been edited since the run began, the topology or its potential differs, and a restart "
                         "cannot change the physics; " ADVICE,
                         path);
    if (now->differs && before->count == 0) {
        ts_warn(NULL,
                "the topology or potential files give another system than the checkpoint's, which goes on; it has "
                "no stamps to tell whether they were edited");
    } else if (now->differs && job->settings.began_in_format_2) {
        ts_warn(NULL, "the run keeps the system that it began with; a new run would make another of the same files, "
                      "for a reason that CHANGELOG.md lists");
    } else if (is_read) {
        const ts_list replaced = *before;
        *before = now->files;
        now->files = replaced;
    }
    return TS_OK;
}

static bool are_files_unchanged(const ts_job *job)
{
    const ts_settings *settings = &job->settings;
    const ts_list *files = &job->sources.files;
    return ts_files_include(files, settings->topology) && ts_files_include(files, settings->parameters) &&
           ts_files_include(files, settings->eam) && ts_files_include(files, settings->table) &&
           ts_files_are_unchanged(files);
}

/* Refuses files that are not the run's and give another system, or none. Files that are gone are passed over, since a
 * checkpoint needs none, and unchanged ones are parsed only to tell a run of format 2 how they are read today. */
static ts_status check_same_inputs(ts_job *job, const json_t *earlier, ts_error *err)
{
    const char *key = ts_settings_replaced_file(&job->settings, earlier);
    /* The files that only a checkpoint names may be anything by now. */
    bool names_files = false;
    for (const char *const *name = TS_KEYS("system.topology", "forces.eam", "forces.table"); *name; name++)
        names_files |= ts_setting_is_given(&job->settings, *name) && !ts_is_checkpoint(job->options->file);
    bool is_decided = !key && (!names_files || (!job->settings.began_in_format_2 && are_files_unchanged(job)));
    ts_comm_broadcast(job->comm, &is_decided, sizeof is_decided);
    reading now = {0};
    if (!is_decided && read_again(job, earlier, &now, err) == TS_OK && job->comm->rank == 0)
        judge_files(job, key, &now, err);
    free(now.files.items);
    return ts_agree(job->comm, err);
}

static ts_status continue_with(ts_job *job, const ts_settings *given, const json_t *earlier, ts_error *err)
{
    if (earlier)
        ts_resume_settings(&job->entries, earlier, err);
    else
        ts_out_of_memory(err, "the settings");
    TS_TRY(ts_agree(job->comm, err));
    TS_TRY(check_same_inputs(job, earlier, err));
    ts_warn_of_changed_defaults(job->comm, &job->entries, job->topology);
    if (job->comm->rank == 0)
        ts_warn_of_net_charge(&job->settings, job->topology);
    TS_TRY(ts_keep_start_files(job, given, earlier, err));
    return ts_job_update_roles(job, earlier, err);
}

ts_status ts_continue_settings(ts_job *job, const ts_settings *given, const json_t *earlier, ts_error *err)
{
    json_t *record = ts_spell_out_record(earlier, job->topology);
    const ts_status status = continue_with(job, given, record, err);
    json_decref(record);
    return status;
}

/* Without a checkpoint to go by, the number of atoms is all that is known. */
static bool holds_other_system(const ts_job *job, const ts_checkpoint *held, const json_t *summary, ts_error *err)
{
    uint64_t saved = 0, given = 0;
    if (held->topology)
        return ts_topology_fingerprint(held->topology, &saved, err) == TS_OK &&
               ts_topology_fingerprint(job->topology, &given, err) == TS_OK && saved != given;
    const json_t *atoms = json_object_get(summary, "atoms");
    return atoms && json_integer_value(atoms) != ts_topology_atoms(job->topology);
}

/* All zeros if neither can be read. */
static ts_checkpoint read_held_header(const ts_folder *folder)
{
    for (ts_folder_file file = TS_CHECKPOINT; file >= TS_PREVIOUS_CHECKPOINT; file--) {
        ts_checkpoint held;
        if (ts_checkpoint_read_header(folder->path[file], &held, &(ts_error){0}) == TS_OK)
            return held;
        ts_checkpoint_release(&held);
    }
    return (ts_checkpoint){0};
}

static ts_status refuse_splice(const ts_folder *folder, const char *difference, ts_error *err)
{
    const ts_origin origin = ts_origin_at(folder->name, 0);
    ts_fail(err, TS_BAD_INPUT, &origin, "the folder holds a run with %s than the checkpoint's", difference);
    return ts_advise(err, "choose another --out");
}

/* Stamps settle it. Without them it takes two signs, since either alone can mislead: files get other names, and a run
 * that was taken back need not repeat its rows. */
static ts_status check_same_start(const ts_job *job, const ts_folder *folder, const ts_checkpoint *held,
                                  const json_t *record, double kinetic_kj_mol, ts_error *err)
{
    bool is_known = true, differs = held->topology && held->state.baths.stage_key != job->start.baths.stage_key;
    for (int file = 0; file < TS_START_FILES; file++) {
        const uint64_t own = job->stamps.of[file], other = held->state.stamps.of[file];
        is_known &= own && other;
        differs |= own && other && own != other;
    }
    const bool is_renamed = !is_known && record &&
                            strcmp(job->settings.coordinates, ts_recorded_setting(record, "system.coordinates")) != 0;
    const double kinetic = ts_in_units(job->settings.units, TS_ENERGY, kinetic_kj_mol);
    const double logged =
        job->settings.method == TS_MINIMIZE ? NAN : ts_energy_log_kinetic(folder->path[TS_ENERGY_LOG], job->start.step);
    const bool has_other_row = fabs(logged - kinetic) > 1e-5 * kinetic; /* float rounding */
    if (differs || (is_renamed && has_other_row))
        return refuse_splice(folder, "another start", err);
    if (has_other_row || (is_renamed && isnan(logged)))
        ts_warn(NULL, "%s %s than the checkpoint, so its outputs up to step %" PRId64 " may be those of another run",
                folder->name, has_other_row ? "has logged another energy" : "names other coordinates", job->start.step);
    return TS_OK;
}

ts_status ts_check_same_run(const ts_job *job, const ts_folder *folder, const json_t *summary, double kinetic_kj_mol,
                            ts_error *err)
{
    ts_checkpoint held = read_held_header(folder);
    json_t *record =
        ts_spell_out_record(held.settings ? held.settings : json_object_get(summary, "settings"), job->topology);
    if ((record && ts_settings_continue(&job->settings, record, err) != TS_OK) ||
        holds_other_system(job, &held, summary, err))
        refuse_splice(folder, "other physics", err);
    else if (err->status == TS_OK)
        check_same_start(job, folder, &held, record, kinetic_kj_mol, err);
    json_decref(record);
    ts_checkpoint_release(&held);
    return err->status;
}
