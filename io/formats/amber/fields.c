#include "io/formats/amber/fields.h"

#include "io/formats/text.h"

#include <string.h>

/* Gives TS_BAD_INPUT, with no message, for what is not a number. */
static ts_status append_number(const char *word, bool whole, ts_list *values, ts_error *err)
{
    double real;
    int64_t integer;
    if (!whole)
        return ts_parse_real(word, &real) ? TS_LIST_PUSH(values, real, err) : TS_BAD_INPUT;
    if (!ts_parse_integer(word, &integer) || integer < -INT32_MAX || integer > INT32_MAX)
        return TS_BAD_INPUT;
    const int32_t narrow = (int32_t)integer;
    return TS_LIST_PUSH(values, narrow, err);
}

/* Each number must end at its field's last column, and a real must have a decimal point; otherwise the columns have
 * shifted. */
static ts_status cut_by_column(const char *line, size_t width, bool whole, ts_list *values, ts_error *err)
{
    const size_t length = ts_trimmed_length(line);
    if (length % width != 0)
        return TS_BAD_INPUT;
    for (size_t column = 0; column < length; column += width) {
        char field[TS_AMBER_WIDEST_FIELD + 1];
        memcpy(field, line + column, width);
        field[width] = '\0';
        const char *word = field;
        while (*word == ' ')
            word++;
        if (!whole && !strchr(word, '.'))
            return TS_BAD_INPUT;
        TS_TRY(append_number(word, whole, values, err));
    }
    return TS_OK;
}

static ts_status refuse_word(const ts_lines *lines, const char *word, size_t width, bool whole, ts_error *err)
{
    if (strstr(word, "***"))
        return TS_REFUSE(err, &lines->origin,
                         "a number overflowed its %zu columns and was written as asterisks; write the file again, "
                         "coordinates as NetCDF (ntxo=2) or wrapped into the box",
                         width);
    return TS_REFUSE(err, &lines->origin, "'%.80s' is not a %s; write only numbers here, in %zu columns each", word,
                     whole ? "whole number" : "number", width);
}

ts_status ts_amber_numbers(const ts_lines *lines, char *line, size_t width, bool whole, ts_list *values, ts_error *err)
{
    const int32_t before = values->count;
    ts_status status = cut_by_column(line, width, whole, values, err);
    if (status != TS_BAD_INPUT)
        return status;
    values->count = before;
    char *rest;
    for (char *word = strtok_r(line, TS_BLANKS, &rest); word; word = strtok_r(NULL, TS_BLANKS, &rest)) {
        status = append_number(word, whole, values, err);
        if (status != TS_OK)
            return status == TS_BAD_INPUT ? refuse_word(lines, word, width, whole, err) : status;
    }
    if (!lines->ended)
        return TS_REFUSE(err, &lines->origin,
                         "the file seems cut short within a number; use a complete copy, or end the line");
    return TS_OK;
}
