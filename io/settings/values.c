#include "io/settings/values.h"

#include "io/formats/text.h"
#include "io/settings/spelling.h"
#include "io/settings/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define LARGEST_EXACT_INTEGER 0x1p53

_Static_assert(sizeof(ts_lj_form) == sizeof(int), "words are stored through an int");

typedef struct {
    const ts_key *key;
    const char *text;
    const ts_origin *origin;
    ts_error *err;
} entry;

static ts_status refuse(const entry *given, const char *cause)
{
    return TS_REFUSE(given->err, given->origin, "%s = %s %s", given->key->name, given->text, cause);
}

static ts_status refuse_form(const entry *given, const char *form)
{
    refuse(given, "cannot be read");
    return ts_advise(given->err, "give %s", form);
}

static ts_status check_range(const entry *given, double value)
{
    const ts_key *key = given->key;
    if (value >= key->least && value <= key->most)
        return TS_OK;
    char most[64];
    ts_print_quantity(key->most, key->dimension, most, sizeof most);
    refuse(given, "is out of range");
    return ts_advise(given->err, "use %g to %s", key->least, most);
}

static int find_word(const char *const *words, const char *text)
{
    for (int w = 0; words && words[w]; w++)
        if (ts_same_word(words[w], text))
            return w;
    return -1;
}

static void list_words(const char *const *words, char *list, size_t size)
{
    size_t used = 0;
    for (int w = 0; words[w] && used < size; w++)
        used += (size_t)snprintf(list + used, size - used, "%s%s",
                                 w == 0         ? ""
                                 : words[w + 1] ? ", "
                                                : " or ",
                                 words[w]);
}

static ts_status refuse_unbuilt(const entry *given)
{
    refuse(given, "is not built yet");
    if (given->key->kind == TS_KEY_UNBUILT)
        return ts_advise(given->err, "remove the key");
    if (!given->key->words)
        return ts_advise(given->err, "give %s", ts_describe_dimension(given->key->dimension));
    char list[128];
    list_words(given->key->words, list, sizeof list);
    return ts_advise(given->err, "use %s", list);
}

static ts_status parse_word(const entry *given, int *position)
{
    const char *const *words = given->key->words;
    *position = find_word(words, given->text);
    if (*position >= 0)
        return TS_OK;
    const char *nearest = words[0];
    for (int w = 1; words[w]; w++)
        if (ts_edit_distance(given->text, words[w]) < ts_edit_distance(given->text, nearest))
            nearest = words[w];
    char list[128];
    list_words(words, list, sizeof list);
    refuse(given, "is unknown");
    /* A far-fetched guess, such as "no" for "true", would mislead. */
    if (2 * ts_edit_distance(given->text, nearest) > (int)strlen(nearest))
        return ts_advise(given->err, "use %s", list);
    return ts_advise(given->err, "did you mean %s? The choices are %s", nearest, list);
}

static ts_status parse_fixed(const entry *given)
{
    double built, value;
    int position;
    if (!ts_parse_real(given->key->words[0], &built))
        return parse_word(given, &position);
    return ts_parse_real(given->text, &value) && value == built ? TS_OK : refuse_unbuilt(given);
}

static ts_status parse_text(const entry *given, char *field, size_t size)
{
    if ((size_t)snprintf(field, size, "%s", given->text) < size)
        return TS_OK;
    return TS_REFUSE(given->err, given->origin, "%s is too long; use fewer than %zu characters", given->key->name,
                     size);
}

static ts_status parse_quantity(const entry *given, double *value)
{
    if (given->key->dimension == TS_TEMPERATURE && strstr(given->text, " to ")) {
        refuse(given, "is a ramp, and ramps are not built yet");
        return ts_advise(given->err, "give one value");
    }
    if (!ts_parse_quantity(given->text, given->key->dimension, value))
        return refuse_form(given, ts_describe_dimension(given->key->dimension));
    return check_range(given, *value);
}

static ts_status parse_integers(const entry *given, int *values)
{
    static const char *const forms[] = {"a whole number", "two whole numbers", "three whole numbers"};
    char copy[TS_PATH_BYTES], *rest;
    snprintf(copy, sizeof copy, "%s", given->text);
    const char *word = strtok_r(copy, " ", &rest);
    int n = 0;
    for (int64_t value; word && n < given->key->count && ts_parse_integer(word, &value); n++) {
        TS_TRY(check_range(given, (double)value));
        values[n] = (int)value;
        word = strtok_r(NULL, " ", &rest);
    }
    return word || n < given->key->count ? refuse_form(given, forms[given->key->count - 1]) : TS_OK;
}

/* Also reads 5e5. */
static bool parse_whole_number(const char *text, int64_t *value)
{
    double real;
    if (ts_parse_integer(text, value))
        return true;
    if (!ts_parse_real(text, &real) || real != round(real) || fabs(real) > LARGEST_EXACT_INTEGER)
        return false;
    *value = (int64_t)real;
    return true;
}

static ts_status parse_count(const entry *given, const char *form, int64_t *count)
{
    return parse_whole_number(given->text, count) ? check_range(given, (double)*count) : refuse_form(given, form);
}

static ts_status time_to_steps(const entry *given, double time_ps, double timestep_ps, int64_t *steps)
{
    const double exact = time_ps / timestep_ps;
    if (fabs(exact - round(exact)) > 1e-12 * fabs(exact)) {
        refuse(given, "is not a whole number of steps");
        return ts_advise(given->err, "use a multiple of the timestep, such as %.12g ps", ceil(exact) * timestep_ps);
    }
    TS_TRY(check_range(given, round(exact)));
    *steps = llround(exact);
    return TS_OK;
}

static ts_status parse_steps(const entry *given, double timestep_ps, int64_t *steps)
{
    double time_ps;
    if (ts_parse_quantity(given->text, TS_TIME, &time_ps))
        return time_to_steps(given, time_ps, timestep_ps, steps);
    if (given->key->kind == TS_KEY_DURATION)
        return refuse_form(given, ts_describe_dimension(TS_TIME));
    return parse_count(given, "a whole number of steps, or a time in fs, ps, ns or us", steps);
}

static ts_status parse_checkpoint_interval(const entry *given, ts_settings *settings)
{
    settings->checkpoint_steps = 0;
    settings->checkpoint_seconds = 0;
    if (!ts_parse_quantity(given->text, TS_WALL_TIME, &settings->checkpoint_seconds))
        return parse_count(given, "a whole number of steps, or a wall time in s, min or h",
                           &settings->checkpoint_steps);
    return settings->checkpoint_seconds > 0 ? TS_OK : refuse_form(given, "a positive time");
}

static ts_status parse_switch(const entry *given, bool *value)
{
    int position;
    TS_TRY(parse_word(given, &position));
    *value = position == 1;
    return TS_OK;
}

ts_status ts_parse_value(const ts_key *key, const char *text, const ts_origin *origin, ts_settings *settings,
                         ts_error *err)
{
    const entry given = {key, text, origin, err};
    void *field = (char *)settings + key->offset;
    if (find_word(key->future, text) >= 0)
        return refuse_unbuilt(&given);
    switch (key->kind) {
    case TS_KEY_PATH:
        return parse_text(&given, field, TS_PATH_BYTES);
    case TS_KEY_TEXT:
        return parse_text(&given, field, sizeof settings->define);
    case TS_KEY_WORD:
        return parse_word(&given, field);
    case TS_KEY_SWITCH:
        return parse_switch(&given, field);
    case TS_KEY_FIXED:
        return parse_fixed(&given);
    case TS_KEY_QUANTITY:
        return parse_quantity(&given, field);
    case TS_KEY_INTEGERS:
        return parse_integers(&given, field);
    case TS_KEY_COUNT:
        return parse_count(&given, "a whole number", field);
    case TS_KEY_DURATION:
    case TS_KEY_INTERVAL:
        return parse_steps(&given, settings->timestep_ps, field);
    case TS_KEY_CHECKPOINT_INTERVAL:
        return parse_checkpoint_interval(&given, settings);
    default:
        return refuse_unbuilt(&given);
    }
}

static void print_integers(const ts_key *key, const int *values, char *text)
{
    for (int k = 0, used = 0; k < key->count && values[k] >= key->least; k++)
        used += snprintf(text + used, TS_PATH_BYTES - (size_t)used, k ? " %d" : "%d", values[k]);
}

static void print_count(const ts_key *key, int64_t count, char *text)
{
    if ((double)count >= key->least)
        snprintf(text, TS_PATH_BYTES, "%" PRId64, count);
}

void ts_print_value(const ts_key *key, const ts_settings *settings, char text[TS_PATH_BYTES])
{
    const void *field = (const char *)settings + key->offset;
    text[0] = '\0';
    switch (key->kind) {
    case TS_KEY_PATH:
    case TS_KEY_TEXT:
        snprintf(text, TS_PATH_BYTES, "%s", (const char *)field);
        break;
    case TS_KEY_WORD:
        snprintf(text, TS_PATH_BYTES, "%s", key->words[*(const int *)field]);
        break;
    case TS_KEY_SWITCH:
        snprintf(text, TS_PATH_BYTES, "%s", key->words[*(const bool *)field]);
        break;
    case TS_KEY_FIXED:
        snprintf(text, TS_PATH_BYTES, "%s", key->words[0]);
        break;
    case TS_KEY_QUANTITY:
        if (*(const double *)field >= key->least)
            ts_print_quantity(*(const double *)field, key->dimension, text, TS_PATH_BYTES);
        break;
    case TS_KEY_INTEGERS:
        print_integers(key, field, text);
        break;
    case TS_KEY_CHECKPOINT_INTERVAL:
        if (settings->checkpoint_seconds > 0)
            ts_print_quantity(settings->checkpoint_seconds, TS_WALL_TIME, text, TS_PATH_BYTES);
        print_count(key, settings->checkpoint_steps, text);
        break;
    case TS_KEY_COUNT:
    case TS_KEY_INTERVAL:
        print_count(key, *(const int64_t *)field, text);
        break;
    case TS_KEY_DURATION: /* `steps` shows it */
    case TS_KEY_UNBUILT:
        break;
    }
}
