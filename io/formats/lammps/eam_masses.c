#include "io/formats/lammps/eam_masses.h"

#include "io/formats/text.h"
#include "src/model/elements.h"
#include "src/model/unit_systems.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* A relative tolerance. It covers the rounding of standard atomic weights, and still tells nickel from cobalt. */
#define SAME_MASS 0.003

typedef struct {
    char name[TS_NAME_BYTES];
    double mass; /* in the file's units */
    const ts_eam_element *given;
} atom_type;

static bool has_mass_of(const atom_type *type, const ts_eam_element *element)
{
    return fabs(type->mass - element->mass) < SAME_MASS * element->mass;
}

/* The letters that begin a label such as Cu1 or Cu_fixed. */
static void take_letters(const char *label, char letters[TS_NAME_BYTES])
{
    int n = 0;
    for (; n < TS_NAME_BYTES - 1 && isalpha((unsigned char)label[n]); n++)
        letters[n] = label[n];
    letters[n] = '\0';
}

static bool is_named(const atom_type *type, const ts_eam_element *element)
{
    char letters[TS_NAME_BYTES];
    take_letters(element->name, letters);
    return *type->name && ts_same_word(type->name, letters);
}

/* A label such as B or I need not mean an element, unless the mass is about twice its atomic number too. */
static bool is_foreign_element(const atom_type *type)
{
    const int32_t number = ts_atomic_number(type->name);
    return number > 1 && ts_atomic_number(type->given->name) > 0 && type->mass > 1.9 * number &&
           type->mass < 2.7 * number && !has_mass_of(type, type->given);
}

/* The name of the element that a type evidently is, if that is not the one it was given. */
static const char *other_element(const atom_type *type, const ts_eam_file *alloy)
{
    const ts_eam_element *const end = alloy->element + alloy->n_elements;
    if (is_named(type, type->given))
        return NULL;
    for (const ts_eam_element *other = alloy->element; other < end; other++)
        if (is_named(type, other))
            return other->name;
    if (is_foreign_element(type))
        return type->name;
    /* 1 is the usual placeholder, and some files' mass of hydrogen. */
    if (type->mass == 1 || has_mass_of(type, type->given))
        return NULL;
    for (const ts_eam_element *other = alloy->element; other < end; other++)
        if (has_mass_of(type, other) && strcmp(other->name, type->given->name) != 0)
            return other->name;
    return NULL;
}

static ts_status check_element(const ts_settings *settings, const ts_eam_file *alloy, const ts_eam_element *given,
                               const ts_atom_template *atom, ts_error *err)
{
    atom_type type = {.mass = ts_in_units(alloy->units, TS_MASS, atom->mass_amu), .given = given};
    take_letters(atom->name, type.name);
    const char *other = other_element(&type, alloy), *key = *settings->elements ? "forces.elements" : "forces.eam";
    if (!other)
        return TS_OK;
    return TS_REFUSE(err, ts_setting_origin(settings, key),
                     "%s makes atom type %d %s, but its label or its mass of %g says %s; list the %s in the order of "
                     "the atom types, or correct the data file's Masses and labels",
                     key, atom->lj_type + 1, given->name, type.mass, other, *settings->elements ? "elements" : "files");
}

ts_status ts_eam_set_masses(const ts_settings *settings, const ts_eam_file *alloy, const int32_t *element, bool warns,
                            ts_topology *topology, ts_error *err)
{
    const bool run_file_sets_masses = settings->lattice_mass_amu > 0 || settings->hydrogen_mass_amu > 0;
    for (const ts_molecule_type *type = topology->types; type < topology->types + topology->n_types; type++)
        for (ts_atom_template *atom = type->atoms; atom < type->atoms + type->n_atoms; atom++) {
            if (run_file_sets_masses && atom->mass_amu > 0)
                continue;
            const ts_eam_element *given = &alloy->element[element[atom->lj_type]];
            TS_TRY(check_element(settings, alloy, given, atom, err));
            const double mass_amu =
                given->mass > 0 ? given->mass * ts_unit_factor(alloy->units, TS_MASS) : atom->mass_amu;
            if (mass_amu <= 0)
                return TS_REFUSE(err, ts_setting_origin(settings, "forces.eam"),
                                 "neither the system nor the EAM file gives atom type %d a mass; add one",
                                 atom->lj_type + 1);
            if (warns && atom->mass_amu > 0 && fabs(atom->mass_amu - mass_amu) > 0.01 * mass_amu) {
                ts_warn(err->listener, ts_setting_origin(settings, "forces.eam"),
                        "atom type %d has the EAM file's mass of %g in the place of %g, as in LAMMPS; for an isotope, "
                        "change it in that file",
                        atom->lj_type + 1, given->mass, ts_in_units(alloy->units, TS_MASS, atom->mass_amu));
                warns = false;
            }
            atom->mass_amu = mass_amu;
        }
    return TS_OK;
}
