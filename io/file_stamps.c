#include "io/file_stamps.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#define STAMP_FORMAT "%08lx %019lld "

enum { STAMP_BYTES = 29 };

static bool take_stamp(const char *path, char stamp[STAMP_BYTES + 1])
{
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    unsigned char piece[65536];
    uLong crc = 0;
    for (size_t bytes; (bytes = fread(piece, 1, sizeof piece, file)) > 0;)
        crc = crc32_z(crc, piece, bytes);
    const bool is_read = !ferror(file);
    fclose(file);
    return snprintf(stamp, STAMP_BYTES + 1, STAMP_FORMAT, crc, (long long)status.st_size) == STAMP_BYTES && is_read;
}

uint64_t ts_file_stamp(const char *path)
{
    char stamp[STAMP_BYTES + 1], *size;
    if (!take_stamp(path, stamp))
        return 0;
    const uint64_t crc = strtoull(stamp, &size, 16);
    return strtoull(size, NULL, 10) << 32 | crc;
}

static bool add_file(ts_list *files, const char *path)
{
    char stamp[STAMP_BYTES + 1];
    ts_error err = {0};
    return take_stamp(path, stamp) && ts_list_append(files, stamp, STAMP_BYTES, 1, &err) == TS_OK &&
           ts_list_append(files, path, strlen(path), 1, &err) == TS_OK &&
           ts_list_append(files, "\n", 1, 1, &err) == TS_OK;
}

void ts_describe_files(const ts_list *paths, ts_list *files)
{
    const char *text = paths->items;
    files->count = 0;
    for (size_t at = 0; at < (size_t)paths->count; at += strlen(text + at) + 1)
        if (!add_file(files, text + at))
            return;
}

void ts_describe_named_files(const char *paths, ts_list *files)
{
    char text[TS_PATH_BYTES];
    const int bytes = *paths ? snprintf(text, sizeof text, "%s", paths) + 1 : 0;
    for (char *end = text; bytes > 0 && (end = strchr(end, '\n'));)
        *end++ = '\0';
    ts_describe_files(&(ts_list){.items = text, .count = bytes}, files);
}

/* Returns the stamp of the line at `*at`, sets its path and advances `*at`. Null after the last whole line. */
static const char *next_file(const ts_list *files, int32_t *at, char path[TS_PATH_BYTES])
{
    if (*at >= files->count)
        return NULL;
    const char *line = (const char *)files->items + *at, *end = memchr(line, '\n', (size_t)(files->count - *at));
    if (!end || end - line <= STAMP_BYTES)
        return NULL;
    snprintf(path, TS_PATH_BYTES, "%.*s", (int)(end - line) - STAMP_BYTES, line + STAMP_BYTES);
    *at += (int32_t)(end - line) + 1;
    return line;
}

static bool is_repeated(const ts_list *files, const char *stamp)
{
    char path[TS_PATH_BYTES];
    int32_t at = 0;
    for (const char *other; (other = next_file(files, &at, path)) && other != stamp;)
        if (memcmp(other, stamp, STAMP_BYTES) == 0)
            return true;
    return false;
}

/* As next_file, but skips a file whose stamp an earlier line has. */
static const char *next_new_file(const ts_list *files, int32_t *at, char path[TS_PATH_BYTES])
{
    const char *stamp = next_file(files, at, path);
    while (stamp && is_repeated(files, stamp))
        stamp = next_file(files, at, path);
    return stamp;
}

bool ts_find_edited_file(const ts_list *before, const ts_list *now, char path[TS_PATH_BYTES])
{
    char old_path[TS_PATH_BYTES];
    int32_t old_at = 0, at = 0;
    for (const char *stamp; (stamp = next_new_file(now, &at, path));) {
        const char *old_stamp = next_new_file(before, &old_at, old_path);
        if (!old_stamp || memcmp(stamp, old_stamp, STAMP_BYTES) != 0)
            return true;
    }
    return false;
}

bool ts_files_include(const ts_list *files, const char *paths)
{
    for (size_t length; *paths; paths += length + (paths[length] == '\n')) {
        length = strcspn(paths, "\n");
        char path[TS_PATH_BYTES];
        bool is_found = false;
        for (int32_t at = 0; !is_found && next_file(files, &at, path);)
            is_found = strlen(path) == length && strncmp(path, paths, length) == 0;
        if (!is_found)
            return false;
    }
    return true;
}

bool ts_files_are_unchanged(const ts_list *files)
{
    char path[TS_PATH_BYTES], stamp[STAMP_BYTES + 1];
    int32_t at = 0;
    for (const char *line; (line = next_file(files, &at, path));)
        if (!take_stamp(path, stamp) || memcmp(stamp, line, STAMP_BYTES) != 0)
            return false;
    return files->count > 0 && at == files->count;
}
