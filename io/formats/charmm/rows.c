#include "io/formats/charmm/rows.h"

#include <math.h>
#include <string.h>

enum { HIGHEST_MULTIPLICITY = 12 };

static ts_status check_types(const ts_words *words, int first, int n, ts_error *err)
{
    for (int w = first; w < first + n; w++)
        if (strlen(words->word[w]) >= TS_NAME_BYTES)
            return TS_REFUSE(err, &words->origin, "the atom type '%.40s' is too long; use at most %d characters",
                             words->word[w], TS_NAME_BYTES - 1);
    return TS_OK;
}

/* A row is `n_types` types and then `least` numbers, or `most`. NAMD passes over any words after them. */
static ts_status read_row(ts_words *words, int n_types, int least, int most, const char *form, double *values,
                          ts_error *err)
{
    ts_words_drop_remark(words, n_types + least);
    const int n = words->count - n_types > least ? most : least;
    TS_TRY(ts_words_expect(words, n_types + n, n_types + n, form, err));
    for (int k = 0; k < n; k++)
        if (!ts_parse_real(words->word[n_types + k], &values[k]))
            return TS_REFUSE(err, &words->origin, "'%.40s' is not a number; write the line as \"%s\"",
                             words->word[n_types + k], form);
    return check_types(words, 0, n_types, err);
}

static ts_status add_row(const ts_cards *cards, ts_charmm_family family, const double value[4],
                         ts_charmm_parameters *parameters, ts_error *err)
{
    return ts_charmm_add_entry(parameters, family, (const char *const *)cards->words.word, value, err);
}

ts_status ts_charmm_read_mass(ts_cards *cards, ts_charmm_parameters *parameters, ts_error *err)
{
    const ts_words *words = &cards->words;
    ts_charmm_numbered_type type = {0};
    if (strcmp(words->word[0], "MASS") != 0 || words->count < 4)
        return TS_REFUSE(err, &words->origin, "this is not a whole MASS record; write \"MASS number type mass\"");
    TS_TRY(ts_words_integer(words, 1, "a type's number", -1, INT32_MAX, &type.number, err));
    TS_TRY(check_types(words, 2, 1, err));
    snprintf(type.type, sizeof type.type, "%s", words->word[2]);
    return TS_LIST_PUSH(&parameters->numbered_types, type, err);
}

ts_status ts_charmm_read_bond(ts_cards *cards, ts_charmm_parameters *parameters, ts_error *err)
{
    double value[4] = {0};
    TS_TRY(read_row(&cards->words, 2, 2, 2, "type type Kb b0", value, err));
    return add_row(cards, TS_CHARMM_BOND, value, parameters, err);
}

ts_status ts_charmm_read_angle(ts_cards *cards, ts_charmm_parameters *parameters, ts_error *err)
{
    double value[4] = {0};
    TS_TRY(read_row(&cards->words, 3, 2, 4, "type type type Ktheta theta0 [Kub S0]", value, err));
    return add_row(cards, TS_CHARMM_ANGLE, value, parameters, err);
}

static ts_status read_torsion(ts_cards *cards, ts_charmm_family family, ts_charmm_parameters *parameters, ts_error *err)
{
    double value[4] = {0};
    TS_TRY(read_row(&cards->words, 4, 3, 3, "type type type type K multiplicity phase", value, err));
    if (value[1] != round(value[1]) || value[1] < 0 || value[1] > HIGHEST_MULTIPLICITY)
        return TS_REFUSE(err, &cards->words.origin, "the multiplicity cannot be %g; give a whole number from 0 to %d",
                         value[1], HIGHEST_MULTIPLICITY);
    return add_row(cards, family, value, parameters, err);
}

ts_status ts_charmm_read_dihedral(ts_cards *cards, ts_charmm_parameters *parameters, ts_error *err)
{
    return read_torsion(cards, TS_CHARMM_DIHEDRAL, parameters, err);
}

ts_status ts_charmm_read_improper(ts_cards *cards, ts_charmm_parameters *parameters, ts_error *err)
{
    return read_torsion(cards, TS_CHARMM_IMPROPER, parameters, err);
}

ts_status ts_charmm_read_map(ts_cards *cards, ts_charmm_parameters *parameters, ts_error *err)
{
    ts_words *words = &cards->words;
    int32_t size;
    double value[4] = {0, parameters->grids.count};
    TS_TRY(read_row(words, 8, 1, 1, "the types of two dihedrals, then the grid's size", value, err));
    TS_TRY(ts_words_integer(words, 8, "a map's size", TS_SMALLEST_CMAP, TS_LARGEST_CMAP, &size, err));
    TS_TRY(add_row(cards, TS_CHARMM_CMAP, value, parameters, err));
    const long heading = words->origin.line;
    for (int32_t missing = size * size; missing > 0; missing -= words->count) {
        TS_TRY(ts_cards_next(cards, err));
        for (int w = 0; w < words->count || w == 0; w++) {
            double energy;
            if (w >= missing || words->count == 0 || !ts_parse_real(words->word[w], &energy))
                return TS_REFUSE(
                    err, &words->origin,
                    "the map of line %ld does not have %d x %d numbers; correct it, or use a complete copy", heading,
                    size, size);
            TS_TRY(TS_LIST_PUSH(&parameters->grids, energy, err));
        }
    }
    return TS_OK;
}

/* The cutoffs and switches are ignored: they are only defaults, which CHARMM scripts and run files override. */
ts_status ts_charmm_read_options(const ts_words *words, ts_charmm_parameters *parameters, ts_error *err)
{
    for (int w = 0; w < words->count; w++) {
        double value;
        const char *option = words->word[w];
        const bool has_value = w + 1 < words->count && ts_parse_real(words->word[w + 1], &value);
        if (ts_is_keyword(option, " NBXM ") && has_value)
            TS_TRY(ts_words_integer(words, w + 1, "nbxmod", -5, 5, &parameters->nbxmod, err));
        else if (ts_is_keyword(option, " E14F ") && has_value)
            parameters->e14fac = value;
        else if (ts_is_keyword(option, " GEOM ARIT "))
            parameters->geometric_radii = *option == 'G';
        else if (ts_is_keyword(option, " NBXM E14F ") || ts_parse_real(option, &value))
            return TS_REFUSE(err, &words->origin,
                             "cannot read the nonbonded options at '%.40s'; give each one value at most, and end the "
                             "line in - only if more options follow",
                             option);
        w += has_value;
    }
    if (parameters->nbxmod == 0)
        return TS_REFUSE(err, &words->origin, "nbxmod 0 keeps exclusions that no file holds; use nbxmod 5");
    return TS_OK;
}

ts_status ts_charmm_read_well(ts_cards *cards, ts_charmm_parameters *parameters, ts_error *err)
{
    ts_words *words = &cards->words;
    if (ts_is_keyword(words->word[0], " CUTN CTOF CTON NBXM E14F "))
        return ts_charmm_read_options(words, parameters, err);
    double v[6] = {0};
    TS_TRY(read_row(words, 1, 3, 6, "type 0 epsilon Rmin/2 [0 epsilon Rmin/2 for 1-4 pairs]", v, err));
    const double *v14 = words->count > 4 ? v + 3 : v;
    ts_charmm_well well = {.depth = {v[1], v14[1]}, .radius = {v[2], v14[2]}, .origin = words->origin};
    snprintf(well.type[0], TS_NAME_BYTES, "%s", words->word[0]);
    return TS_LIST_PUSH(&parameters->wells, well, err);
}

ts_status ts_charmm_read_fix(ts_cards *cards, ts_charmm_parameters *parameters, ts_error *err)
{
    ts_words *words = &cards->words;
    double v[4] = {0};
    ts_words_drop_remark(words, 4);
    const int n = words->count;
    TS_TRY(read_row(words, 2, 2, n == 5 ? 3 : 4, "type type Emin Rmin [Emin Rmin for 1-4 pairs]", v, err));
    ts_charmm_well fix = {
        .depth = {v[0], v[n > 4 ? 2 : 0]}, .radius = {v[1], v[n > 5 ? 3 : 1]}, .origin = words->origin};
    for (int k = 0; k < 2; k++)
        snprintf(fix.type[k], TS_NAME_BYTES, "%s", strcmp(words->word[k], "X") == 0 ? "*" : words->word[k]);
    return TS_LIST_PUSH(&parameters->fixes, fix, err);
}

ts_status ts_charmm_read_hydrogen_bond(ts_cards *cards, ts_charmm_parameters *parameters, ts_error *err)
{
    (void)parameters;
    double v[2] = {0};
    TS_TRY(read_row(&cards->words, 2, 2, 2, "donor acceptor Emin Rmin", v, err));
    if (v[0] != 0)
        return TS_REFUSE(err, &cards->words.origin,
                         "the explicit hydrogen bond energy (HBOND) is not built; leave out these lines");
    return TS_OK;
}
