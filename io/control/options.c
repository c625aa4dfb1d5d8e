/* The options that a control file gives, and their rows in the table. */
#include "io/control/control.h"

#include "io/formats/text.h"
#include "io/settings/spelling.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 127 };

static const char *skip_dashes(const ts_control *control, const char *text)
{
    return control->format->ignores_dashes ? text + strspn(text, "-_") : text;
}

/* `pattern` may have a row's # and *. */
static bool fits(const ts_control *control, const char *pattern, const char *name)
{
    for (;; pattern++) {
        pattern = skip_dashes(control, pattern);
        name = skip_dashes(control, name);
        if (*pattern == '*')
            return true;
        if (!*pattern || !*name)
            return *pattern == *name;
        if (*pattern == '#' ? !isdigit((unsigned char)*name) : ts_fold(*pattern) != ts_fold(*name))
            return false;
        name += *pattern == '#' ? strspn(name, "0123456789") : 1;
    }
}

/* Spells out the name of a row with the first of `endings`, and takes that off. False after the last. */
static bool next_detail(const ts_control_option *row, const char **endings, char detail[LONGEST_NAME + 1])
{
    const int length = (int)strcspn(*endings, " ");
    snprintf(detail, LONGEST_NAME + 1, "%.*s%.*s", (int)strlen(row->name) - 1, row->name, length, *endings);
    *endings += length + ((*endings)[length] == ' ');
    return length > 0;
}

static bool fits_row(const ts_control *control, const ts_control_option *row, const char *name)
{
    if (!fits(control, row->name, name))
        return false;
    char detail[LONGEST_NAME + 1];
    for (const char *endings = row->endings; endings && next_detail(row, &endings, detail);)
        if (fits(control, detail, name))
            return true;
    return !row->endings;
}

static const ts_control_option *first_fitting_row(const ts_control *control, const char *name)
{
    for (const ts_control_option *row = control->format->options; row->name; row++)
        if (fits_row(control, row, name))
            return row;
    return NULL;
}

static const ts_control_option *find_row(const ts_control *control, const char *name)
{
    const ts_control_option *row = first_fitting_row(control, name);
    return row && row->treatment == TS_RENAMED ? first_fitting_row(control, row->remark) : row;
}

static bool is_family(const ts_control_option *row)
{
    return strpbrk(row->name, "#*") != NULL;
}

/* The first from position `first` on. */
static ts_given_option *find_given(const ts_control *control, const char *name, int32_t first)
{
    const ts_control_option *row = name ? find_row(control, name) : NULL;
    ts_given_option *given = control->given.items;
    for (int32_t i = first; row && i < control->given.count; i++)
        if (given[i].row == row && (!is_family(row) || fits(control, name, given[i].name)))
            return &given[i];
    return NULL;
}

typedef struct {
    char name[LONGEST_NAME + 1];
    int distance;
} suggestion;

/* An "on" after a switch's name is the commonest slip. */
static void consider(const char *written, const char *known, suggestion *best)
{
    const bool adds_on = ts_starts_with(written, known) && ts_same_word(written + strlen(known), "on");
    const int distance = adds_on ? 0 : ts_edit_distance(written, known);
    if (distance < best->distance) {
        best->distance = distance;
        snprintf(best->name, sizeof best->name, "%s", known);
    }
}

static ts_status refuse_unknown(const ts_control *control, const char *name, const ts_origin *origin)
{
    suggestion nearest = {.distance = INT32_MAX};
    for (const ts_control_option *row = control->format->options; row->name; row++) {
        char detail[LONGEST_NAME + 1];
        if (!row->endings)
            consider(name, row->name, &nearest);
        for (const char *endings = row->endings; endings && next_detail(row, &endings, detail);)
            consider(name, detail, &nearest);
    }
    return TS_REFUSE(control->err, origin, "%s is no option of %s that Tessera knows; did you mean %s?", name,
                     control->format->engine, nearest.name);
}

bool ts_control_same_value(const ts_control *control, const char *known, const char *written)
{
    double a, b;
    return ts_parse_real(known, &a) && ts_parse_real(written, &b) ? a == b : fits(control, known, written);
}

static bool is_among(const ts_control *control, const char *word, const char *list)
{
    char copy[256], *rest;
    snprintf(copy, sizeof copy, "%s", list);
    for (const char *known = strtok_r(copy, " ", &rest); known; known = strtok_r(NULL, " ", &rest))
        if (ts_control_same_value(control, known, word))
            return true;
    return false;
}

/* Of a list, such as `accelerate = 0 0 0`, each word must. */
static bool asks_for_nothing(const ts_control *control, const ts_control_option *row, const char *value)
{
    char copy[TS_LONGEST_CONTROL_VALUE + 1], *rest;
    snprintf(copy, sizeof copy, "%s", value);
    for (char *word = strtok_r(copy, TS_BLANKS ",", &rest); word; word = strtok_r(NULL, TS_BLANKS ",", &rest))
        if (!row->fallback || !is_among(control, word, row->fallback))
            return false;
    return *value || row->fallback;
}

static ts_status keep(ts_control *control, const ts_control_option *row, const char *name, const char *value,
                      const ts_origin *origin)
{
    ts_given_option *earlier = row->repeats ? NULL : find_given(control, is_family(row) ? name : row->name, 0);
    if (earlier && !control->format->last_wins)
        return TS_REFUSE(control->err, origin, "%s is already set by %s on line %ld; keep one of the two", name,
                         earlier->name, earlier->origin.line);
    if (!earlier && control->given.count == TS_MOST_CONTROL_OPTIONS)
        return TS_REFUSE(control->err, origin, "there are more than %d options; check that it is the right file",
                         TS_MOST_CONTROL_OPTIONS);
    ts_given_option *given = earlier;
    if (!given) {
        TS_TRY(ts_list_append(&control->given, &(ts_given_option){0}, 1, sizeof *given, control->err));
        given = (ts_given_option *)control->given.items + control->given.count - 1;
    }
    free(given->name);
    free(given->value);
    *given = (ts_given_option){.row = row, .name = strdup(name), .value = strdup(value), .origin = *origin};
    return given->name && given->value ? TS_OK : ts_out_of_memory(control->err, "a control file");
}

ts_status ts_control_take(ts_control *control, const char *name, const char *value, const ts_origin *origin)
{
    TS_TRY(control->err->status);
    if (strlen(name) > LONGEST_NAME || strlen(value) > TS_LONGEST_CONTROL_VALUE)
        return TS_REFUSE(control->err, origin,
                         "%.40s is too long; keep a name within %d characters, and a value within %d", name,
                         LONGEST_NAME, TS_LONGEST_CONTROL_VALUE);
    const ts_control_option *row = find_row(control, name);
    if (!row)
        return refuse_unknown(control, name, origin);
    if (row->treatment == TS_REFUSED && !asks_for_nothing(control, row, value))
        return TS_REFUSE(control->err, origin, "%s%s%.200s is not built; %s", name, *value ? " = " : "", value,
                         row->remark ? row->remark : "remove it, if the run can do without");
    return keep(control, row, name, value, origin);
}

const ts_given_option *ts_control_given(const ts_control *control, const char *name)
{
    return find_given(control, name, 0);
}

bool ts_control_has(const ts_control *control, const char *name)
{
    return control->err->status == TS_OK && find_given(control, name, 0);
}

const ts_given_option *ts_control_next(ts_control *control, const char *name, const ts_given_option *last)
{
    if (control->err->status != TS_OK)
        return NULL;
    ts_given_option *given =
        find_given(control, name, last ? (int32_t)(last - (ts_given_option *)control->given.items) + 1 : 0);
    if (given)
        given->was_read = true;
    return given;
}

const ts_origin *ts_control_origin(const ts_control *control, const char *name)
{
    const ts_given_option *given = find_given(control, name, 0);
    return given ? &given->origin : &control->whole_file;
}

const char *ts_control_text(ts_control *control, const char *name)
{
    const ts_given_option *given = ts_control_next(control, name, NULL);
    if (given || control->err->status != TS_OK)
        return given ? given->value : "";
    const ts_control_option *row = find_row(control, name);
    if (!row)
        ts_fail(control->err, TS_FAILED, NULL, "the table of %s's options lacks %s", control->format->engine, name);
    return row && row->fallback ? row->fallback : "";
}

static ts_status refuse(ts_control *control, const ts_origin *origin, const char *subject, const char *format,
                        va_list arguments)
{
    TS_TRY(control->err->status);
    char cause[sizeof control->err->message];
    vsnprintf(cause, sizeof cause, format, arguments);
    return TS_REFUSE(control->err, origin, "%s%s", subject, cause);
}

ts_status ts_control_refuse_at(ts_control *control, const ts_origin *origin, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const ts_status status = refuse(control, origin, "", format, arguments);
    va_end(arguments);
    return status;
}

ts_status ts_control_refuse(ts_control *control, const char *name, const char *format, ...)
{
    const ts_given_option *given = find_given(control, name, 0);
    const char *value = ts_control_text(control, name);
    char subject[LONGEST_NAME + 256];
    if (given)
        snprintf(subject, sizeof subject, "%s = %.200s ", given->name, value);
    else
        snprintf(subject, sizeof subject, "%s, which is left out%s%s, ", name, *value ? " and so is " : "", value);
    va_list arguments;
    va_start(arguments, format);
    const ts_status status = refuse(control, ts_control_origin(control, name), subject, format, arguments);
    va_end(arguments);
    return status;
}

void ts_control_note_unread(ts_control *control)
{
    const ts_given_option *given = control->given.items;
    for (int32_t i = 0; i < control->given.count; i++)
        if (given[i].row->treatment == TS_STOOD_IN && !asks_for_nothing(control, given[i].row, given[i].value))
            ts_control_stand_in(control, "%s for %s", given[i].row->remark, given[i].name);
        else if (!given[i].was_read)
            ts_control_pass_over(control, given[i].name);
}

void ts_control_release(ts_control *control)
{
    ts_given_option *given = control->given.items;
    for (int32_t i = 0; i < control->given.count; i++) {
        free(given[i].name);
        free(given[i].value);
    }
    free(given);
    free(control->passed_over.items);
    free(control->stand_ins.items);
}
