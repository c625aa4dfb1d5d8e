/* A field as a run file would give it. */
#include "io/settings/values.h"

#include "io/settings/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { NUMBER_BYTES = 64 };

static void append_word(char *text, const char *word, int length, const char *quote)
{
    const size_t used = strlen(text);
    snprintf(text + used, TS_PATH_BYTES - used, "%s%s%.*s%s", used ? " " : "", quote, length, word, quote);
}

static void append_quantity(char *text, double value, ts_unit_system units, ts_dimension dimension)
{
    char number[NUMBER_BYTES];
    ts_print_quantity(value, units, dimension, number, sizeof number);
    append_word(text, number, NUMBER_BYTES, "");
}

static void print_paths(const char *paths, char *text)
{
    while (*paths) {
        const size_t length = strcspn(paths, "\n");
        append_word(text, paths, (int)length, memchr(paths, ' ', length) ? "\"" : "");
        paths += length + (paths[length] == '\n');
    }
}

static void print_quantity(const ts_key *key, double value, ts_unit_system units, char *text)
{
    if (isinf(value))
        snprintf(text, TS_PATH_BYTES, "none");
    else if (value > 0 || value == key->least)
        append_quantity(text, value, units, key->dimension);
}

static void print_lattice(const ts_key *key, const ts_settings *settings, char *text)
{
    if (settings->lattice == TS_NO_LATTICE)
        return;
    snprintf(text, TS_PATH_BYTES, "%s", key->words[settings->lattice - TS_SC]);
    append_quantity(text, settings->lattice_nm, settings->units, TS_LENGTH);
}

static void print_axes(const bool axes[3], char *text)
{
    for (int d = 0; d < 3; d++)
        if (axes[d])
            append_word(text, &"xyz"[d], 1, "");
    if (!*text)
        snprintf(text, TS_PATH_BYTES, "none");
}

static void print_numbers(const ts_key *key, const void *field, char *text)
{
    for (int n = 0; n < key->count; n++)
        print_quantity(key, key->kind == TS_KEY_INTEGERS ? ((const int *)field)[n] : ((const double *)field)[n],
                       TS_UNITS_MD, text);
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
    if (!ts_key_applies(key, settings))
        return;
    switch (key->kind) {
    case TS_KEY_PATH:
    case TS_KEY_TEXT:
    case TS_KEY_NAME:
        snprintf(text, TS_PATH_BYTES, "%s", (const char *)field);
        break;
    case TS_KEY_PATHS:
        print_paths(field, text);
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
    case TS_KEY_CUTOFF:
        print_quantity(key, *(const double *)field, settings->units, text);
        break;
    case TS_KEY_LATTICE:
        print_lattice(key, settings, text);
        break;
    case TS_KEY_AXES:
        print_axes(field, text);
        break;
    case TS_KEY_REALS:
    case TS_KEY_INTEGERS:
        print_numbers(key, field, text);
        break;
    case TS_KEY_CHECKPOINT_INTERVAL:
        if (settings->checkpoint_seconds > 0)
            append_quantity(text, settings->checkpoint_seconds, settings->units, TS_WALL_TIME);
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
