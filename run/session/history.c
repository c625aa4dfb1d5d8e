#include "run/session/history.h"

#include "io/formats/text.h"
#include "io/output/files.h"
#include "io/output/shared_file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char warnings_key[] = "warnings", parts_key[] = "trajectory_parts", finals_key[] = "final_stamps",
                  sizes_key[] = "trajectory_bytes";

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
    json_t *history = json_pack("{s[] s[] s{} s{}}", warnings_key, parts_key, finals_key, sizes_key);
    json_array_extend(json_object_get(history, warnings_key), json_object_get(summary, warnings_key));
    json_array_extend(json_object_get(history, parts_key), json_object_get(summary, parts_key));
    json_object_update(json_object_get(history, finals_key), json_object_get(summary, finals_key));
    json_object_update(json_object_get(history, sizes_key), json_object_get(summary, sizes_key));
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

/* An empty message follows the last. */
static void send_warnings(const ts_comm *comm, const json_t *warnings, int to)
{
    for (size_t at = 0; at < json_array_size(warnings); at++) {
        const char *text = json_string_value(json_array_get(warnings, at));
        if (*text)
            MPI_Send(text, (int)strnlen(text, MOST_WARNING_BYTES), MPI_CHAR, to, WARNINGS_TAG, comm->world);
    }
    MPI_Send("", 0, MPI_CHAR, to, WARNINGS_TAG, comm->world);
}

static void receive_warnings(const ts_comm *comm, json_t *warnings, int from)
{
    for (;;) {
        char text[MOST_WARNING_BYTES + 1] = "";
        MPI_Recv(text, MOST_WARNING_BYTES, MPI_CHAR, from, WARNINGS_TAG, comm->world, MPI_STATUS_IGNORE);
        if (!*text)
            return;
        add_once(warnings, text);
    }
}

/* They go up a binomial tree, so that rank 0 does not hear the same from every rank. */
bool ts_history_gather_warnings(const ts_comm *comm, const ts_list *own, json_t *history)
{
    json_t *warnings = comm->rank == 0 ? json_incref(json_object_get(history, warnings_key)) : json_array();
    const size_t before = json_array_size(warnings);
    const char *texts = own->items;
    for (size_t at = 0; at < (size_t)own->count; at += strlen(texts + at) + 1)
        add_once(warnings, texts + at);
    int stride = 1;
    for (; !(comm->rank & stride) && stride < comm->size; stride *= 2)
        if (comm->rank + stride < comm->size)
            receive_warnings(comm, warnings, comm->rank + stride);
    if (comm->rank > 0)
        send_warnings(comm, warnings, comm->rank - stride);
    const bool has_news = comm->rank == 0 && json_array_size(warnings) > before;
    json_decref(warnings);
    return has_news;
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

bool ts_history_is_kept(const json_t *summary)
{
    return json_object_get(summary, finals_key) != NULL;
}

json_t *ts_history_finals(const json_t *history)
{
    return json_object_get(history, finals_key);
}

json_t *ts_history_parts(const json_t *history)
{
    return json_object_get(history, parts_key);
}

void ts_history_add_part(json_t *history, const ts_folder *folder, const char *path)
{
    add_once(ts_history_parts(history), ts_base_name(path));
    ts_history_note_size(history, folder, ts_base_name(path), true);
}

static json_int_t size_of(const char *path)
{
    struct stat status;
    ts_forget_cached(path);
    return stat(path, &status) == 0 ? status.st_size : 0;
}

void ts_history_note_size(json_t *history, const ts_folder *folder, const char *name, bool is_closed)
{
    char path[TS_PATH_BYTES];
    json_t *sizes = json_object_get(history, sizes_key);
    ts_path_in(folder->name, name, path);
    json_object_del(sizes, name);
    if (sizes && *name && is_closed)
        json_object_set_new(sizes, name, json_integer(size_of(path)));
}

bool ts_history_is_resized(const json_t *history, const char *path)
{
    const json_t *size = json_object_get(json_object_get(history, sizes_key), ts_base_name(path));
    return size && json_integer_value(size) != size_of(path);
}
