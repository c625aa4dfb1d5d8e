#include "io/formats/charmm/variables.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef char value_text[TS_CHARMM_VALUE_BYTES];

void ts_charmm_variables_clear(ts_charmm_variables *variables)
{
    ts_names_clear(&variables->names);
    free(variables->values.items);
}

static const char *value_of(const ts_charmm_variables *variables, const char *name, size_t length)
{
    value_text key;
    snprintf(key, sizeof key, "%.*s", (int)length, name);
    ts_to_upper_case(key);
    const int32_t place = ts_names_find(&variables->names, key);
    return place < 0 ? NULL : (char *)variables->values.items + place;
}

/* What "@name", "@{name}" or "@?name" stands for, or null. Moves `*text` from the @ to the end of the name. */
static const char *substitute(const ts_charmm_variables *variables, const char **text)
{
    const char mark = (*text)[1], *name = *text + 1 + (mark == '{' || mark == '?');
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    *text = name + length + (mark == '{' && name[length] == '}');
    const char *value = value_of(variables, name, length);
    return mark != '?' ? value : value ? "1" : "0";
}

/* Expands CHARMM's built-in ?NATC and ?NUMNODE. CHARMM leaves them alone within quotes, which files use to test for
 * them. */
static bool expand_own_value(const ts_charmm_variables *variables, const char *word, value_text value)
{
    const bool is_types = strcmp(word, "?NATC") == 0;
    snprintf(value, sizeof(value_text), "%d", is_types ? variables->n_types : 1);
    return is_types || strcmp(word, "?NUMNODE") == 0;
}

ts_status ts_charmm_expand(const ts_charmm_variables *variables, const ts_cards *cards, int word, value_text value,
                           ts_error *err)
{
    if (expand_own_value(variables, cards->words.word[word], value))
        return TS_OK;
    size_t length = 0;
    *value = '\0';
    for (const char *text = ts_cards_as_written(cards, word); *text;) {
        const char letter[2] = {*text == '"' ? '\0' : *text};
        const char *piece = *text == '@' ? substitute(variables, &text) : (text++, letter);
        if (!piece)
            return TS_REFUSE(err, &cards->words.origin,
                             "'%.80s' uses a variable that no file has set; set it, or write its value",
                             ts_cards_as_written(cards, word));
        length += (size_t)snprintf(value + length, sizeof(value_text) - length, "%s", piece);
        if (length >= sizeof(value_text))
            return TS_REFUSE(err, &cards->words.origin, "a word is too long; use at most %zu characters",
                             sizeof(value_text) - 1);
    }
    return TS_OK;
}

ts_status ts_charmm_set(ts_charmm_variables *variables, const ts_cards *cards, int at, ts_error *err)
{
    const ts_words *words = &cards->words;
    TS_TRY(ts_words_expect(words, at + 2, INT32_MAX, "set name value", err));
    const int first = at + 2 + (at + 2 < words->count && strcmp(words->word[at + 2], "=") == 0);
    value_text value = "";
    if (first < words->count)
        TS_TRY(ts_charmm_expand(variables, cards, first, value, err));
    TS_TRY(ts_names_set(&variables->names, words->word[at + 1], variables->values.count, err));
    return ts_list_append(&variables->values, value, strlen(value) + 1, 1, err);
}

ts_status ts_charmm_decide(const ts_charmm_variables *variables, const ts_cards *cards, int at, bool *holds,
                           ts_error *err)
{
    static const struct {
        const char *keywords;
        bool holds[3]; /* for less, equal and greater */
    } relations[] = {{" EQ .EQ. = == ", {0, 1, 0}}, {" NE .NE. ", {1, 0, 1}},   {" LT .LT. < ", {1, 0, 0}},
                     {" LE .LE. <= ", {1, 1, 0}},   {" GT .GT. > ", {0, 0, 1}}, {" GE .GE. >= ", {0, 1, 1}}};
    const ts_words *words = &cards->words;
    value_text left, right;
    TS_TRY(ts_words_expect(words, at + 5, INT32_MAX, "if value eq value command", err));
    TS_TRY(ts_charmm_expand(variables, cards, at + 1, left, err));
    TS_TRY(ts_charmm_expand(variables, cards, at + 3, right, err));
    /* On the left, a variable needs no @. */
    const char *named = value_of(variables, words->word[at + 1], strlen(words->word[at + 1]));
    const char *text = named ? named : left;
    double a, b;
    const bool numbers = ts_parse_real(text, &a) && ts_parse_real(right, &b);
    const int order = numbers ? (a > b) - (a < b) : strcasecmp(text, right) != 0;
    for (size_t r = 0; r < (numbers ? sizeof relations / sizeof *relations : 2); r++)
        if (ts_is_keyword(words->word[at + 2], relations[r].keywords)) {
            *holds = relations[r].holds[order + 1];
            return TS_OK;
        }
    return TS_REFUSE(err, &words->origin,
                     "cannot decide whether '%.80s' %.8s '%.80s'; compare words with eq or ne, and numbers also with "
                     "lt, le, gt or ge",
                     text, words->word[at + 2], right);
}
