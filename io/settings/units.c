#include "io/settings/units.h"

#include "io/formats/text.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

/* Dividing by 10 rather than multiplying by 0.1 makes 9 A the same double as 0.9 nm. */
static const struct {
    ts_dimension dimension;
    const char *name;
    double times, over;
} physical_units[] = {
    {TS_PURE_NUMBER, "", 1, 1},
    {TS_PME_ACCURACY, "", 1, 1},
    {TS_LENGTH, "nm", 1, 1},
    {TS_LENGTH, "A", 1, 10},
    {TS_PER_LENGTH, "/nm", 1, 1},
    {TS_PER_LENGTH, "/A", 10, 1},
    {TS_TIME, "ps", 1, 1},
    {TS_TIME, "fs", 1, 1e3},
    {TS_TIME, "ns", 1e3, 1},
    {TS_TIME, "us", 1e6, 1},
    {TS_PER_TIME, "/ps", 1, 1},
    {TS_PER_TIME, "/fs", 1e3, 1},
    {TS_PER_TIME, "/ns", 1, 1e3},
    {TS_PER_TIME, "/us", 1, 1e6},
    {TS_PER_TIME, "/s", 1, 1e12},
    {TS_WALL_TIME, "s", 1, 1},
    {TS_WALL_TIME, "min", 60, 1},
    {TS_WALL_TIME, "h", 3600, 1},
    {TS_TEMPERATURE, "K", 1, 1},
    {TS_MASS, "amu", 1, 1},
    {TS_MASS, "g/mol", 1, 1},
    {TS_PRESSURE, "bar", 1, 1},
    {TS_PRESSURE, "atm", TS_BAR_PER_ATM, 1},
    {TS_PRESSURE, "MPa", 10, 1},
    {TS_PRESSURE, "GPa", 1e4, 1},
    {TS_PER_PRESSURE, "/bar", 1, 1},
    {TS_PER_PRESSURE, "/atm", 1, TS_BAR_PER_ATM},
    {TS_PER_PRESSURE, "/MPa", 1, 10},
    {TS_PER_PRESSURE, "/GPa", 1, 1e4},
    {TS_FORCE, "kJ/mol/nm", 1, 1},
    {TS_FORCE, "kJ/mol/A", 10, 1},
    {TS_FORCE, "kcal/mol/nm", TS_KJ_PER_KCAL, 1},
    {TS_FORCE, "kcal/mol/A", 10 * TS_KJ_PER_KCAL, 1},
    {TS_FORCE, "eV/nm", TS_KJ_MOL_PER_EV, 1},
    {TS_FORCE, "eV/A", 10 * TS_KJ_MOL_PER_EV, 1},
    {TS_STIFFNESS, "kJ/mol/nm^2", 1, 1},
    {TS_STIFFNESS, "kJ/mol/A^2", 100, 1},
    {TS_STIFFNESS, "kcal/mol/nm^2", TS_KJ_PER_KCAL, 1},
    {TS_STIFFNESS, "kcal/mol/A^2", 100 * TS_KJ_PER_KCAL, 1},
    {TS_STIFFNESS, "eV/nm^2", TS_KJ_MOL_PER_EV, 1},
    {TS_STIFFNESS, "eV/A^2", 100 * TS_KJ_MOL_PER_EV, 1},
};

static bool is_reduced(ts_unit_system units, ts_dimension dimension)
{
    return units == TS_UNITS_LJ && dimension != TS_WALL_TIME;
}

static bool convert(const char *unit, ts_unit_system units, ts_dimension dimension, double *value)
{
    if (is_reduced(units, dimension)) {
        *value *= ts_unit_factor(units, dimension);
        return !*unit || ts_same_word(unit, ts_unit_name(units, dimension));
    }
    for (size_t u = 0; u < sizeof physical_units / sizeof *physical_units; u++)
        if (physical_units[u].dimension == dimension && ts_same_word(unit, physical_units[u].name)) {
            *value = *value * physical_units[u].times / physical_units[u].over;
            return true;
        }
    return false;
}

size_t ts_number_length(const char *text)
{
    size_t length = strspn(text, "0123456789+-.eEdD");
    while (length > 0 && isalpha((unsigned char)text[length - 1])) /* the e of 1eV/A */
        length--;
    return length;
}

static bool parse_number(const char *text, double *value)
{
    char number[64];
    const size_t length = ts_number_length(text);
    if (length >= sizeof number)
        return false;
    snprintf(number, sizeof number, "%.*s", (int)length, text);
    return ts_parse_real(number, value);
}

static bool convert_own(const char *unit, ts_unit_system units, const ts_own_quantity *quantity, double *value)
{
    if (units == TS_UNITS_LJ) {
        *value *= quantity->reduced_unit();
        return !*unit;
    }
    for (int u = 0; quantity->units[u].name; u++)
        if (ts_same_word(unit, quantity->units[u].name)) {
            *value *= quantity->units[u].factor;
            return true;
        }
    return false;
}

bool ts_parse_in_unit(const char *text, const char *unit, ts_unit_system units, const ts_key *key, double *value)
{
    return parse_number(text, value) &&
           (key->quantity ? convert_own(unit, units, key->quantity, value)
                          : convert(unit, units, key->dimension, value)) &&
           isfinite(*value);
}

bool ts_parse_for_key(const char *text, ts_unit_system units, const ts_key *key, double *value)
{
    const char *rest = text + ts_number_length(text);
    return ts_parse_in_unit(text, rest + strspn(rest, TS_BLANKS), units, key, value);
}

bool ts_parse_quantity(const char *text, ts_unit_system units, ts_dimension dimension, double *value)
{
    return ts_parse_for_key(text, units, &(ts_key){.dimension = dimension}, value);
}

static bool print_exactly(double value, const char *unit, double factor, ts_unit_system units, const ts_key *key,
                          char *text, size_t size)
{
    /* Converting there and back may miss the user's number by its last bit. */
    const double near = value / factor;
    const double candidates[] = {near, nextafter(near, -INFINITY), nextafter(near, INFINITY)};
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++)
        for (size_t c = 0; c < sizeof candidates / sizeof *candidates; c++) {
            double read_back;
            snprintf(text, size, "%.*g%s%s", digits, candidates[c], *unit ? " " : "", unit);
            if (ts_parse_for_key(text, units, key, &read_back) && read_back == value)
                return true;
        }
    return false;
}

double ts_reduced_unit(const ts_key *key)
{
    return key->quantity ? key->quantity->reduced_unit() : ts_unit_factor(TS_UNITS_LJ, key->dimension);
}

void ts_print_for_key(double value, ts_unit_system units, const ts_key *key, char *text, size_t size)
{
    const ts_dimension dimension = key->dimension;
    if (is_reduced(units, dimension)) {
        print_exactly(value, "", ts_reduced_unit(key), units, key, text, size);
    } else if (key->quantity) {
        for (int u = 0; key->quantity->units[u].name; u++)
            if (print_exactly(value, key->quantity->units[u].name, key->quantity->units[u].factor, units, key, text,
                              size))
                return;
    } else if (!print_exactly(value, ts_unit_name(units, dimension), ts_unit_factor(units, dimension), units, key, text,
                              size)) {
        print_exactly(value, ts_unit_name(TS_UNITS_MD, dimension), 1, units, key, text, size);
    }
}

void ts_print_quantity(double value, ts_unit_system units, ts_dimension dimension, char *text, size_t size)
{
    ts_print_for_key(value, units, &(ts_key){.dimension = dimension}, text, size);
}

const char *ts_describe_key(ts_unit_system units, const ts_key *key)
{
    if (!key->quantity)
        return ts_describe_dimension(units, key->dimension);
    return units == TS_UNITS_LJ ? ts_describe_dimension(units, TS_LENGTH) : key->quantity->form;
}

const char *ts_describe_dimension(ts_unit_system units, ts_dimension dimension)
{
    static const char *const descriptions[TS_DIMENSIONS] = {
        [TS_LENGTH] = "a number followed by nm or A",
        [TS_PER_LENGTH] = "a number followed by /nm or /A",
        [TS_TIME] = "a number followed by fs, ps, ns or us",
        [TS_WALL_TIME] = "a number followed by s, min or h",
        [TS_TEMPERATURE] = "a number followed by K",
        [TS_MASS] = "a number followed by amu",
        [TS_PRESSURE] = "a number followed by bar, atm, MPa or GPa",
        [TS_PER_PRESSURE] = "a number followed by /bar, /atm, /MPa or /GPa",
        [TS_PER_TIME] = "a number followed by /fs, /ps, /ns, /us or /s",
        [TS_FORCE] = "a number followed by kJ/mol/nm, kcal/mol/A or eV/A",
        [TS_STIFFNESS] = "a number followed by kJ/mol/nm^2, kcal/mol/A^2 or eV/A^2",
    };
    if (!descriptions[dimension])
        return "a number without a unit";
    return is_reduced(units, dimension) ? "a number without a unit, since units = lj" : descriptions[dimension];
}
