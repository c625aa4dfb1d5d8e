#include "io/settings/units.h"

#include "io/formats/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Dividing by 10 rather than multiplying by 0.1 makes 9 A the same double as 0.9 nm. Each dimension's first row is the
 * engine's unit. */
static const struct {
    ts_dimension dimension;
    const char *name;
    double times, over;
} units[] = {
    {TS_PURE_NUMBER, "", 1, 1},   {TS_LENGTH, "nm", 1, 1},   {TS_LENGTH, "A", 1, 10},      {TS_PER_LENGTH, "/nm", 1, 1},
    {TS_PER_LENGTH, "/A", 10, 1}, {TS_TIME, "ps", 1, 1},     {TS_TIME, "fs", 1, 1e3},      {TS_TIME, "ns", 1e3, 1},
    {TS_TIME, "us", 1e6, 1},      {TS_WALL_TIME, "s", 1, 1}, {TS_WALL_TIME, "min", 60, 1}, {TS_WALL_TIME, "h", 3600, 1},
    {TS_TEMPERATURE, "K", 1, 1},
};

bool ts_parse_quantity(const char *text, ts_dimension dimension, double *value)
{
    char number[64];
    const size_t length = strspn(text, "0123456789+-.eEdD");
    if (length >= sizeof number)
        return false;
    snprintf(number, sizeof number, "%.*s", (int)length, text);
    const char *unit = text + length + strspn(text + length, TS_BLANKS);
    for (size_t u = 0; u < sizeof units / sizeof *units; u++)
        if (units[u].dimension == dimension && ts_same_word(unit, units[u].name) && ts_parse_real(number, value)) {
            *value = *value * units[u].times / units[u].over;
            return isfinite(*value);
        }
    return false;
}

void ts_print_quantity(double value, ts_dimension dimension, char *text, size_t size)
{
    size_t u = 0;
    while (units[u].dimension != dimension)
        u++;
    char number[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(number, sizeof number, "%.*g", digits, value);
        if (strtod(number, NULL) == value)
            break;
    }
    snprintf(text, size, "%s%s%s", number, *units[u].name ? " " : "", units[u].name);
}

const char *ts_describe_dimension(ts_dimension dimension)
{
    static const char *const descriptions[] = {
        [TS_PURE_NUMBER] = "a number without a unit",        [TS_LENGTH] = "a number followed by nm or A",
        [TS_PER_LENGTH] = "a number followed by /nm or /A",  [TS_TIME] = "a number followed by fs, ps, ns or us",
        [TS_WALL_TIME] = "a number followed by s, min or h", [TS_TEMPERATURE] = "a number followed by K",
    };
    return descriptions[dimension];
}
