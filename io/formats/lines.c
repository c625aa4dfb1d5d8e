#include "io/formats/lines.h"

#include "io/formats/limits.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

ts_status ts_lines_open(ts_lines *lines, const char *path, const ts_origin *named_at, ts_error *err)
{
    *lines = (ts_lines){.origin = ts_origin_at(path, 0), .listener = err->listener};
    ts_tell(lines->listener, TS_OPENED_FILE, path);
    lines->file = gzopen(path, "rb");
    if (!lines->file)
        return TS_REFUSE(err, named_at, "cannot open %s: %s; check the path", path, strerror(errno));
    struct stat about;
    lines->most_bytes = ts_most_text_from(stat(path, &about) == 0 ? about.st_size : 0);
    return TS_OK;
}

void ts_lines_close(ts_lines *lines)
{
    if (lines->file)
        gzclose(lines->file);
    free(lines->text.items);
    *lines = (ts_lines){0};
}

static ts_status check_stream(ts_lines *lines, ts_error *err)
{
    int code;
    gzerror(lines->file, &code);
    if (code == Z_OK && (gztell(lines->file) <= lines->most_bytes || gzdirect(lines->file)))
        return TS_OK;
    const ts_origin whole = ts_origin_at(lines->origin.file, 0);
    if (code == Z_OK)
        return TS_REFUSE(
            err, &whole,
            "the file unpacks to more than %d MiB and %d times its size; gunzip it, if it is the right one",
            TS_MOST_ADDED_TEXT / TS_MIB, TS_MOST_TEXT_FOR_A_BYTE);
    if (code == Z_ERRNO)
        return TS_REFUSE(err, &whole, "cannot read the file: %s; check the path", strerror(errno));
    return TS_REFUSE(err, &whole, "the gzip data is %s; copy or compress the file again",
                     code == Z_BUF_ERROR ? "truncated" : "damaged");
}

static ts_status gather_line(ts_lines *lines, ts_error *err)
{
    lines->text.count = 0;
    lines->ended = false;
    while (!lines->ended) {
        char piece[1024];
        const z_off_t start = gztell(lines->file);
        const char *got = gzgets(lines->file, piece, sizeof piece);
        TS_TRY(check_stream(lines, err));
        if (!got)
            break;
        const size_t length = strlen(piece);
        if ((z_off_t)length != gztell(lines->file) - start)
            return TS_REFUSE(err, &lines->origin,
                             "the file holds zero bytes, so it is binary, UTF-16 or damaged; save it as UTF-8 text");
        TS_TRY(ts_check_line_length(lines->text.count + (int64_t)length, &lines->origin, err));
        TS_TRY(ts_list_append(&lines->text, piece, length, 1, err));
        lines->ended = piece[length - 1] == '\n';
    }
    return TS_OK;
}

ts_status ts_lines_next(ts_lines *lines, char **line, ts_error *err)
{
    *line = NULL;
    lines->origin.line++;
    TS_TRY(gather_line(lines, err));
    int32_t length = lines->text.count;
    if (length == 0) {
        lines->origin.line--;
        return TS_OK;
    }
    TS_TRY(ts_list_append(&lines->text, "", 1, 1, err));
    char *text = lines->text.items;
    lines->ends_within_line = !lines->ended;
    lines->ends_in_number = strchr("0123456789.", text[length - 1]) && !strchr(text, '#');
    while (length > 0 && (text[length - 1] == '\n' || text[length - 1] == '\r'))
        text[--length] = '\0';
    if (strchr(text, '\r'))
        return TS_REFUSE(err, &lines->origin, "lines end in a bare carriage return; save the file with LF or CRLF");
    const size_t mark = strlen(TS_BYTE_ORDER_MARK);
    *line = strncmp(text, TS_BYTE_ORDER_MARK, mark) == 0 ? text + mark : text;
    return TS_OK;
}

ts_status ts_lines_skip_rest(ts_lines *lines, ts_error *err)
{
    char piece[4096];
    while (!gzdirect(lines->file) && gzread(lines->file, piece, sizeof piece) > 0)
        TS_TRY(check_stream(lines, err));
    return check_stream(lines, err);
}

void ts_lines_warn_if_cut(const ts_lines *lines)
{
    if (lines->ends_in_number)
        ts_warn(lines->listener, &lines->origin,
                "the last line has no line end, so its last number may be cut short; check it, and end the line");
}
