#include "run/loading/start_files.h"

#include "io/file_stamps.h"
#include "io/formats/extensions.h"
#include "io/formats/text.h"
#include "io/settings/record.h"

#include <stddef.h>
#include <stdio.h>
#include <string.h>

enum { UNKNOWN, NO_FILE };

static const struct {
    const char *key;
    size_t offset; /* of the path in ts_settings */
} files[TS_START_FILES] = {
    [TS_START_COORDINATES] = {"system.coordinates", offsetof(ts_settings, coordinates)},
    [TS_START_REFERENCE] = {"restraints.reference", offsetof(ts_settings, reference)},
    [TS_START_BOX] = {"system.box", offsetof(ts_settings, box_file)},
    [TS_START_DATA] = {"system.topology", offsetof(ts_settings, topology)},
};

static const char *path_of(const ts_settings *settings, int file)
{
    return (const char *)settings + files[file].offset;
}

static uint64_t stamp_of(const char *path)
{
    return !*path ? NO_FILE : ts_is_checkpoint(path) ? ts_checkpoint_stamp(path) : ts_file_stamp(path);
}

static bool gives_coordinates(const char *topology, const char *coordinates)
{
    return !*coordinates && ts_is_lammps_data(topology);
}

void ts_stamp_start_files(ts_job *job)
{
    const ts_settings *settings = &job->settings;
    const bool has_data = gives_coordinates(settings->topology, settings->coordinates);
    for (int file = 0; job->comm->rank == 0 && file < TS_START_FILES; file++)
        job->stamps.of[file] = file == TS_START_DATA && !has_data ? NO_FILE : stamp_of(path_of(settings, file));
}

/* Whether the name that is given may stand in the records. */
static bool accept_or_warn(const ts_job *job, const ts_settings *given, const json_t *earlier, int file)
{
    const char *key = files[file].key, *path = path_of(given, file), *before = ts_recorded_setting(earlier, key);
    const bool has_same_path = strcmp(path, before) == 0;
    if (!*path)
        return file == TS_START_BOX; /* which may be recorded as lengths */
    /* A checkpoint that is run alone names files that may be anything by now. */
    if (has_same_path && (job->is_of_checkpoint || job->stamps.of[file] == UNKNOWN))
        return true;
    /* As a topology, the file has been checked. */
    if (file == TS_START_DATA &&
        (has_same_path || !gives_coordinates(before, ts_recorded_setting(earlier, "system.coordinates"))))
        return true;

    const uint64_t now = stamp_of(path),
                   used = job->stamps.of[file] != UNKNOWN ? job->stamps.of[file] : stamp_of(before);
    const bool is_known = now != UNKNOWN && used != UNKNOWN;
    /* Earlier releases left no stamps, and their path may lead nowhere from here. */
    const bool has_moved = now != UNKNOWN && strcmp(ts_base_name(path), ts_base_name(before)) == 0;
    if (is_known ? now == used : file == TS_START_DATA || has_moved)
        return true;
    if (now != UNKNOWN || !ts_is_as_recorded(given, earlier, key))
        ts_warn(&job->listener, ts_setting_origin(given, key),
                "%s %s the file that the run started with%s%s, and %s not read: the checkpoint goes on; to use it, "
                "start a run in another folder",
                path,
                has_same_path ? "is no longer"
                : is_known    ? "is not"
                              : "may not be",
                *before && !has_same_path ? ", " : "", has_same_path ? "" : before,
                file == TS_START_DATA ? "its coordinates are" : "is");
    return false;
}

/* Unlike the coordinates, the reference acts at every step, so a user who edits it expects other forces. */
static ts_status check_reference(const ts_job *job, const ts_settings *given, ts_error *err)
{
    const uint64_t used = job->stamps.of[TS_START_REFERENCE];
    const uint64_t now = *given->reference && !job->is_of_checkpoint ? stamp_of(given->reference) : UNKNOWN;
    if (now == UNKNOWN || used == UNKNOWN || now == used)
        return TS_OK;
    return TS_REFUSE(
        err, ts_setting_origin(given, files[TS_START_REFERENCE].key),
        "%s is not the reference that the run started with, and a restart cannot change the physics; remove "
        "the key to go on with the checkpoint's, or start a new stage in another folder",
        given->reference);
}

ts_status ts_keep_start_files(ts_job *job, const ts_settings *given, const json_t *earlier, ts_error *err)
{
    if (job->comm->rank == 0)
        check_reference(job, given, err);
    TS_TRY(ts_agree(job->comm, err));
    for (int file = 0; file < TS_START_FILES; file++) {
        bool is_accepted = job->comm->rank == 0 && accept_or_warn(job, given, earlier, file);
        ts_comm_broadcast(job->comm, &is_accepted, sizeof is_accepted);
        if (!is_accepted)
            snprintf((char *)&job->settings + files[file].offset, TS_PATH_BYTES, "%s",
                     ts_recorded_setting(earlier, files[file].key));
    }
    return TS_OK;
}
