/* A name seldom fixes its element: CA is carbon or calcium, and a bead has none. So a name in the file contradicts the
 * topology only where the topology's element is certain, and the name fits only other elements. */
#include "io/name_check.h"

#include "io/checkpoint/checksum.h"
#include "io/formats/text.h"
#include "src/model/elements.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

/* The elements whose atoms go by their initial, as HB1 and OW do, with their masses in amu. The ranges take in
 * repartitioned masses and united atoms, and stay below the beads of coarse-grained models. */
static const struct {
    char initial;
    double least_amu, most_amu;
} organic[] = {{'H', 0.5, TS_HEAVIEST_HYDROGEN_AMU},
               {'C', 2.5, 16.1},
               {'N', 4.5, 18.1},
               {'O', 9.5, 18.1},
               {'P', 28, 31.1},
               {'S', 27, 34.1}};

enum { ORGANIC = sizeof organic / sizeof *organic };

/* Its first run of letters: HB of 1HB, and Na of Na+. */
typedef struct {
    char text[TS_NAME_BYTES];
} stem;

static stem stem_of(const char *name)
{
    stem letters = {""};
    while (*name && !isalpha((unsigned char)*name))
        name++;
    for (int k = 0; k + 1 < TS_NAME_BYTES && isalpha((unsigned char)name[k]); k++)
        letters.text[k] = (char)toupper((unsigned char)name[k]);
    return letters;
}

static int organic_place(const stem *name)
{
    int place = 0;
    while (place < ORGANIC && organic[place].initial != *name->text)
        place++;
    return place;
}

/* The atomic number for a stem that is an element's symbol, or CHARMM's name for its ion; otherwise 0. */
static int32_t spelt_element(const stem *name)
{
    static const char *const ions[][2] = {{"LIT", "Li"}, {"SOD", "Na"}, {"POT", "K"},  {"RUB", "Rb"}, {"CES", "Cs"},
                                          {"CAL", "Ca"}, {"BAR", "Ba"}, {"CAD", "Cd"}, {"CLA", "Cl"}};
    for (size_t k = 0; k < sizeof ions / sizeof *ions; k++)
        if (strcmp(name->text, ions[k][0]) == 0)
            return ts_atomic_number(ions[k][1]);
    return ts_atomic_number(name->text);
}

/* The atomic number of an atom in a molecule, if its name agrees with its atomic number or its mass; otherwise 0. */
static int32_t sure_element(const ts_atom_template *atom, const stem *name)
{
    if (atom->atomic_number > 0)
        return ts_starts_with(name->text, ts_element_symbol(atom->atomic_number)) ? atom->atomic_number : 0;
    const int place = organic_place(name);
    if (place == ORGANIC || atom->mass_amu < organic[place].least_amu || atom->mass_amu > organic[place].most_amu)
        return 0;
    return ts_atomic_number((char[]){organic[place].initial, '\0'});
}

static bool is_other_element(const char *name, const ts_atom_template *atom, bool is_alone)
{
    const stem given = stem_of(name), expected = stem_of(atom->name);
    int32_t element = is_alone && atom->atomic_number > 0 ? atom->atomic_number : 0;
    /* An ion without an atomic number is known only by its name, and it may be a bead with an arbitrary name. */
    const bool by_name_alone = is_alone && element == 0 && spelt_element(&expected) > 0;
    if (element == 0)
        element = by_name_alone ? spelt_element(&expected) : sure_element(atom, &expected);
    const char *symbol = ts_element_symbol(element);
    const bool may_be_cut = ts_starts_with(symbol, given.text) || ts_starts_with(expected.text, given.text);
    if (element == 0 || atom->mass_amu == 0 || may_be_cut || ts_starts_with(given.text, symbol) ||
        spelt_element(&given) == element)
        return false;
    const bool is_organic = organic_place(&given) < ORGANIC;
    if (by_name_alone)
        return spelt_element(&given) > 0 && !(is_organic && !given.text[1]);
    return spelt_element(&given) > 0 || is_organic;
}

static void note(ts_name_mismatches *mismatches, const char *name, const char *expected, const ts_origin *origin)
{
    if (mismatches->count++ > 0)
        return;
    mismatches->origin = *origin;
    mismatches->expected = expected;
    snprintf(mismatches->name, sizeof mismatches->name, "%s", name);
}

static const ts_atom_template *next_atom(ts_name_check *check, bool *is_alone)
{
    const ts_molecule_block block = check->topology->blocks[check->block];
    const ts_molecule_type *type = &check->topology->types[block.type];
    const ts_atom_template *atom = &type->atoms[check->within_block % type->n_atoms];
    *is_alone = type->n_atoms == 1;
    if (++check->within_block == block.count * type->n_atoms) {
        check->within_block = 0;
        check->block++;
    }
    return atom;
}

void ts_check_next_name(ts_name_check *check, const char *name, size_t width, const ts_origin *origin)
{
    bool is_alone;
    const ts_atom_template *atom = next_atom(check, &is_alone);
    if (strncasecmp(name, atom->name, width) != 0)
        note(is_other_element(name, atom, is_alone) ? &check->elements : &check->spellings, name, atom->name, origin);
}

void ts_check_next_type(ts_name_check *check, int32_t type_number)
{
    const ts_element element = {TS_INTEGER, sizeof type_number};
    const int32_t expected = next_atom(check, &(bool){false})->lj_type + 1;
    if (type_number == expected)
        return;
    check->other_types++;
    check->type_surplus += ts_checksum(element, &type_number, 0, 1) - ts_checksum(element, &expected, 0, 1);
}

/* If the counts of each type differ, atoms were given new types on purpose, as for an alloy on a relaxed lattice. */
ts_status ts_judge_types(const ts_name_check *check, const char *path, ts_error *err)
{
    const ts_origin file = ts_origin_at(path, 0);
    if (check->other_types > 0 && check->type_surplus == 0)
        return TS_REFUSE(err, &file,
                         "this file has the topology's atoms in another order (%" PRId64
                         " differ in type); give each atom the same ID in both",
                         check->other_types);
    if (check->other_types > 0)
        ts_warn(err->listener, &file, "the topology's types hold where this file has others (%" PRId64 " differ)",
                check->other_types);
    return TS_OK;
}

ts_status ts_judge_names(const ts_name_check *check, ts_error *err)
{
    const ts_name_mismatches *elements = &check->elements, *spellings = &check->spellings;
    if (elements->count > 0)
        return TS_REFUSE(err, &elements->origin,
                         "this atom is %s, but %s in the topology, which is another element (%" PRId64
                         " in all); list the molecules and their atoms in the same order in both files",
                         elements->name, elements->expected, elements->count);
    if (spellings->count > 0)
        ts_warn(err->listener, &spellings->origin,
                "this atom is %s, but %s in the topology (%" PRId64
                " names differ); check that both list the molecules in the same order",
                spellings->name, spellings->expected, spellings->count);
    return TS_OK;
}
