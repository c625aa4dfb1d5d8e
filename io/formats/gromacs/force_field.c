#include "io/formats/gromacs/force_field.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WILDCARD "X"

enum { KEY_BYTES = 4 * TS_GMX_TYPE_BYTES + 8, MULTIPLE_DIHEDRAL = 9 };

void ts_gmx_force_field_clear(ts_gmx_force_field *field)
{
    free(field->atom_types.items);
    free(field->bonded_types.items);
    free(field->proper_types.items);
    ts_names_clear(&field->atom_type_names);
    ts_names_clear(&field->bonded_type_keys);
    ts_gmx_cmap_types_clear(&field->cmaps);
    *field = (ts_gmx_force_field){0};
}

static ts_status read_combination_rule(const ts_words *words, int32_t *rule, ts_error *err)
{
    static const char *const names[] = {"geometric", "arithmetic", "geomsigeps"};
    for (*rule = 1; *rule <= 3; ++*rule)
        if (ts_same_word(words->word[1], names[*rule - 1]))
            return TS_OK;
    return ts_words_integer(words, 1, "the combination rule", 1, 3, rule, err);
}

ts_status ts_gmx_read_defaults(ts_gmx_force_field *field, const ts_words *words, ts_error *err)
{
    if (field->combination_rule)
        return TS_REFUSE(err, &words->origin, "[ defaults ] is given twice; include one force field only");
    TS_TRY(ts_words_expect(words, 2, 6, "nbfunc comb-rule [gen-pairs [fudgeLJ [fudgeQQ]]]", err));
    if (strcmp(words->word[0], "1") != 0 && !ts_same_word(words->word[0], "lj"))
        return TS_REFUSE(err, &words->origin, "non-bonded function %s is not built yet; use 1, Lennard-Jones",
                         words->word[0]);
    TS_TRY(read_combination_rule(words, &field->combination_rule, err));
    const char *generate = words->count > 2 ? words->word[2] : "no";
    field->generate_pairs = ts_fold(*generate) == 'y';
    if (!field->generate_pairs && ts_fold(*generate) != 'n')
        return TS_REFUSE(err, &words->origin, "gen-pairs cannot be '%s'; write yes or no", generate);
    double values[3] = {1, 1, 12};
    TS_TRY(ts_gmx_read_reals(words, 3, words->count - 3, values, err));
    if (values[2] != 12)
        return TS_REFUSE(err, &words->origin, "a repulsion power of %g is not built yet; use 12", values[2]);
    field->fudge_lj = values[0];
    field->fudge_coulomb = values[1];
    return TS_OK;
}

/* The particle type is a lone letter. Its column tells how many of the two optional ones came before it. */
static int particle_column(const ts_words *words)
{
    for (int column = 3; column <= 5 && column + 2 < words->count; column++)
        if (isalpha((unsigned char)words->word[column][0]) && !words->word[column][1])
            return column;
    return 0;
}

ts_status ts_gmx_read_atom_type(ts_gmx_force_field *field, const ts_words *words, ts_error *err)
{
    const int particle = particle_column(words);
    if (!particle)
        return TS_REFUSE(err, &words->origin,
                         "cannot read this atom type; write it as \"name [bonded-type] [atomic-number] mass charge "
                         "particle-type V W\"");
    TS_TRY(ts_gmx_check_names(words, 2, err));
    int64_t number = 0;
    const bool has_number = particle > 3 && ts_parse_integer(words->word[particle - 3], &number);
    const bool has_bonded_name = particle == 5 || (particle == 4 && !has_number);
    ts_gmx_atom_type type = {.atomic_number = has_number && number > 0 && number < 200 ? (int32_t)number : 0,
                             .particle = ts_fold(words->word[particle][0]),
                             .origin = words->origin};
    snprintf(type.name, sizeof type.name, "%s", words->word[0]);
    snprintf(type.bonded_name, sizeof type.bonded_name, "%s", words->word[has_bonded_name ? 1 : 0]);
    TS_TRY(ts_gmx_read_reals(words, particle - 2, 1, &type.mass_amu, err));
    TS_TRY(ts_gmx_read_reals(words, particle - 1, 1, &type.charge_e, err));
    TS_TRY(ts_gmx_read_reals(words, particle + 1, 2, type.vw, err));
    TS_TRY(ts_names_set(&field->atom_type_names, type.name, field->atom_types.count, err));
    return TS_LIST_PUSH(&field->atom_types, type, err);
}

const ts_gmx_atom_type *ts_gmx_atom_type_at(const ts_gmx_force_field *field, int32_t position)
{
    return (const ts_gmx_atom_type *)field->atom_types.items + position;
}

const char *ts_gmx_name_in(ts_gmx_family family, const ts_gmx_atom_type *type)
{
    return family == TS_GMX_PAIRS || family == TS_GMX_NONBONDED ? type->name : type->bonded_name;
}

static bool is_multiple(const ts_gmx_function *function)
{
    return function->family == TS_GMX_DIHEDRALS && function->number == MULTIPLE_DIHEDRAL;
}

/* Dihedral functions 1 and 9, which share their types. */
static bool is_proper(const ts_gmx_function *function)
{
    return is_multiple(function) || (function->family == TS_GMX_DIHEDRALS && function->number == 1);
}

static ts_gmx_bonded_type *types_for(const ts_gmx_force_field *field, const ts_gmx_function *function)
{
    return is_proper(function) ? field->proper_types.items : field->bonded_types.items;
}

/* The key is the same for the names read backwards. Returns whether it has them so. */
static bool make_key(const ts_gmx_function *function, const char *const *names, char key[KEY_BYTES])
{
    const int n = ts_gmx_families[function->family].n_atoms;
    int order = 0;
    for (int k = 0; k < n / 2 && order == 0; k++)
        order = strcmp(names[k], names[n - 1 - k]);
    *key++ = (char)('a' + function->family);
    *key++ = (char)('a' + (is_proper(function) ? 1 : function->number));
    for (int k = 0; k < n; k++) {
        *key++ = ' ';
        key = stpcpy(key, names[order > 0 ? n - 1 - k : k]);
    }
    return order > 0;
}

static bool has_line(const ts_gmx_bonded_type *block, const ts_gmx_parameters *parameters)
{
    for (int32_t l = 0; l < block->n_lines; l++) {
        const double *a = block[l].parameters.value, *b = parameters->value;
        if (a[0] == b[0] && a[1] == b[1] && a[2] == b[2])
            return true;
    }
    return false;
}

/* Adjacent lines add up, equal ones too, as in grompp 2026. A copy of a line that stands elsewhere changes nothing. */
static ts_status extend_block(ts_list *propers, int32_t position, ts_gmx_bonded_type line, const ts_origin *origin,
                              ts_error *err)
{
    ts_gmx_bonded_type *block = (ts_gmx_bonded_type *)propers->items + position;
    const bool is_adjacent = position + block->n_lines == propers->count, is_copy = has_line(block, &line.parameters);
    if (!is_adjacent || (is_copy && line.is_backwards != block->is_backwards)) {
        block->conflicting |= !is_copy;
        return TS_OK;
    }
    if (is_copy)
        ts_warn(err->listener, origin,
                "this line repeats one of its block, and counts again as in GROMACS 2026; remove it to count "
                "it once, as earlier versions do");
    block->n_lines++;
    return TS_LIST_PUSH(propers, line, err);
}

/* A later line replaces an earlier one, unless it is of dihedral function 9. */
static ts_status store_bonded_type(ts_gmx_force_field *field, const ts_gmx_function *function, const char *const *names,
                                   const ts_gmx_parameters *parameters, const ts_origin *origin, ts_error *err)
{
    char key[KEY_BYTES];
    ts_list *types = is_proper(function) ? &field->proper_types : &field->bonded_types;
    ts_gmx_bonded_type line = {.parameters = *parameters, .n_lines = 1, .is_backwards = make_key(function, names, key)};
    for (int k = 0; function->family == TS_GMX_DIHEDRALS && k < 4; k++)
        line.wildcards |= (unsigned)(strcmp(names[k], WILDCARD) == 0) << k;
    const int32_t position = ts_names_find(&field->bonded_type_keys, key);
    if (position < 0) {
        TS_TRY(ts_names_set(&field->bonded_type_keys, key, types->count, err));
        return TS_LIST_PUSH(types, line, err);
    }
    if (is_multiple(function))
        return extend_block(types, position, line, origin, err);
    ts_gmx_bonded_type *block = (ts_gmx_bonded_type *)types->items + position;
    if (block->n_lines > 1)
        ts_warn(err->listener, origin,
                "this line replaces each of %d lines of function 9, as in GROMACS, and so counts that often; remove "
                "those to count it once",
                block->n_lines);
    for (int32_t l = 0; l < block->n_lines; l++)
        block[l].parameters = *parameters;
    block->conflicting = false;
    return TS_OK;
}

static bool names_two_dihedral_atoms(ts_gmx_family family, const ts_words *words)
{
    return family == TS_GMX_DIHEDRALS && words->count > 2 && isdigit((unsigned char)words->word[2][0]) &&
           !words->word[2][1];
}

ts_status ts_gmx_read_bonded_type(ts_gmx_force_field *field, ts_gmx_family family, const ts_words *words, ts_error *err)
{
    const bool short_form = names_two_dihedral_atoms(family, words);
    const int n_names = short_form ? 2 : ts_gmx_families[family].n_atoms;
    TS_TRY(ts_words_expect(words, n_names + 1, INT32_MAX, "types function parameters", err));
    TS_TRY(ts_gmx_check_names(words, n_names, err));
    ts_gmx_function function;
    TS_TRY(ts_gmx_read_function(family, words, n_names, &function, err));
    /* An unsupported bonded type is harmless until a molecule uses its function. A non-bonded override always
     * applies. */
    if (!function.parameters && family != TS_GMX_NONBONDED)
        return TS_OK;
    if (!function.parameters)
        return TS_REFUSE(err, &words->origin, "%s pairs are not built yet; use function 1", function.name);
    ts_gmx_parameters parameters;
    TS_TRY(ts_gmx_read_parameters(&function, words, n_names + 1, &parameters, err));

    /* Two names are the outer atoms of a harmonic improper, and the inner atoms of any other dihedral. */
    const char *const *names = (const char *const *)words->word;
    const char *const outer[] = {names[0], WILDCARD, WILDCARD, names[1]};
    const char *const inner[] = {WILDCARD, names[0], names[1], WILDCARD};
    if (short_form)
        names = function.number == 2 ? outer : inner;
    return store_bonded_type(field, &function, names, &parameters, &words->origin, err);
}

static int32_t find_exactly(const ts_gmx_force_field *field, const ts_gmx_function *function, const char *const *names)
{
    char key[KEY_BYTES];
    make_key(function, names, key);
    return ts_names_find(&field->bonded_type_keys, key);
}

static int32_t find_masked(const ts_gmx_force_field *field, const ts_gmx_function *function, const char *const *names,
                           unsigned wildcards)
{
    const char *pattern[4];
    for (int k = 0; k < 4; k++)
        pattern[k] = wildcards >> k & 1 ? WILDCARD : names[k];
    return find_exactly(field, function, pattern);
}

/* The match with the fewest wildcards, and of those the first in the file. */
static int32_t find_dihedral(const ts_gmx_force_field *field, const ts_gmx_function *function, const char *const *names)
{
    int32_t best = -1;
    for (int wildcards = 0; wildcards <= 4 && best < 0; wildcards++)
        for (unsigned mask = 0; mask < 16; mask++) {
            if (__builtin_popcount(mask) != wildcards)
                continue;
            const int32_t position = find_masked(field, function, names, mask);
            if (position >= 0 && (best < 0 || position < best))
                best = position;
        }
    return best;
}

const ts_gmx_bonded_type *ts_gmx_find_bonded_type(const ts_gmx_force_field *field, const ts_gmx_function *function,
                                                  const char *const *names)
{
    const int32_t position = function->family == TS_GMX_DIHEDRALS ? find_dihedral(field, function, names)
                                                                  : find_exactly(field, function, names);
    return position < 0 ? NULL : types_for(field, function) + position;
}

unsigned ts_gmx_wildcards_over(const ts_gmx_force_field *field, const ts_gmx_function *function,
                               const char *const *names, const ts_gmx_bonded_type *type)
{
    const unsigned forwards = type->wildcards;
    if (find_masked(field, function, names, forwards) == type - types_for(field, function))
        return forwards;
    return (forwards & 1) << 3 | (forwards & 2) << 1 | (forwards & 4) >> 1 | (forwards & 8) >> 3;
}
