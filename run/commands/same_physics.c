#include "run/commands/same_physics.h"

#include "io/checkpoint/checkpoint.h"
#include "io/file_stamps.h"
#include "io/formats/extensions.h"
#include "io/input.h"
#include "io/output/energy_log.h"
#include "io/settings/restart_settings.h"
#include "run/commands/start_files.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Sets *differ on rank 0. Where the files give the job's system, it keeps their description. */
static ts_status compare_with_files(ts_job *job, bool *differ, ts_error *err)
{
    ts_topology *in_files;
    ts_list files = {0};
    if (ts_read_topology_of_run(job->comm, &job->settings, &in_files, &files, &(ts_error){0}) != TS_OK)
        return TS_OK;
    uint64_t saved = 0, given = 0;
    if (job->comm->rank == 0 && ts_topology_fingerprint(job->topology, &saved, err) == TS_OK)
        ts_topology_fingerprint(in_files, &given, err);
    ts_topology_destroy(&in_files);
    *differ = saved != given;
    free(*differ ? files.items : job->sources.files.items);
    job->sources.files = *differ ? job->sources.files : files;
    return err->status;
}

ts_status ts_check_same_inputs(ts_job *job, const json_t *earlier, ts_error *err)
{
    const char *key = ts_settings_replaced_file(&job->settings, earlier);
    if (key)
        job->sources.files.count = 0;
    /* A checkpoint that is run alone names files that may be anything by now. */
    bool is_settled = (!key && ts_is_checkpoint(job->options->file)) || ts_files_are_unchanged(&job->sources.files);
    ts_comm_broadcast(job->comm, &is_settled, sizeof is_settled);
    bool differ = false;
    if (is_settled || compare_with_files(job, &differ, err) != TS_OK || !differ)
        return ts_agree(job->comm, err);

    if (key) {
        ts_fail(err, TS_BAD_INPUT, ts_setting_origin(&job->settings, key),
                "%s names another file than in the run being continued, the system or its potential differs, and a "
                "restart cannot change the physics",
                key);
        ts_advise(err, "put it back, or start a new stage in another folder with coordinates = checkpoint.h5");
    } else {
        /* Another machine or version may round the same files differently, which must not stop a run. */
        ts_warn(NULL, "the topology or potential files now differ from the checkpoint, whose system goes on unchanged");
    }
    return ts_agree(job->comm, err);
}

ts_status ts_continue_settings(ts_job *job, const ts_settings *given, const json_t *earlier, ts_error *err)
{
    TS_TRY(ts_settings_continue(&job->settings, earlier, err));
    TS_TRY(ts_check_same_inputs(job, earlier, err));
    ts_keep_start_files(job, given, earlier);
    return ts_job_update_roles(job, earlier, err);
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
    ts_settings settings = job->settings;
    ts_checkpoint held = read_held_header(folder);
    const json_t *record = held.settings ? held.settings : json_object_get(summary, "settings");
    if ((record && ts_settings_continue(&settings, record, err) != TS_OK) ||
        holds_other_system(job, &held, summary, err))
        refuse_splice(folder, "other physics", err);
    else if (err->status == TS_OK)
        check_same_start(job, folder, &held, record, kinetic_kj_mol, err);
    ts_checkpoint_release(&held);
    return err->status;
}
