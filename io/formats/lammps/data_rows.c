#include "io/formats/lammps/data_rows.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ts_status ts_data_rows_open(ts_data_rows *rows, const char *path, const ts_origin *named_at, ts_error *err)
{
    *rows = (ts_data_rows){.words.origin = ts_origin_at(path, 0)};
    return ts_lines_open(&rows->lines, path, named_at, err);
}

void ts_data_rows_close(ts_data_rows *rows)
{
    ts_lines_close(&rows->lines);
    free(rows->words.storage.items);
}

/* Ends the line at its comment, and gives that comment's first word, or the one after a word like pair_style. */
static char *cut_comment(char *line)
{
    char *mark = line + strcspn(line, "#");
    char *word = mark + strspn(mark, "#" TS_BLANKS);
    const char *command = strstr(word, "_style");
    if (command && command < word + strcspn(word, TS_BLANKS)) {
        word += strcspn(word, TS_BLANKS);
        word += strspn(word, "=" TS_BLANKS);
    }
    word[strcspn(word, TS_BLANKS)] = '\0';
    *mark = '\0';
    return word;
}

/* A no-break space, say, would be invisible in any later message. */
static ts_status check_plain(const char *line, const ts_origin *origin, ts_error *err)
{
    for (const char *c = line; *c; c++)
        if ((*c < ' ' || *c > '~') && !strchr(TS_BLANKS, *c))
            return TS_REFUSE(err, origin, "column %d holds a special character (byte 0x%02X); retype it as plain ASCII",
                             (int)(c - line) + 1, (unsigned char)*c);
    return TS_OK;
}

ts_status ts_data_next_line(ts_data_rows *rows, ts_error *err)
{
    rows->words.count = 0;
    while (rows->words.count == 0) {
        char *line;
        TS_TRY(ts_lines_next(&rows->lines, &line, err));
        rows->words.origin.line = rows->lines.origin.line;
        if (!line)
            break;
        rows->comment = cut_comment(line);
        TS_TRY(check_plain(line, &rows->words.origin, err));
        TS_TRY(ts_words_split(&rows->words, line, err));
    }
    return TS_OK;
}

bool ts_data_at_heading(const ts_data_rows *rows)
{
    const ts_words *words = &rows->words;
    return words->count > 0 && isalpha((unsigned char)words->word[0][0]) &&
           isalpha((unsigned char)words->word[words->count - 1][0]);
}

ts_status ts_data_next_row(ts_data_rows *rows, int64_t index, int64_t count, ts_error *err)
{
    TS_TRY(ts_data_next_line(rows, err));
    if (rows->words.count == 0 || ts_data_at_heading(rows))
        return TS_REFUSE(err, &rows->words.origin,
                         "%s ends after %" PRId64 " of the %" PRId64
                         " rows that the header calls for; correct the header, or use a complete copy",
                         rows->section, index, count);
    return TS_OK;
}

void ts_data_phrase(const ts_data_rows *rows, int first, char *phrase, size_t bytes)
{
    size_t length = 0;
    *phrase = '\0';
    for (int w = first; w < rows->words.count && length < bytes; w++)
        length += (size_t)snprintf(phrase + length, bytes - length, "%s%s", w > first ? " " : "", rows->words.word[w]);
}
