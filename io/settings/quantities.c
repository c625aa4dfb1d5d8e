#include "io/settings/given.h"

#include "io/formats/text.h"
#include "io/settings/units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MOST_NUMBERS = 3 };

ts_status ts_refuse_given(const ts_given *given, const char *cause)
{
    return TS_REFUSE(given->err, given->origin, "%s = %.300s %s", given->key->name, given->text, cause);
}

ts_status ts_refuse_form(const ts_given *given, const char *form)
{
    ts_refuse_given(given, "cannot be read");
    ts_advise(given->err, "give %s", form);
    return TS_BAD_INPUT;
}

ts_status ts_check_range(const ts_given *given, double value)
{
    const ts_key *key = given->key;
    const bool is_reduced = given->units == TS_UNITS_LJ;
    const double scale = is_reduced ? ts_reduced_unit(key) : 1;
    if (value >= key->least * scale && value <= key->most * scale)
        return TS_OK;
    char most[64];
    ts_print_for_key(key->most * scale, is_reduced ? TS_UNITS_LJ : TS_UNITS_MD, key, most, sizeof most);
    ts_refuse_given(given, "is out of range");
    return ts_advise(given->err, "use %g to %s", key->least, most);
}

/* `form` has a %s for what one quantity looks like. */
#define REFUSE_QUANTITIES(given, form)         \
    (ts_refuse_given(given, "cannot be read"), \
     ts_advise((given)->err, "give " form, ts_describe_key((given)->units, (given)->key)), TS_BAD_INPUT)

ts_status ts_read_quantity(const ts_given *given, double *value)
{
    if (!ts_parse_for_key(given->text, given->units, given->key, value))
        return REFUSE_QUANTITIES(given, "%s");
    return ts_check_range(given, *value);
}

ts_status ts_read_cutoff(const ts_given *given, double *cutoff_nm)
{
    *cutoff_nm = INFINITY;
    return ts_same_word(given->text, "none") ? TS_OK : ts_read_quantity(given, cutoff_nm);
}

ts_status ts_read_dielectric(const ts_given *given, double *epsilon)
{
    const bool is_zero = ts_parse_real(given->text, epsilon) && *epsilon == 0; /* GROMACS's way to write infinity */
    *epsilon = INFINITY;
    if (is_zero || ts_same_word(given->text, "inf") || ts_same_word(given->text, "infinity"))
        return TS_OK;
    return ts_read_quantity(given, epsilon);
}

/* Numbers, each with its own unit or else the next that is given: "1 2 3 nm", "300 K to 400 K", "0 0 none bar". */
typedef struct {
    int count, words_to;
    int to_follows;             /* how many numbers stand before the word "to" */
    double value[MOST_NUMBERS]; /* NaN for "none" */
} series;

static bool convert_pending(const ts_given *given, const char *pending[MOST_NUMBERS], const char *unit, series *found)
{
    bool any = false;
    for (int n = 0; n < found->count; n++) {
        if (pending[n] && !ts_parse_in_unit(pending[n], unit, given->units, given->key, &found->value[n]))
            return false;
        any |= pending[n] != NULL;
        pending[n] = NULL;
    }
    return any || !*unit || (found->count > 0 && isnan(found->value[found->count - 1]));
}

static bool parse_series(const ts_given *given, series *found)
{
    char copy[TS_VALUE_BYTES], *rest;
    const char *pending[MOST_NUMBERS] = {NULL};
    snprintf(copy, sizeof copy, "%s", given->text);
    *found = (series){0};
    for (const char *word = strtok_r(copy, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        const size_t digits = ts_number_length(word);
        const bool is_none = ts_same_word(word, "none");
        if (ts_same_word(word, "to")) {
            found->words_to++;
            found->to_follows = found->count;
            continue;
        }
        if (digits > 0 || is_none) {
            if (found->count == MOST_NUMBERS)
                return false;
            pending[found->count] = is_none ? NULL : word;
            found->value[found->count++] = is_none ? NAN : 0;
        }
        if (!is_none && word[digits] && !convert_pending(given, pending, word + digits, found))
            return false;
    }
    return convert_pending(given, pending, "", found);
}

static bool has_none(const series *found)
{
    return isnan(found->value[0] + found->value[1] + found->value[2]);
}

/* A single number stands for all. */
static ts_status spread(const ts_given *given, const series *found, int count, double *values)
{
    for (int n = 0; n < count; n++) {
        values[n] = found->value[found->count == 1 ? 0 : n];
        if (!isnan(values[n]))
            TS_TRY(ts_check_range(given, values[n]));
    }
    return TS_OK;
}

ts_status ts_read_ramp(const ts_given *given, double ends[2])
{
    series found;
    if (!parse_series(given, &found) || has_none(&found) || found.words_to > 1 || found.count != found.words_to + 1 ||
        found.to_follows != found.words_to)
        return REFUSE_QUANTITIES(given, "%s, or two with the word to between them");
    return spread(given, &found, 2, ends);
}

ts_status ts_read_reals(const ts_given *given, double *values)
{
    series found;
    if (!parse_series(given, &found) || has_none(&found) || found.words_to > 0 || found.count != given->key->count)
        return given->key->kind == TS_KEY_BOX
                   ? REFUSE_QUANTITIES(given, "a NAMD .xsc file, or three numbers, the last of them %s")
                   : REFUSE_QUANTITIES(given, "three numbers, the last of them %s");
    return spread(given, &found, found.count, values);
}

ts_status ts_read_pressures(const ts_given *given, double pressure_bar[3])
{
    series found;
    if (!parse_series(given, &found) || found.words_to > 0 || (found.count != 1 && found.count != 3))
        return REFUSE_QUANTITIES(given, "%s; or three, for x, y and z, with none for an axis to be left alone");
    return spread(given, &found, 3, pressure_bar);
}

ts_status ts_read_integers(const ts_given *given, int *values)
{
    static const char *const forms[] = {"a whole number", "two whole numbers", "three whole numbers"};
    const char *form = forms[given->key->count - 1];
    series found;
    if (!parse_series(given, &found) || found.words_to > 0 || found.count != given->key->count)
        return ts_refuse_form(given, form);
    for (int n = 0; n < found.count; n++) {
        if (found.value[n] != round(found.value[n]))
            return ts_refuse_form(given, form);
        TS_TRY(ts_check_range(given, found.value[n]));
        values[n] = (int)found.value[n];
    }
    return TS_OK;
}
