#include "run/session/same_run.h"

#include "io/checkpoint/checkpoint.h"
#include "io/output/energy_log.h"
#include "io/settings/record.h"
#include "io/settings/released_defaults.h"
#include "io/settings/restart_settings.h"
#include "run/loading/start_files.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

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

/* Stamps decide. Where the folder has no whole checkpoint to give them, it takes two signs, since either alone can
 * mislead: files get other names, and a run that was taken back need not repeat its rows. */
static ts_status check_same_start(const ts_job *job, const ts_folder *folder, const ts_checkpoint *held,
                                  const json_t *record, double kinetic_kj_mol, ts_error *err)
{
    bool is_known = true, differs = held->topology && held->state.kept.stage_key != job->start.state.stage_key;
    for (const ts_start_stamp *own = job->stamps.of; own < job->stamps.of + job->stamps.count; own++) {
        const uint64_t other = held->topology ? ts_start_stamp_of(&held->state.stamps, own->key) : TS_UNKNOWN_STAMP;
        is_known &= own->stamp && other;
        differs |= own->stamp && other && own->stamp != other;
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
        ts_warn(err->listener, NULL,
                "%s %s than the checkpoint, so its outputs up to step %" PRId64 " may be those of another run",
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
