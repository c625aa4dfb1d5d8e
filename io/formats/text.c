#include "io/formats/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

size_t ts_trimmed_length(const char *text)
{
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return length;
}

char *ts_trim(char *text)
{
    text += strspn(text, TS_BLANKS);
    text[ts_trimmed_length(text)] = '\0';
    return text;
}

void ts_to_upper_case(char *text)
{
    for (; *text; text++)
        *text = (char)toupper((unsigned char)*text);
}

void ts_to_lower_case(char *text)
{
    for (; *text; text++)
        *text = (char)tolower((unsigned char)*text);
}

void ts_append_text(char *text, size_t bytes, const char *format, ...)
{
    const size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, bytes - used, format, arguments);
    va_end(arguments);
}

bool ts_starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

char ts_fold(char letter)
{
    return (char)(letter == '-' ? '_' : tolower((unsigned char)letter));
}

bool ts_same_word(const char *a, const char *b)
{
    for (; *a && ts_fold(*a) == ts_fold(*b); a++)
        b++;
    return !*a && !*b;
}

bool ts_parse_real(const char *word, double *value)
{
    char copy[64], *end;
    const size_t length = strspn(word, "0123456789+-.eEdD");
    if (length == 0 || word[length] || length >= sizeof copy)
        return false;
    for (size_t i = 0; i <= length; i++)
        copy[i] = (char)(word[i] == 'd' || word[i] == 'D' ? 'e' : word[i]);
    *value = strtod(copy, &end);
    return !*end && isfinite(*value);
}

bool ts_parse_integer(const char *word, int64_t *value)
{
    /* Large topologies are mostly plain digits, at which strtoll is slow. 18 of them cannot overflow. */
    int length = 0;
    int64_t plain = 0;
    while (length < 18 && word[length] >= '0' && word[length] <= '9')
        plain = 10 * plain + (word[length++] - '0');
    *value = plain;
    if (length > 0 && !word[length])
        return true;
    char *end;
    errno = 0;
    *value = strtoll(word, &end, 10);
    return end != word && !*end && errno == 0;
}

static const char *look_alike_at(const char *text)
{
    static const char *const known[][2] = {
        {"\u00A0", "a no-break space"}, {"\u202F", "a no-break space"},
        {"\u2009", "a thin space"},     {"\u200B", "a zero-width space"},
        {"\u3000", "a wide space"},     {"\u2212", "a typeset minus"},
        {"\u2013", "a dash"},
    };
    if ((unsigned char)*text < 0x80)
        return iscntrl((unsigned char)*text) && !strchr(TS_BLANKS, *text) ? "a control character" : NULL;
    for (size_t k = 0; k < sizeof known / sizeof *known; k++)
        if (strncmp(text, known[k][0], strlen(known[k][0])) == 0)
            return known[k][1];
    return NULL;
}

ts_status ts_refuse_look_alikes(const char *line, const ts_origin *origin, ts_error *err)
{
    for (; *line; line++)
        if ((*line < ' ' || *line > '~') && look_alike_at(line))
            return TS_REFUSE(err, origin, "this line holds %s; retype it as plain ASCII", look_alike_at(line));
    return TS_OK;
}

const char *ts_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool ts_path_beside(const char *file, const char *path, char joined[TS_PATH_BYTES])
{
    const char *slash = strrchr(file, '/');
    const int folder_length = slash && path[0] != '/' ? (int)(slash - file) + 1 : 0;
    return snprintf(joined, TS_PATH_BYTES, "%.*s%s", folder_length, file, path) < TS_PATH_BYTES;
}

/* One of TS_BLANKS. Words are too short for strspn to be faster. */
static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\v' || letter == '\f';
}

ts_status ts_words_split(ts_words *words, char *line, ts_error *err)
{
    words->storage.count = 0;
    while (*line) {
        char *word = line;
        while (*line && !is_blank(*line))
            line++;
        if (line > word)
            TS_TRY(TS_LIST_PUSH(&words->storage, word, err));
        if (*line && line++ > word)
            line[-1] = '\0';
    }
    words->word = words->storage.items;
    words->count = words->storage.count;
    return TS_OK;
}

void ts_words_drop_remark(ts_words *words, int least)
{
    while (words->count > least && !strchr("0123456789+-.", *words->word[words->count - 1]))
        words->count--;
}

ts_status ts_words_expect(const ts_words *words, int least, int most, const char *form, ts_error *err)
{
    if (words->count >= least && words->count <= most)
        return TS_OK;
    return TS_REFUSE(err, &words->origin, "this line has too %s fields (%d); write it as \"%s\"",
                     words->count < least ? "few" : "many", words->count, form);
}

ts_status ts_words_reals(const ts_words *words, int first, int n, double *values, ts_error *err)
{
    for (int i = 0; i < n; i++) {
        const char *word = words->word[first + i];
        if (!ts_parse_real(word, &values[i]))
            return TS_REFUSE(err, &words->origin,
                             "'%.80s' is not a number; write numbers like 0.15 or 1.5e-1, between blanks", word);
    }
    return TS_OK;
}

ts_status ts_words_integer(const ts_words *words, int index, const char *what, int32_t least, int32_t most,
                           int32_t *value, ts_error *err)
{
    int64_t parsed;
    if (!ts_parse_integer(words->word[index], &parsed) || parsed < least || parsed > most)
        return TS_REFUSE(err, &words->origin, "%s cannot be '%s'; give a whole number from %d to %d", what,
                         words->word[index], least, most);
    *value = (int32_t)parsed;
    return TS_OK;
}
