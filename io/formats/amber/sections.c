/* A section is a %FLAG line, any %COMMENT lines, a %FORMAT line and its values. Lists grow with what the file holds,
 * and are compared with the counts in POINTERS afterwards. */
#include "io/formats/amber/sections.h"

#include "io/formats/amber/fields.h"
#include "io/formats/amber/flags.h"
#include "io/formats/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    ts_amber_file *file;
    ts_lines lines;
    char name[81]; /* of the open section; empty before the first */
    ts_amber_meaning meaning;
    size_t width; /* 0 until its %FORMAT */
    int64_t n_grids, n_skipped;
} reader;

static bool is_skipped(ts_amber_content content)
{
    return content >= TS_AMBER_TEXT;
}

static char *after(char *line, const char *word)
{
    return ts_starts_with(line, word) ? ts_trim(line + strlen(word)) : NULL;
}

static ts_status start_section(reader *in, const char *name, ts_error *err)
{
    snprintf(in->name, sizeof in->name, "%s", name);
    ts_to_upper_case(in->name);
    in->width = 0;
    in->n_skipped = 0;
    TS_TRY(ts_amber_look_up(in->name, &in->lines.origin, &in->meaning, err));
    const ts_amber_flag flag = in->meaning.flag;
    if (flag == TS_FLAGS)
        return TS_OK;
    if (flag == TS_FLAG_CMAP_PARAMETER ? in->meaning.grid != ++in->n_grids : ts_amber_has(in->file, flag))
        return TS_REFUSE(err, &in->lines.origin, "%%FLAG %s is repeated or out of order; use the topology as written",
                         in->name);
    if (!ts_amber_has(in->file, flag))
        in->file->sections[flag].line = in->lines.origin.line;
    return TS_OK;
}

/* Such as (10I8), (5E16.8), (8(F9.5)) or (20a4). */
static ts_status read_format(reader *in, const char *format, ts_error *err)
{
    const char *repeat = format + strspn(format, "( "), *letter = repeat + strspn(repeat, "0123456789( ");
    const long in_a_line = strtol(repeat, NULL, 10), width = *letter ? strtol(letter + 1, NULL, 10) : 0;
    const char *letters[] = {[TS_AMBER_INTEGERS] = "i", [TS_AMBER_REALS] = "defg", [TS_AMBER_LABELS] = "a"};
    const ts_amber_content content = in->meaning.content;
    const long widest = content == TS_AMBER_LABELS ? TS_NAME_BYTES - 1 : TS_AMBER_WIDEST_FIELD;
    in->width = width > 0 ? (size_t)width : 1;
    if (content == TS_AMBER_UNKNOWN && ts_fold(*letter) == 'a' && !strchr(letter, ','))
        in->meaning.content = TS_AMBER_TEXT;
    if (is_skipped(content))
        return TS_OK;
    if (width < 1 || width > widest || !strchr(letters[content], ts_fold(*letter)))
        return TS_REFUSE(err, &in->lines.origin,
                         "the format %.40s does not suit %%FLAG %s; use one like (10I8), (5E16.8) or (20a4)", format,
                         in->name);
    ts_amber_section *section = &in->file->sections[in->meaning.flag];
    if (section->values.count == 0) {
        section->line = in->lines.origin.line + 1;
        section->in_a_line = in_a_line > 0 && in_a_line < INT32_MAX ? (int32_t)in_a_line : 1;
    }
    return TS_OK;
}

static ts_status read_labels(const reader *in, const char *line, ts_list *labels, ts_error *err)
{
    if (strchr(line, '\t'))
        return TS_REFUSE(err, &in->lines.origin, "a tab hides the columns of these names; give each %zu, with spaces",
                         in->width);
    const size_t length = ts_trimmed_length(line);
    for (size_t column = 0; column < length; column += in->width) {
        ts_amber_label field = "", label = "";
        memcpy(field, line + column, length - column < in->width ? length - column : in->width);
        const char *name = ts_trim(field);
        memcpy(label, name, strlen(name) + 1);
        TS_TRY(TS_LIST_PUSH(labels, label, err));
    }
    return TS_OK;
}

static ts_status read_values(reader *in, char *line, ts_error *err)
{
    if (!*in->name)
        return TS_REFUSE(err, &in->lines.origin,
                         "this is not an Amber topology, or is one in the format before Amber 7, which has no %%FLAG "
                         "lines; write it with tleap or ParmEd");
    if (in->width == 0)
        return TS_REFUSE(err, &in->lines.origin, "%%FLAG %s has no %%FORMAT line; use a complete copy", in->name);
    const ts_amber_content content = in->meaning.content;
    if (content == TS_AMBER_UNKNOWN)
        return TS_REFUSE(err, &in->lines.origin,
                         "%%FLAG %s is not a known section, and may carry energy; if it does not, delete the section",
                         in->name);
    if (content == TS_AMBER_UNUSED_BY_ATOM)
        in->n_skipped += (int64_t)((ts_trimmed_length(line) + in->width - 1) / in->width);
    if (is_skipped(content))
        return TS_OK;
    ts_list *values = &in->file->sections[in->meaning.flag].values;
    if (content == TS_AMBER_LABELS)
        return read_labels(in, line, values, err);
    return ts_amber_numbers(&in->lines, line, in->width, content == TS_AMBER_INTEGERS, values, err);
}

static ts_status read_line(reader *in, char *line, ts_error *err)
{
    char *start = line + strspn(line, TS_BLANKS);
    if (*start != '%')
        return *start ? read_values(in, line, err) : TS_OK;
    const char *name = after(start, "%FLAG"), *format = after(start, "%FORMAT");
    if (name)
        return start_section(in, name, err);
    if (format && *in->name)
        return read_format(in, format, err);
    return after(start, "%VERSION") || after(start, "%COMMENT") ? TS_OK : read_values(in, line, err);
}

/* CMAP comes last, after unused sections, and nothing announces it. So a cut within those sections must be detected. */
static bool is_cut_short(const reader *in)
{
    if (in->width == 0 || in->meaning.content == TS_AMBER_NEVER_LAST)
        return true;
    if (in->meaning.content == TS_AMBER_UNUSED_BY_ATOM)
        return in->n_skipped < ts_amber_count(in->file, TS_FLAG_POINTERS, TS_NATOM);
    return in->meaning.flag == TS_FLAG_IPOL && in->file->sections[TS_FLAG_IPOL].values.count == 0;
}

static ts_status read_lines(reader *in, ts_error *err)
{
    char *line;
    TS_TRY(ts_lines_next(&in->lines, &line, err));
    while (line) {
        TS_TRY(read_line(in, line, err));
        TS_TRY(ts_lines_next(&in->lines, &line, err));
    }
    if (*in->name && is_cut_short(in))
        return TS_REFUSE(err, &in->lines.origin, "the file ends within %%FLAG %s; use a complete copy", in->name);
    return TS_OK;
}

ts_status ts_amber_read_sections(const char *path, const ts_origin *named_at, ts_amber_file *file, ts_error *err)
{
    reader in = {.file = file};
    file->origin = ts_origin_at(path, 0);
    TS_TRY(ts_lines_open(&in.lines, path, named_at, err));
    const ts_status status = read_lines(&in, err);
    ts_lines_close(&in.lines);
    return status;
}

void ts_amber_release(ts_amber_file *file)
{
    for (int flag = 0; flag < TS_FLAGS; flag++) {
        free(file->sections[flag].values.items);
        file->sections[flag] = (ts_amber_section){0};
    }
}

ts_status ts_amber_refuse(const ts_amber_file *file, ts_amber_flag flag, int64_t index, ts_error *err,
                          const char *format, ...)
{
    char message[sizeof err->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    const ts_amber_section *section = &file->sections[flag];
    ts_origin origin = file->origin;
    origin.line = section->line + (section->in_a_line > 0 ? index / section->in_a_line : 0);
    return TS_REFUSE(err, &origin, "%%FLAG %s %s", ts_amber_flag_name(flag), message);
}

ts_status ts_amber_expect(const ts_amber_file *file, ts_amber_flag flag, int64_t count, ts_error *err)
{
    const int32_t found = file->sections[flag].values.count;
    if (found == count)
        return TS_OK;
    if (!ts_amber_has(file, flag))
        return ts_amber_refuse(file, flag, 0, err, "is missing; use a complete copy of the topology");
    return ts_amber_refuse(file, flag, 0, err,
                           "has %d values, where the file's counts call for %" PRId64
                           "; use a complete copy, with its columns as they were written",
                           found, count);
}
