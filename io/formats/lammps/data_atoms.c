/* The sections about atoms: Masses, Atoms, Velocities, and the lists of bonds, angles, dihedrals and impropers. */
#include "io/formats/lammps/data_file.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* In box lengths. It keeps the engine's image counts far within their 32 bits. */
enum { FARTHEST_IMAGE = 1000000 };

/* Differences of IDs must not overflow. */
#define LARGEST_ID 1000000000000000000

/* The columns of a row, which starts with the ID. `charge` is 0 where there is none. */
typedef struct {
    const char *name, *form;
    int type, charge, position;
} atom_style;

static const atom_style atom_styles[] = {
    {"atomic", "id type x y z [ix iy iz]", 1, 0, 2},
    {"charge", "id type charge x y z [ix iy iz]", 1, 2, 3},
    {"bond", "id molecule type x y z [ix iy iz]", 2, 0, 3},
    {"angle", "id molecule type x y z [ix iy iz]", 2, 0, 3},
    {"molecular", "id molecule type x y z [ix iy iz]", 2, 0, 3},
    {"full", "id molecule type charge x y z [ix iy iz]", 2, 3, 4},
};

static ts_status read_mass(ts_data_file *file, ts_error *err)
{
    const ts_data_rows *rows = &file->rows;
    int32_t type;
    double mass;
    TS_TRY(ts_words_expect(&rows->words, 2, 2, "type mass", err));
    TS_TRY(ts_data_type(file, TS_DATA_ATOMS, 0, &type, err));
    TS_TRY(ts_words_reals(&rows->words, 1, 1, &mass, err));
    ts_data_atom_type *entry = &file->atom_types[type];
    if (entry->mass_amu > 0)
        return TS_REFUSE(err, &rows->words.origin, "type %d has a mass already; list each type once", type + 1);
    if (mass <= 0)
        return TS_REFUSE(err, &rows->words.origin, "the mass of type %d is not positive; correct it", type + 1);
    entry->mass_amu = mass * file->units.mass;
    if (*rows->comment)
        snprintf(entry->label, sizeof entry->label, "%s", rows->comment);
    return TS_OK;
}

ts_status ts_data_read_masses(ts_data_file *file, ts_data_family family, ts_error *err)
{
    const int32_t n_types = file->header.n_types[family];
    for (int32_t row = 0; row < n_types; row++) {
        TS_TRY(ts_data_next_row(&file->rows, row, n_types, err));
        TS_TRY(read_mass(file, err));
    }
    return TS_OK;
}

static ts_status find_style(ts_data_file *file, const atom_style **style, ts_error *err)
{
    const char *name;
    TS_TRY(ts_data_style(&file->rows, "atom", file->settings->atom_style, &name, err));
    for (*style = atom_styles; *style < atom_styles + sizeof atom_styles / sizeof *atom_styles; ++*style)
        if (ts_same_word(*name ? name : "atomic", (*style)->name))
            return TS_OK;
    return TS_REFUSE(err, &file->rows.words.origin,
                     "the atom style '%.40s' is not built; use atomic, charge, bond, angle, molecular or full", name);
}

static ts_status read_id(const ts_words *words, int index, const char *what, int64_t least, int64_t *id, ts_error *err)
{
    if (!ts_parse_integer(words->word[index], id) || *id < least || *id > LARGEST_ID)
        return TS_REFUSE(err, &words->origin, "%s cannot be '%.80s'; give a whole number from %" PRId64 " to 10^18",
                         what, words->word[index], least);
    return TS_OK;
}

static ts_status read_identity(const ts_data_file *file, const atom_style *style, ts_data_atom *atom, ts_error *err)
{
    const ts_data_rows *rows = &file->rows;
    const int count = rows->words.count;
    if (count != style->position + 3 && count != style->position + 6)
        return TS_REFUSE(err, &rows->words.origin,
                         "this row has %d fields, but the atom style %s has \"%s\"; correct the row, or name the style "
                         "in system.atom_style or a comment like 'Atoms # full'",
                         count, style->name, style->form);
    TS_TRY(read_id(&rows->words, 0, "the atom's ID", 1, &atom->id, err));
    if (style->type > 1)
        TS_TRY(read_id(&rows->words, 1, "the molecule's ID", 0, &atom->molecule, err));
    TS_TRY(ts_data_type(file, TS_DATA_ATOMS, style->type, &atom->type, err));
    TS_TRY(ts_words_reals(&rows->words, style->charge, style->charge ? 1 : 0, &atom->charge_e, err));
    atom->charge_e *= file->units.charge;
    return TS_OK;
}

static ts_status read_position(const ts_data_file *file, int first, double position_nm[3], ts_error *err)
{
    TS_TRY(ts_words_reals(&file->rows.words, first, 3, position_nm, err));
    for (int d = 0; d < 3; d++) {
        position_nm[d] = position_nm[d] * file->units.length - file->header.corner_nm[d];
        if (fabs(position_nm[d]) > FARTHEST_IMAGE * file->header.box.vector[d][d])
            return TS_REFUSE(err, &file->rows.words.origin,
                             "this atom is over a million box lengths away along %c; correct it, or the box", 'x' + d);
    }
    return TS_OK;
}

/* Sets *first_cleared, unless it is set, to a line that has a flag along an open axis. */
static ts_status unwrap(const ts_data_file *file, int first, double position_nm[3], long *first_cleared, ts_error *err)
{
    const ts_words *words = &file->rows.words;
    for (int d = 0; first + d < words->count; d++) {
        int32_t image;
        TS_TRY(ts_words_integer(words, first + d, "an image flag", -FARTHEST_IMAGE, FARTHEST_IMAGE, &image, err));
        if (file->settings->periodic[d])
            for (int k = 0; k <= d; k++)
                position_nm[k] += image * file->header.box.vector[d][k];
        else if (image != 0 && *first_cleared == 0)
            *first_cleared = words->origin.line;
    }
    return TS_OK;
}

static int compare_ids(const void *left, const void *right)
{
    const ts_data_atom *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static int compare_atoms(const void *left, const void *right)
{
    const ts_data_atom *a = left, *b = right;
    return a->id != b->id ? compare_ids(a, b) : a->row - b->row;
}

static ts_status sort_atoms(ts_data_file *file, ts_error *err)
{
    ts_data_atom *atoms = file->atoms.items;
    qsort(atoms, (size_t)file->atoms.count, sizeof *atoms, compare_atoms);
    for (int32_t i = 1; i < file->atoms.count; i++)
        if (atoms[i].id == atoms[i - 1].id) {
            const ts_origin origin = ts_origin_at(file->rows.words.origin.file, atoms[i].line);
            return TS_REFUSE(err, &origin, "atom %" PRId64 " is also on line %ld; give each atom its own ID",
                             atoms[i].id, atoms[i - 1].line);
        }
    return TS_OK;
}

ts_status ts_data_read_atoms(ts_data_file *file, ts_data_family family, ts_error *err)
{
    const atom_style *style;
    long first_cleared = 0;
    TS_TRY(find_style(file, &style, err));
    file->atom_style = style->name;
    for (int32_t row = 0; row < file->header.count[family]; row++) {
        TS_TRY(ts_data_next_row(&file->rows, row, file->header.count[family], err));
        ts_data_atom atom = {.line = file->rows.words.origin.line, .row = row};
        TS_TRY(read_identity(file, style, &atom, err));
        TS_TRY(TS_LIST_PUSH(&file->atoms, atom, err));
        if (!file->for_coordinates)
            continue;
        ts_data_motion motion = {0};
        TS_TRY(read_position(file, style->position, motion.position_nm, err));
        TS_TRY(unwrap(file, style->position + 3, motion.position_nm, &first_cleared, err));
        TS_TRY(TS_LIST_PUSH(&file->motions, motion, err));
    }
    if (first_cleared)
        ts_warn(err->listener, NULL, "%s:%ld: image flags along an axis that is not periodic are cleared",
                file->rows.words.origin.file, first_cleared);
    return sort_atoms(file, err);
}

/* The place among the sorted atoms of the one whose ID is word `index`. */
static ts_status find_atom(const ts_data_file *file, int index, int32_t *place, ts_error *err)
{
    const ts_data_atom *atoms = file->atoms.items;
    int64_t id;
    TS_TRY(read_id(&file->rows.words, index, "the atom's ID", 1, &id, err));
    const ts_data_atom *found = id <= file->atoms.count ? &atoms[id - 1] : NULL; /* IDs seldom have gaps. */
    if (atoms && (!found || found->id != id))
        found = bsearch(&(ts_data_atom){.id = id}, atoms, (size_t)file->atoms.count, sizeof *atoms, compare_ids);
    if (!found)
        return TS_REFUSE(err, &file->rows.words.origin,
                         "there is no atom %" PRId64 "; use the IDs of the Atoms section, which must come before %s",
                         id, file->rows.section);
    *place = (int32_t)(found - atoms);
    return TS_OK;
}

static ts_status read_velocity(ts_data_file *file, ts_error *err)
{
    int32_t place;
    TS_TRY(ts_words_expect(&file->rows.words, 4, 4, "id vx vy vz", err));
    TS_TRY(find_atom(file, 0, &place, err));
    const ts_data_atom *atom = (ts_data_atom *)file->atoms.items + place;
    double *velocity = ((ts_data_motion *)file->motions.items)[atom->row].velocity_nm_ps;
    if (!isnan(velocity[0]))
        return TS_REFUSE(err, &file->rows.words.origin, "atom %" PRId64 " has a velocity already; list each atom once",
                         atom->id);
    TS_TRY(ts_words_reals(&file->rows.words, 1, 3, velocity, err));
    for (int d = 0; d < 3; d++)
        velocity[d] *= file->units.velocity;
    return TS_OK;
}

ts_status ts_data_read_velocities(ts_data_file *file, ts_data_family family, ts_error *err)
{
    ts_data_motion *motions = file->motions.items;
    for (int32_t i = 0; i < file->motions.count; i++)
        motions[i].velocity_nm_ps[0] = NAN; /* not given yet */
    for (int32_t row = 0; row < file->header.count[family]; row++) {
        TS_TRY(ts_data_next_row(&file->rows, row, file->header.count[family], err));
        TS_TRY(read_velocity(file, err));
    }
    file->has_velocities = true;
    return TS_OK;
}

static ts_status read_term(ts_data_file *file, ts_data_family family, ts_error *err)
{
    static const char *const forms[] = {
        [2] = "id type atom atom", [3] = "id type atom atom atom", [4] = "id type atom atom atom atom"};
    const ts_words *words = &file->rows.words;
    const int n_atoms = ts_data_term_atoms(family);
    ts_data_term term = {.lowest = INT32_MAX};
    TS_TRY(ts_words_expect(words, 2 + n_atoms, 2 + n_atoms, forms[n_atoms], err));
    TS_TRY(ts_data_type(file, family, 1, &term.type, err));
    for (int k = 0; k < n_atoms; k++) {
        TS_TRY(find_atom(file, 2 + k, &term.atom[k], err));
        for (int earlier = 0; earlier < k; earlier++)
            if (term.atom[earlier] == term.atom[k])
                return TS_REFUSE(err, &words->origin, "this %s has atom %s twice; give it different atoms",
                                 ts_data_family_name(family), words->word[2 + k]);
        if (term.atom[k] < term.lowest)
            term.lowest = term.atom[k];
    }
    return TS_LIST_PUSH(&file->terms[family], term, err);
}

ts_status ts_data_read_terms(ts_data_file *file, ts_data_family family, ts_error *err)
{
    for (int32_t row = 0; row < file->header.count[family]; row++) {
        TS_TRY(ts_data_next_row(&file->rows, row, file->header.count[family], err));
        TS_TRY(read_term(file, family, err));
    }
    return TS_OK;
}
