/* Tcl's syntax: a script is commands, a command is words, and a word may hold variables and commands in brackets. */
#include "io/formats/tcl/interpreter.h"

#include "io/formats/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { BYTES_TO_KEEP_A_TEXT = 64 };

/* NOLINTBEGIN(misc-no-recursion): TS_TCL_DEEPEST bounds it. */

ts_status ts_tcl_spend(ts_tcl *tcl, size_t bytes, const ts_origin *origin)
{
    tcl->bytes += (int64_t)bytes;
    if (tcl->bytes <= TS_TCL_MOST_BYTES)
        return TS_OK;
    return TS_REFUSE(tcl->err, origin, "the script reads and makes more than %d MiB of text; shorten it",
                     TS_TCL_MOST_BYTES >> 20);
}

ts_status ts_tcl_descend(ts_tcl *tcl, const ts_origin *origin)
{
    if (++tcl->depth <= TS_TCL_DEEPEST)
        return TS_OK;
    return TS_REFUSE(tcl->err, origin,
                     "files, blocks and brackets are nested more than %d deep; check that no file sources itself",
                     TS_TCL_DEEPEST);
}

ts_status ts_tcl_keep(ts_tcl *tcl, ts_list *text, const ts_origin *origin, const char **kept)
{
    ts_status status = ts_list_append(text, "", 1, 1, tcl->err);
    if (status == TS_OK)
        status = TS_LIST_PUSH(&tcl->texts, text->items, tcl->err);
    if (status != TS_OK) {
        free(text->items);
        return status;
    }
    *kept = text->items;
    return ts_tcl_spend(tcl, BYTES_TO_KEEP_A_TEXT, origin);
}

static ts_status append(ts_tcl *tcl, ts_list *text, const char *piece, size_t length, const ts_origin *origin)
{
    TS_TRY(ts_tcl_spend(tcl, length, origin));
    return length > 0 ? ts_list_append(text, piece, length, 1, tcl->err) : TS_OK;
}

ts_status ts_tcl_copy(ts_tcl *tcl, const char *text, size_t length, const ts_origin *origin, const char **kept)
{
    ts_list copy = {0};
    TS_TRY(append(tcl, &copy, text, length, origin));
    return ts_tcl_keep(tcl, &copy, origin, kept);
}

static void advance(ts_tcl_cursor *cursor)
{
    cursor->origin.line += *cursor->at++ == '\n';
}

/* A backslash takes the next letter with it. */
static void advance_with_escape(ts_tcl_cursor *cursor)
{
    if (*cursor->at == '\\' && cursor->at[1])
        advance(cursor);
    advance(cursor);
}

static bool is_at_blank(const ts_tcl_cursor *cursor)
{
    return (*cursor->at && strchr(TS_BLANKS, *cursor->at)) || (*cursor->at == '\\' && cursor->at[1] == '\n');
}

void ts_tcl_skip_blanks(ts_tcl_cursor *cursor, bool and_line_ends)
{
    while (is_at_blank(cursor) || (and_line_ends && *cursor->at == '\n'))
        advance_with_escape(cursor);
}

static bool ends_command(const ts_tcl_cursor *cursor, bool in_brackets)
{
    return !*cursor->at || *cursor->at == '\n' || *cursor->at == ';' || (in_brackets && *cursor->at == ']');
}

static ts_status refuse_unclosed(ts_tcl *tcl, const ts_origin *origin, char opening, char closing)
{
    return TS_REFUSE(tcl->err, origin, "the %c on this line is never closed; add its %c%s", opening, closing,
                     opening == '{' ? ", and mind that braces count within comments too" : "");
}

static ts_status read_braces(ts_tcl *tcl, ts_tcl_cursor *cursor, const char **value)
{
    const ts_tcl_cursor start = *cursor;
    for (int64_t open = 0; *cursor->at; advance_with_escape(cursor)) {
        open += (*cursor->at == '{') - (*cursor->at == '}');
        if (open == 0)
            return ts_tcl_copy(tcl, start.at + 1, (size_t)(cursor->at++ - start.at - 1), &start.origin, value);
    }
    return refuse_unclosed(tcl, &start.origin, '{', '}');
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    for (;;)
        if (isalnum((unsigned char)text[length]) || text[length] == '_')
            length++;
        else if (text[length] == ':' && text[length + 1] == ':')
            length += 2;
        else
            return length;
}

static ts_status read_variable(ts_tcl *tcl, ts_tcl_cursor *cursor, const char **value)
{
    const bool has_braces = *++cursor->at == '{';
    const char *start = cursor->at + has_braces, *name;
    const size_t length = has_braces ? strcspn(start, "}\n") : name_length(start);
    if (has_braces && start[length] != '}')
        return refuse_unclosed(tcl, &cursor->origin, '{', '}');
    *value = "$";
    if (length == 0 && !has_braces)
        return TS_OK;
    TS_TRY(ts_tcl_copy(tcl, start, length, &cursor->origin, &name));
    cursor->at = start + length + has_braces;
    if (!has_braces && *cursor->at == '(')
        return TS_REFUSE(tcl->err, &cursor->origin,
                         "$%.80s(...) is an array's element, and neither arrays nor the environment are read; write "
                         "its value here",
                         name);
    return tcl->is_skipping ? TS_OK : ts_tcl_variable(tcl, name, &cursor->origin, value);
}

static char read_escape(ts_tcl_cursor *cursor)
{
    const char letter = cursor->at[1];
    if (letter == '\n') {
        ts_tcl_skip_blanks(cursor, false);
        return ' ';
    }
    advance_with_escape(cursor);
    return (char)(letter == 'n' ? '\n' : letter == 't' ? '\t' : letter ? letter : '\\');
}

static ts_status append_piece(ts_tcl *tcl, ts_tcl_cursor *cursor, ts_list *text)
{
    char letter = *cursor->at;
    if (letter == '$' || letter == '[') {
        const char *value;
        TS_TRY(ts_tcl_read_value(tcl, cursor, &value));
        return append(tcl, text, value, strlen(value), &cursor->origin);
    }
    if (letter == '\\')
        letter = read_escape(cursor);
    else
        advance(cursor);
    return append(tcl, text, &letter, 1, &cursor->origin);
}

typedef enum { BARE, BARE_IN_BRACKETS, QUOTED } word_form;

static bool ends_word(const ts_tcl_cursor *cursor, word_form form)
{
    return form == QUOTED ? !*cursor->at || *cursor->at == '"'
                          : is_at_blank(cursor) || ends_command(cursor, form == BARE_IN_BRACKETS);
}

static ts_status substitute(ts_tcl *tcl, ts_tcl_cursor *cursor, word_form form, const char **value)
{
    ts_list text = {0};
    while (!ends_word(cursor, form)) {
        const ts_status status = append_piece(tcl, cursor, &text);
        if (status != TS_OK) {
            free(text.items);
            return status;
        }
    }
    return ts_tcl_keep(tcl, &text, &cursor->origin, value);
}

ts_status ts_tcl_read_value(ts_tcl *tcl, ts_tcl_cursor *cursor, const char **value)
{
    const ts_origin start = cursor->origin;
    if (*cursor->at == '$')
        return read_variable(tcl, cursor, value);
    if (*cursor->at == '{')
        return read_braces(tcl, cursor, value);
    if (*cursor->at++ == '[')
        return ts_tcl_run_script(tcl, cursor, true, value);
    TS_TRY(substitute(tcl, cursor, QUOTED, value));
    if (!*cursor->at)
        return refuse_unclosed(tcl, &start, '"', '"');
    cursor->at++;
    return TS_OK;
}

static ts_status read_word(ts_tcl *tcl, ts_tcl_cursor *cursor, bool in_brackets, const char **word)
{
    const word_form form = in_brackets ? BARE_IN_BRACKETS : BARE;
    if (*cursor->at != '{' && *cursor->at != '"')
        return substitute(tcl, cursor, form, word);
    TS_TRY(ts_tcl_read_value(tcl, cursor, word));
    if (ends_word(cursor, form))
        return TS_OK;
    return TS_REFUSE(tcl->err, &cursor->origin, "more follows a closing %c; put a blank after it", cursor->at[-1]);
}

static ts_status read_command(ts_tcl *tcl, ts_tcl_cursor *cursor, bool in_brackets, ts_tcl_command *command)
{
    command->origin = cursor->origin;
    command->is_in_loop = tcl->loops > 0;
    for (command->count = 0; !ends_command(cursor, in_brackets); command->count++) {
        if (command->count == TS_TCL_MOST_WORDS)
            return TS_REFUSE(tcl->err, &command->origin,
                             "this command has more than %d words; begin a comment after a command with ;#",
                             TS_TCL_MOST_WORDS);
        command->line[command->count] = cursor->origin.line;
        TS_TRY(read_word(tcl, cursor, in_brackets, &command->word[command->count]));
        ts_tcl_skip_blanks(cursor, false);
    }
    return TS_OK;
}

/* A comment is one only where a command could begin. */
static void skip_to_command(ts_tcl_cursor *cursor)
{
    for (ts_tcl_skip_blanks(cursor, true); *cursor->at == ';' || *cursor->at == '#'; ts_tcl_skip_blanks(cursor, true))
        if (*cursor->at++ == '#')
            while (*cursor->at && *cursor->at != '\n')
                advance_with_escape(cursor);
}

ts_status ts_tcl_run_script(ts_tcl *tcl, ts_tcl_cursor *cursor, bool in_brackets, const char **result)
{
    const ts_origin start = cursor->origin;
    *result = "";
    TS_TRY(ts_tcl_descend(tcl, &start));
    for (skip_to_command(cursor); !ends_command(cursor, in_brackets); skip_to_command(cursor)) {
        ts_tcl_command command;
        TS_TRY(read_command(tcl, cursor, in_brackets, &command));
        if (!tcl->is_skipping && !ts_tcl_is_leaving(tcl))
            TS_TRY(ts_tcl_obey(tcl, &command, result));
        if (ts_tcl_is_leaving(tcl) && !in_brackets)
            break;
    }
    if (in_brackets && !*cursor->at)
        return refuse_unclosed(tcl, &start, '[', ']');
    cursor->at += in_brackets;
    tcl->depth--;
    return TS_OK;
}

/* NOLINTEND(misc-no-recursion) */
