/* Amber's atom masks. Blanks count for nothing in them.
 *
 * mask = conjunction {| conjunction},  conjunction = factor {& factor},  factor = {!} primary {distance},
 * primary = ( mask ) | * | :list [@list] | @list,  distance = <: or <@ or >: or >@, and A.
 */
#include "io/selections/amber_mask.h"

#include "io/formats/text.h"
#include "io/selections/scope.h"
#include "src/base/constants.h"
#include "src/model/elements.h"
#include "src/model/unit_systems.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 49, ITEM_BYTES = 64 };

#define AFTER_AN_ITEM "," TS_AFTER_A_MASK_LIST

typedef struct {
    const ts_phrase *phrase;
    const char *at;
    size_t n_atoms;
    int depth;
} mask_reader;

typedef enum { RESIDUES, ATOMS, TYPES, ELEMENTS } list_kind;
typedef ts_status part_reader(mask_reader *reader, uint8_t *mask);

void ts_compact_mask(const char *written, char mask[TS_SELECTION_BYTES])
{
    size_t length = 0;
    for (; *written && length < TS_SELECTION_BYTES - 1; written++)
        if (!strchr(TS_BLANKS, *written))
            mask[length++] = *written;
    mask[length] = '\0';
}

bool ts_is_mask_range(const char *item)
{
    return !item[strspn(item, "0123456789-")];
}

static ts_status refuse(const mask_reader *reader, const char *expected)
{
    const ts_phrase *phrase = reader->phrase;
    return TS_REFUSE(phrase->scope->err, phrase->origin,
                     "%s has the mask '%.300s', which cannot be read at %s%.40s%s; put %s there", phrase->key,
                     phrase->word, *reader->at ? "'" : "its end", reader->at, *reader->at ? "'" : "", expected);
}

static bool take(mask_reader *reader, char letter)
{
    const bool is_it = *reader->at == letter;
    reader->at += is_it;
    return is_it;
}

/* 5 or 5-9. A name may start with a digit too. */
static bool parse_range(const char *item, int64_t *first, int64_t *last)
{
    char *end;
    *first = *last = strtoll(item, &end, 10);
    return isdigit((unsigned char)*item) && (!*end || (*end == '-' && ts_parse_integer(end + 1, last)));
}

/* Every copy of a replicated system has the same numbers. */
static void select_range(const mask_reader *reader, list_kind kind, int64_t first, int64_t last, uint8_t *mask)
{
    const ts_selectable *system = reader->phrase->scope->system;
    const int64_t in_a_copy = ts_topology_atoms_in_a_copy(system->topology);
    for (size_t i = 0; i < reader->n_atoms; i++) {
        const int64_t id = system->slice->first_id + (int64_t)i;
        const int64_t number = kind == RESIDUES ? ts_topology_residue_of(system->topology, id) : id % in_a_copy + 1;
        mask[i] |= number >= first && number <= last;
    }
}

static ts_status select_element(const mask_reader *reader, const char *symbol, uint8_t *mask)
{
    const ts_selectable *system = reader->phrase->scope->system;
    const int32_t element = ts_atomic_number(symbol);
    if (element == 0)
        return refuse(reader, "an element's symbol");
    for (size_t i = 0; i < reader->n_atoms; i++) {
        const ts_atom_template *atom = ts_topology_atom(system->topology, system->slice->first_id + (int64_t)i);
        mask[i] |= atom->atomic_number ? atom->atomic_number == element
                                       : atom->mass_amu > 0 && ts_starts_with(atom->name, symbol);
    }
    return TS_OK;
}

/* = is another *, and a backslash makes a wildcard plain. */
static ts_status select_label(const mask_reader *reader, list_kind kind, const char *item, uint8_t *mask)
{
    ts_phrase label = {.scope = reader->phrase->scope, .rest = "", .is_quoted = true};
    bool has_escape = false;
    for (char *to = label.word; *item; item++) {
        const bool is_escaped = *item == '\\' && item[1];
        item += is_escaped;
        has_escape |= is_escaped;
        label.is_quoted &= is_escaped || !strchr("*?=", *item);
        *to++ = (char)(*item == '=' && !is_escaped ? '*' : *item);
    }
    if (has_escape && !label.is_quoted)
        return refuse(reader, "a name with wildcards or with backslashes, but not both,");
    return ts_select_by_label(&label,
                              kind == RESIDUES ? offsetof(ts_atom_template, residue)
                              : kind == TYPES  ? offsetof(ts_atom_template, type)
                                               : offsetof(ts_atom_template, name),
                              mask);
}

static ts_status select_item(mask_reader *reader, list_kind kind, uint8_t *mask)
{
    const size_t length = strcspn(reader->at, AFTER_AN_ITEM);
    if (length == 0 || length >= ITEM_BYTES)
        return refuse(reader, "a name, a number or a range");
    char item[ITEM_BYTES];
    snprintf(item, sizeof item, "%.*s", (int)length, reader->at);
    int64_t first, last;
    if (kind == ELEMENTS) {
        TS_TRY(select_element(reader, item, mask));
    } else if (kind != TYPES && ts_is_mask_range(item)) {
        if (!parse_range(item, &first, &last) || last < first)
            return refuse(reader, "a rising range, such as 5-9,");
        select_range(reader, kind, first, last, mask);
    } else {
        TS_TRY(select_label(reader, kind, item, mask));
    }
    reader->at += length;
    return TS_OK;
}

/* It may end with a comma. */
static ts_status read_list(mask_reader *reader, list_kind kind, uint8_t *mask)
{
    do
        TS_TRY(select_item(reader, kind, mask));
    while (take(reader, ',') && strcspn(reader->at, AFTER_AN_ITEM) > 0);
    return TS_OK;
}

static ts_status read_atoms(mask_reader *reader, uint8_t *mask)
{
    return read_list(reader, take(reader, '%') ? TYPES : take(reader, '/') ? ELEMENTS : ATOMS, mask);
}

/* NOLINTBEGIN(misc-no-recursion): DEEPEST bounds it. */

static ts_status join(mask_reader *reader, part_reader *read_part, bool is_union, uint8_t *mask)
{
    uint8_t *other = calloc(reader->n_atoms + 1, 1);
    if (!other)
        return ts_out_of_memory(reader->phrase->scope->err, "a selection");
    const ts_status status = read_part(reader, other);
    for (size_t i = 0; i < reader->n_atoms; i++)
        mask[i] = is_union ? mask[i] | other[i] : mask[i] & other[i];
    free(other);
    return status;
}

static ts_status read_operand(mask_reader *reader, uint8_t *mask)
{
    if (take(reader, '@'))
        return read_atoms(reader, mask);
    if (!take(reader, ':'))
        return refuse(reader, ": and residues, @ and atoms, or a bracket");
    TS_TRY(read_list(reader, RESIDUES, mask));
    return take(reader, '@') ? join(reader, read_atoms, false, mask) : TS_OK;
}

static ts_status read_union(mask_reader *reader, uint8_t *mask);

static ts_status read_primary(mask_reader *reader, uint8_t *mask)
{
    if (take(reader, '*')) {
        memset(mask, 1, reader->n_atoms);
        return TS_OK;
    }
    if (!take(reader, '('))
        return read_operand(reader, mask);
    if (++reader->depth > DEEPEST)
        return refuse(reader, "fewer levels of brackets");
    TS_TRY(read_union(reader, mask));
    reader->depth--;
    return take(reader, ')') ? TS_OK : refuse(reader, "&, | or a closing bracket");
}

static void invert(const mask_reader *reader, uint8_t *mask)
{
    for (size_t i = 0; i < reader->n_atoms; i++)
        mask[i] = !mask[i];
}

static ts_status read_distance(mask_reader *reader, uint8_t *mask)
{
    const bool is_beyond = *reader->at++ == '>', takes_residues = take(reader, ':');
    if (!takes_residues && !take(reader, '@'))
        return refuse(reader, ": for residues or @ for atoms");
    const size_t length = strspn(reader->at, "0123456789.");
    char number[ITEM_BYTES];
    snprintf(number, sizeof number, "%.*s", (int)length, reader->at);
    double distance_angstrom;
    if (!ts_parse_real(number, &distance_angstrom) || distance_angstrom <= 0 || distance_angstrom > 1e4)
        return refuse(reader, "a distance of up to 10000 A, without its unit,");
    reader->at += length;
    TS_TRY(ts_extend_by_distance(reader->phrase->scope, distance_angstrom * TS_NM_PER_ANGSTROM, mask));
    if (takes_residues)
        ts_extend_to_residues(reader->phrase->scope, mask);
    if (is_beyond)
        invert(reader, mask);
    return TS_OK;
}

static ts_status read_factor(mask_reader *reader, uint8_t *mask)
{
    bool is_negated = false;
    while (take(reader, '!'))
        is_negated = !is_negated;
    TS_TRY(read_primary(reader, mask));
    while (*reader->at == '<' || *reader->at == '>')
        TS_TRY(read_distance(reader, mask));
    if (is_negated)
        invert(reader, mask);
    return TS_OK;
}

static ts_status read_conjunction(mask_reader *reader, uint8_t *mask)
{
    TS_TRY(read_factor(reader, mask));
    while (take(reader, '&'))
        TS_TRY(join(reader, read_factor, false, mask));
    return TS_OK;
}

static ts_status read_union(mask_reader *reader, uint8_t *mask)
{
    TS_TRY(read_conjunction(reader, mask));
    while (take(reader, '|'))
        TS_TRY(join(reader, read_conjunction, true, mask));
    return TS_OK;
}

/* NOLINTEND(misc-no-recursion) */

ts_status ts_select_by_amber_mask(ts_phrase *phrase, uint8_t *mask)
{
    if (!phrase->is_quoted)
        return ts_refuse_word(phrase, "Amber's mask in double quotes, as in ambmask \":1-10@CA\",");
    char text[TS_SELECTION_BYTES];
    ts_compact_mask(phrase->word, text);
    mask_reader reader = {phrase, text, (size_t)phrase->scope->system->slice->count, 0};
    TS_TRY(read_union(&reader, mask));
    if (*reader.at)
        return refuse(&reader, "& or |");
    ts_next_word(phrase);
    return TS_OK;
}
