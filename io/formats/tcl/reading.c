/* The lines of a file, and the elements of a list. */
#include "io/formats/tcl/interpreter.h"

#include "io/formats/lines.h"
#include "io/formats/tcl/arithmetic.h"
#include "io/formats/text.h"

#include <stdlib.h>
#include <string.h>

#define CHANNEL "file"

static ts_status read_lines(ts_tcl *tcl, ts_lines *lines, ts_list *text)
{
    for (;;) {
        char *line;
        TS_TRY(ts_lines_next(lines, &line, tcl->err));
        if (!line)
            return TS_OK;
        TS_TRY(ts_tcl_spend(tcl, strlen(line) + 1, &lines->origin));
        TS_TRY(ts_list_append(text, "\n", 1, 1, tcl->err));
        TS_TRY(ts_list_append(text, line, strlen(line), 1, tcl->err));
    }
}

ts_status ts_tcl_read_file(ts_tcl *tcl, const char *path, const ts_origin *named_at, const char **kept)
{
    if (++tcl->files > TS_TCL_MOST_FILES)
        return TS_REFUSE(tcl->err, named_at, "the script reads more than %d files; join some", TS_TCL_MOST_FILES);
    ts_lines lines;
    ts_list text = {0};
    TS_TRY(ts_lines_open(&lines, path, named_at, tcl->err));
    const ts_status status = read_lines(tcl, &lines, &text);
    ts_lines_close(&lines);
    if (status != TS_OK) {
        free(text.items);
        return status;
    }
    const ts_origin file = ts_origin_at(path, 0);
    return ts_tcl_keep(tcl, &text, &file, kept);
}

static ts_status give_number(ts_tcl *tcl, const char *start, long number, const ts_origin *origin, const char **result)
{
    char text[32];
    return ts_tcl_copy(tcl, text, (size_t)snprintf(text, sizeof text, "%s%ld", start, number), origin, result);
}

ts_status ts_tcl_open(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    char path[TS_PATH_BYTES];
    TS_TRY(ts_tcl_expect(tcl, command, 2, 3, "open FILE r"));
    if ((command->count == 3 && strcmp(command->word[2], "r") != 0) || *command->word[1] == '|' ||
        !ts_path_beside(tcl->path, command->word[1], path))
        return TS_REFUSE(tcl->err, &command->origin,
                         "open only reads a file, since a script may write none and start no program; remove it");
    const char *text = "";
    TS_TRY(ts_tcl_hand_over(tcl, command, &text));
    if (!*text)
        TS_TRY(ts_tcl_read_file(tcl, path, &command->origin, &text));
    TS_TRY(ts_list_append(&tcl->channels, (const void *)&text, 1, sizeof(const char *), tcl->err));
    return give_number(tcl, CHANNEL, tcl->channels.count - 1, &command->origin, result);
}

/* Null after a refusal. */
static const char **find_channel(ts_tcl *tcl, const ts_tcl_command *command)
{
    const char **channels = tcl->channels.items, *name = command->word[1];
    int64_t place;
    if (ts_starts_with(name, CHANNEL) && ts_parse_integer(name + strlen(CHANNEL), &place) && place >= 0 &&
        place < tcl->channels.count && channels[place])
        return &channels[place];
    ts_fail(tcl->err, TS_BAD_INPUT, &command->origin, "%.80s is no open file; give %s what open has given", name,
            command->word[0]);
    return NULL;
}

ts_status ts_tcl_gets(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    TS_TRY(ts_tcl_expect(tcl, command, 2, 3, "gets $FILE NAME"));
    const char **rest = find_channel(tcl, command);
    if (!rest)
        return tcl->err->status;
    const bool has_line = **rest == '\n';
    const size_t length = strcspn(*rest += has_line, "\n");
    TS_TRY(ts_tcl_copy(tcl, *rest, length, &command->origin, result));
    *rest += length;
    if (command->count == 2)
        return TS_OK;
    TS_TRY(ts_tcl_assign(tcl, command->word[2], *result));
    return give_number(tcl, "", has_line ? (long)length : -1, &command->origin, result);
}

ts_status ts_tcl_close(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    (void)result;
    TS_TRY(ts_tcl_expect(tcl, command, 2, 2, "close $FILE"));
    const char **rest = find_channel(tcl, command);
    if (rest)
        *rest = NULL;
    return tcl->err->status;
}

ts_status ts_tcl_next_element(ts_tcl *tcl, const char **list, const ts_origin *origin, const char **element)
{
    const char *start = *list + strspn(*list, TS_BLANKS "\n");
    const size_t length = strcspn(start, TS_BLANKS "\n");
    TS_TRY(ts_tcl_spend(tcl, (size_t)(start - *list), origin));
    TS_TRY(ts_tcl_copy(tcl, start, length, origin, element));
    *list = start + length;
    if (strpbrk(*element, "{}\"\\"))
        return TS_REFUSE(tcl->err, origin, "a list is read only as plain words, and this has %.80s; write it so",
                         *element);
    return TS_OK;
}

ts_status ts_tcl_lindex(ts_tcl *tcl, const ts_tcl_command *command, const char **result)
{
    TS_TRY(ts_tcl_expect(tcl, command, 3, 3, "lindex $LIST NUMBER"));
    const ts_tcl_value index = ts_tcl_value_of(command->word[2]);
    if (index.kind != TS_TCL_WHOLE)
        return TS_REFUSE(tcl->err, &command->origin, "lindex is read with a number from 0, and not %.80s; give that",
                         command->word[2]);
    const char *list = command->word[1];
    for (int64_t k = 0; k <= index.whole && (k == 0 || **result); k++)
        TS_TRY(ts_tcl_next_element(tcl, &list, &command->origin, result));
    return TS_OK;
}
