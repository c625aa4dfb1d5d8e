#include "io/formats/gromacs/joined_lines.h"

#include "io/formats/limits.h"
#include "io/formats/text.h"

#include <string.h>

static bool ends_in_backslash(const char *line)
{
    return *line && line[strlen(line) - 1] == '\\';
}

/* As in grompp, a backslash continues a comment too, so one ; comments out a whole CMAP grid. Directives are exempt. */
static char *cut_comment(ts_joined_lines *file, char *line)
{
    const bool is_directive = *line == '#';
    char *comment = file->comment_goes_on && !is_directive ? line : line + strcspn(line, ";");
    file->comment_goes_on = !is_directive && ends_in_backslash(comment);
    file->comment = *comment ? comment + 1 : "";
    *comment = '\0';
    return ts_trim(line);
}

ts_status ts_joined_lines_next(ts_joined_lines *file, char **joined, ts_error *err)
{
    file->joined.count = 0;
    file->origin.line = file->lines.origin.line + 1;
    for (bool continued = true; continued;) {
        char *line;
        file->comment = "";
        TS_TRY(ts_lines_next(&file->lines, &line, err));
        if (!line)
            break;
        line = cut_comment(file, ts_trim(line));
        continued = ends_in_backslash(line);
        TS_TRY(ts_check_line_length(file->joined.count + (int64_t)strlen(line), &file->origin, err));
        TS_TRY(ts_list_append(&file->joined, line, strlen(line) - continued, 1, err));
        TS_TRY(ts_list_append(&file->joined, " ", 1, 1, err));
    }
    TS_TRY(ts_list_append(&file->joined, "", 1, 1, err));
    *joined = file->joined.count > 1 ? ts_trim(file->joined.items) : NULL;
    return TS_OK;
}
