#include "io/sources.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define STAMP_FORMAT "%08lx %019lld "

enum { STAMP_BYTES = 29 };

void ts_sources_release(ts_sources *sources)
{
    free(sources->files.items);
    free(sources->data.atoms.items);
    free(sources->data.coefficients.items);
    for (int family = 0; family < TS_DATA_TERM_FAMILIES; family++)
        free(sources->data.terms[family].items);
    *sources = (ts_sources){0};
}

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

static bool is_about_types(const char *heading)
{
    static const char *const others[] = {"Atoms", "Velocities", "Bonds", "Angles", "Dihedrals", "Impropers"};
    for (size_t s = 0; s < sizeof others / sizeof *others; s++)
        if (strncasecmp(heading, others[s], strlen(others[s])) == 0)
            return false;
    return true;
}

static ts_status copy_coefficients(ts_lines *lines, ts_list *text, ts_error *err)
{
    char *line;
    TS_TRY(ts_lines_next(lines, &line, err)); /* the title */
    for (bool is_kept = false;;) {
        TS_TRY(ts_lines_next(lines, &line, err));
        if (!line)
            return TS_OK;
        line = ts_trim(line);
        const bool is_heading = isalpha((unsigned char)*line);
        is_kept = is_heading ? is_about_types(line) : is_kept;
        if (!is_kept || !*line || *line == '#')
            continue;
        TS_TRY(ts_list_append(text, "\n", is_heading, 1, err));
        TS_TRY(ts_list_append(text, line, strlen(line), 1, err));
        TS_TRY(ts_list_append(text, "\n\n", 1 + is_heading, 1, err));
    }
}

static ts_list taken(ts_list *list)
{
    const ts_list items = *list;
    *list = (ts_list){0};
    return items;
}

static void take_tables(ts_data_file *file, ts_data_source *source)
{
    snprintf(source->atom_style, sizeof source->atom_style, "%s", file->atom_style);
    memcpy(source->n_types, file->header.n_types, sizeof source->n_types);
    source->atoms = taken(&file->atoms);
    for (int family = 0; family < TS_DATA_TERM_FAMILIES; family++)
        source->terms[family] = taken(&file->terms[family]);
}

ts_status ts_read_data_source(const ts_settings *settings, const ts_topology *topology, ts_data_source *source,
                              ts_error *err)
{
    ts_data_file file = {.settings = settings};
    const ts_status status = ts_data_read_file(&file, "system.topology", settings->topology, err);
    if (status == TS_OK)
        take_tables(&file, source);
    ts_data_release(&file);
    TS_TRY(status);
    if (source->atoms.count != ts_topology_atoms_in_a_copy(topology))
        return TS_REFUSE(err, ts_setting_origin(settings, "system.topology"),
                         "%s no longer holds the run's atoms; put the original back", settings->topology);
    ts_lines lines = {0};
    if (ts_lines_open(&lines, settings->topology, NULL, err) == TS_OK)
        copy_coefficients(&lines, &source->coefficients, err);
    ts_lines_close(&lines);
    return err->status;
}
