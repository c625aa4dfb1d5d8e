/* A study's next file names the last one's outputName. Where that was run with the same name for its folder, the
 * checkpoint there stands in for that stage's files, and for no others. */
#include "io/control/namd/namd.h"

#include "io/checkpoint/checkpoint.h"
#include "io/formats/extensions.h"
#include "io/formats/text.h"
#include "io/output/folder.h"
#include "io/settings/record.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#define SAME_LENGTH_NM 1e-6

/* The length of X, where the path is an absent X.coor or X.restart.coor, or has another such `extension`; or -1. */
static int stem_of_absent(const char *path, const char *extension)
{
    if (!ts_has_extension(path, extension) || access(path, F_OK) == 0)
        return -1;
    char of_restart[32];
    snprintf(of_restart, sizeof of_restart, ".restart%s", extension);
    return (int)strlen(path) - (int)strlen(ts_has_extension(path, of_restart) ? of_restart : extension);
}

static bool find_checkpoint(const char *path, const char *extension, char checkpoint[TS_PATH_BYTES])
{
    const int stem = stem_of_absent(path, extension);
    return stem >= 0 && snprintf(checkpoint, TS_PATH_BYTES, "%.*s/checkpoint.h5", stem, path) < TS_PATH_BYTES &&
           access(checkpoint, F_OK) == 0;
}

/* NAMD leaves restart files as it goes, but a final structure only at its end. A blow-up is no start in either case. */
static void check_stage_has_ended(ts_control *control, const char *name, const char *path, int stem)
{
    char folder_name[TS_PATH_BYTES];
    snprintf(folder_name, sizeof folder_name, "%.*s", stem, path);
    ts_folder folder;
    json_t *summary =
        ts_folder_name(folder_name, &folder, control->err) == TS_OK ? ts_folder_read_summary(&folder) : NULL;
    const char *status = json_string_value(json_object_get(summary, "status"));
    if (status && strcmp(status, "finished") != 0 &&
        (strcmp(status, "failed") == 0 || !ts_has_extension(path, ".restart.coor")))
        ts_control_refuse(control, name,
                          "is the end of a stage that has not finished; complete that with --restart auto, or start "
                          "from where it is with --coordinates %.500s",
                          folder.path[TS_CHECKPOINT]);
    json_decref(summary);
}

void ts_namd_emit_positions(const ts_namd *namd, const char *name, const char *key)
{
    ts_control *control = namd->control;
    if (ts_control_is_overridden(control, key))
        return;
    char path[TS_PATH_BYTES], checkpoint[TS_PATH_BYTES];
    ts_namd_path(namd, name, ts_control_text(control, name), path);
    const int stem = stem_of_absent(path, ".coor");
    const bool has_run = find_checkpoint(path, ".coor", checkpoint);
    if (has_run) {
        check_stage_has_ended(control, name, path, stem);
        ts_control_stand_in(control, "%s for %s", checkpoint, path);
    } else if (stem >= 0) {
        ts_control_stand_in(control, "nothing for the absent %s (the checkpoint of a run with --out %.*s would)", path,
                            stem, path);
    }
    ts_emit(control, name, key, "%s", has_run ? checkpoint : path);
}

/* The checkpoint that gives the coordinates, unless the command line has chosen it, and so all that it holds. */
static const char *named_checkpoint(const ts_namd *namd)
{
    return namd->is_stage && !ts_control_is_overridden(namd->control, "system.coordinates")
               ? ts_control_setting(namd->control, "system.coordinates")
               : NULL;
}

void ts_namd_check_file_of_stage(const ts_namd *namd, const char *name, const char *extension)
{
    ts_control *control = namd->control;
    const char *checkpoint = named_checkpoint(namd);
    if (!checkpoint || !ts_control_has(control, name))
        return;
    char path[TS_PATH_BYTES], own[TS_PATH_BYTES];
    ts_namd_path(namd, name, ts_control_text(control, name), path);
    if (strcmp(find_checkpoint(path, extension, own) ? own : path, checkpoint) != 0)
        ts_control_refuse(control, name,
                          "is not of the stage whose %s gives the coordinates; give it their name, ending in %s, or "
                          "name the .coor file in that folder as binCoordinates",
                          checkpoint, extension);
}

void ts_namd_check_cell_of_stage(const ts_namd *namd, const char *name, const ts_box *box)
{
    const char *checkpoint = named_checkpoint(namd);
    if (!checkpoint)
        return;
    ts_checkpoint header = {0};
    bool differs = false;
    if (ts_checkpoint_read_header(checkpoint, &header, &(ts_error){0}) == TS_OK) { /* or the run refuses it */
        const bool is_periodic = strcmp(ts_recorded_setting(header.settings, "system.periodic"), "none") != 0;
        for (int k = 0; k < 9; k++)
            differs |= fabs(header.box.vector[k / 3][k % 3] - box->vector[k / 3][k % 3]) > SAME_LENGTH_NM;
        differs = !is_periodic || (differs && !ts_control_has(namd->control, "extendedSystem"));
    }
    ts_checkpoint_release(&header);
    if (differs)
        ts_control_refuse(namd->control, name,
                          "begins another cell than that of %s, which gives the coordinates; for that cell name the "
                          "stage's .xsc as extendedSystem, and for this one name the .coor file in that folder as "
                          "binCoordinates",
                          checkpoint);
}

bool ts_namd_is_own_xsc(const ts_namd *namd, const char *written)
{
    char path[TS_PATH_BYTES], checkpoint[TS_PATH_BYTES];
    return ts_path_beside(namd->control->path, written, path) &&
           (find_checkpoint(path, ".xsc", checkpoint) || ts_start_matches(path, "^" TS_OWN_XSC_TITLE));
}
