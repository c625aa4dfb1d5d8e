#include "io/file_stamps.h"

#include "src/model/settings.h"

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
    ts_error err;
    return take_stamp(path, stamp) && ts_list_append(files, stamp, STAMP_BYTES, 1, &err) == TS_OK &&
           ts_list_append(files, path, strlen(path), 1, &err) == TS_OK &&
           ts_list_append(files, "\n", 1, 1, &err) == TS_OK;
}

void ts_describe_files(const ts_list *paths, ts_list *files)
{
    const char *text = paths->items;
    files->count = 0;
    for (size_t at = 0; at < (size_t)paths->count; at += strlen(text + at) + 1)
        if (!add_file(files, text + at)) {
            files->count = 0;
            return;
        }
}

bool ts_files_are_unchanged(const ts_list *files)
{
    for (int32_t at = 0; at < files->count;) {
        const char *line = (const char *)files->items + at, *end = memchr(line, '\n', (size_t)(files->count - at));
        char path[TS_PATH_BYTES], stamp[STAMP_BYTES + 1];
        if (!end || end - line <= STAMP_BYTES)
            return false;
        snprintf(path, sizeof path, "%.*s", (int)(end - line) - STAMP_BYTES, line + STAMP_BYTES);
        if (!take_stamp(path, stamp) || memcmp(stamp, line, STAMP_BYTES) != 0)
            return false;
        at += (int32_t)(end - line) + 1;
    }
    return files->count > 0;
}
