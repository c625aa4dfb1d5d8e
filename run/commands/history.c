#include "run/commands/history.h"

#include "io/file_stamps.h"
#include "io/formats/text.h"
#include "io/output/files.h"
#include "io/output/final.h"
#include "io/output/shared_file.h"
#include "io/settings/record.h"
#include "io/trajectory/file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char warnings_key[] = "warnings", parts_key[] = "trajectory_parts", finals_key[] = "final_stamps";

enum { WARNINGS_TAG = 7002, MOST_WARNING_BYTES = 8192 };

/* 0 unless a whole character begins here. */
static size_t character_bytes(const char *text)
{
    for (size_t bytes = 1; bytes <= strnlen(text, 4); bytes++) {
        json_t *character = json_stringn(text, bytes);
        const bool is_whole = character;
        json_decref(character);
        if (is_whole)
            return bytes;
    }
    return 0;
}

json_t *ts_json_text(const char *text)
{
    json_t *string = json_string(text);
    const size_t room = 4 * strlen(text) + 1;
    char *escaped = string ? NULL : malloc(room);
    if (!escaped)
        return string;
    size_t used = 0;
    for (size_t bytes; *text; text += bytes ? bytes : 1) {
        bytes = character_bytes(text);
        used += (size_t)(bytes ? snprintf(escaped + used, room - used, "%.*s", (int)bytes, text)
                               : snprintf(escaped + used, room - used, "\\x%02x", (unsigned char)*text));
    }
    string = json_stringn(escaped, used);
    free(escaped);
    return string;
}

json_t *ts_history_create(const json_t *summary)
{
    json_t *history = json_pack("{s[] s[] s{}}", warnings_key, parts_key, finals_key);
    json_array_extend(json_object_get(history, warnings_key), json_object_get(summary, warnings_key));
    json_array_extend(json_object_get(history, parts_key), json_object_get(summary, parts_key));
    json_object_update(json_object_get(history, finals_key), json_object_get(summary, finals_key));
    return history;
}

static void add_once(json_t *list, const char *text)
{
    json_t *string = ts_json_text(text);
    size_t at = 0;
    while (at < json_array_size(list) && !json_equal(json_array_get(list, at), string))
        at++;
    if (at == json_array_size(list))
        json_array_append(list, string);
    json_decref(string);
}

bool ts_history_gather_warnings(const ts_comm *comm, json_t *history)
{
    json_t *warnings = json_object_get(history, warnings_key);
    const size_t before = json_array_size(warnings);
    size_t bytes;
    const char *texts = ts_kept_warnings(&bytes);
    int count = 0, counts[comm->size];
    for (size_t at = 0; at < bytes; at += strlen(texts + at) + 1)
        count++;
    MPI_Gather(&count, 1, MPI_INT, counts, 1, MPI_INT, 0, comm->world);
    for (size_t at = 0; at < bytes; at += strlen(texts + at) + 1)
        if (comm->rank == 0)
            add_once(warnings, texts + at);
        else
            MPI_Send(texts + at, (int)strnlen(texts + at, MOST_WARNING_BYTES), MPI_CHAR, 0, WARNINGS_TAG, comm->world);
    for (int rank = 1; comm->rank == 0 && rank < comm->size; rank++)
        for (int w = 0; w < counts[rank]; w++) {
            char text[MOST_WARNING_BYTES + 1] = "";
            MPI_Recv(text, MOST_WARNING_BYTES, MPI_CHAR, rank, WARNINGS_TAG, comm->world, MPI_STATUS_IGNORE);
            add_once(warnings, text);
        }
    return json_array_size(warnings) > before;
}

uint64_t ts_history_final_stamp(const json_t *history, const char *name)
{
    const char *stamp = json_string_value(json_object_get(json_object_get(history, finals_key), name));
    return stamp ? strtoull(stamp, NULL, 16) : 0;
}

void ts_history_add_final(json_t *history, const char *name, uint64_t stamp)
{
    json_object_set_new(json_object_get(history, finals_key), name, json_sprintf("%016" PRIx64, stamp));
}

void ts_history_add_part(json_t *history, const char *path)
{
    add_once(json_object_get(history, parts_key), ts_base_name(path));
}

/* A summary is a file that anyone may edit, so its names are not trusted to stay in the folder. */
static bool find_output(const ts_folder *folder, const char *name, char path[TS_PATH_BYTES])
{
    if (!name || strchr(name, '/') || !(ts_trajectory_format_of(name) || ts_is_final_format(name)))
        return false;
    ts_path_in(folder->name, name, path);
    return true;
}

static void remove_output(const ts_folder *folder, const ts_settings *settings, const char *name, uint64_t stamp,
                          ts_error *err)
{
    char path[TS_PATH_BYTES];
    if (err->status == TS_OK && find_output(folder, name, path) && !ts_is_named_input(settings, path) &&
        (ts_trajectory_format_of(name) || (stamp && ts_file_stamp(path) == stamp)))
        ts_remove_if_present(path, err);
}

ts_status ts_remove_named_outputs(const ts_folder *folder, const ts_settings *settings, ts_error *err)
{
    json_t *summary = ts_folder_read_summary(folder), *value;
    const json_t *parts = json_object_get(summary, parts_key);
    const char *name = ts_recorded_setting(json_object_get(summary, "settings"), "output.trajectory");
    remove_output(folder, settings, name, 0, err);
    for (size_t at = 0; at < json_array_size(parts); at++)
        remove_output(folder, settings, json_string_value(json_array_get(parts, at)), 0, err);
    json_object_foreach (json_object_get(summary, finals_key), name, value)
        remove_output(folder, settings, name, ts_history_final_stamp(summary, name), err);
    json_decref(summary);
    return err->status;
}

static ts_status make_next_folder(const ts_folder *folder, char kept[TS_PATH_BYTES], ts_error *err)
{
    for (int number = 1;; number++) {
        snprintf(kept, TS_PATH_BYTES, "%s/kept-%d", folder->name, number);
        if (mkdir(kept, 0777) == 0)
            return TS_OK;
        if (errno != EEXIST)
            return ts_fail_on_file(err, TS_FAILED, "create the folder", kept);
    }
}

/* Copies, since the run's own files are cut in place. A kill meanwhile leaves those as they were. */
ts_status ts_keep_later_outputs(const ts_folder *folder, const ts_settings *settings, const char *trajectory,
                                ts_error *err)
{
    char kept[TS_PATH_BYTES], trajectory_path[TS_PATH_BYTES], final_path[TS_PATH_BYTES], copy[TS_PATH_BYTES];
    const char *paths[TS_RUN_FILES + 2];
    int count = 0;
    for (; count < TS_RUN_FILES; count++)
        paths[count] = folder->path[count];
    if (find_output(folder, trajectory, trajectory_path))
        paths[count++] = trajectory_path;
    if (find_output(folder, settings->final, final_path))
        paths[count++] = final_path;
    TS_TRY(make_next_folder(folder, kept, err));
    for (int file = 0; file < count && err->status == TS_OK; file++) {
        ts_path_in(kept, ts_base_name(paths[file]), copy);
        ts_forget_cached(paths[file]);
        ts_copy_if_present(paths[file], copy, err);
    }
    if (err->status == TS_OK && ts_sync_path(kept, err) == TS_OK && ts_sync_path(folder->name, err) == TS_OK) {
        printf("the run goes back to an earlier state; its outputs as they were are kept in %s\n", kept);
        return TS_OK;
    }
    for (int file = 0; file < count; file++) {
        ts_path_in(kept, ts_base_name(paths[file]), copy);
        unlink(copy);
    }
    rmdir(kept);
    return ts_advise(err, "or continue in another --out, which needs no copy of the later outputs");
}
