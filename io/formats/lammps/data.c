/* A file is read twice: by every rank for its topology, and by one for its coordinates. Each reading passes over the
 * sections that only the other needs. */
#include "io/formats/lammps/data.h"

#include "io/formats/lammps/data_molecules.h"
#include "src/model/unit_systems.h"

#include <stdlib.h>
#include <string.h>

typedef enum { ALWAYS, FOR_COORDINATES, FOR_TOPOLOGY, FOR_LJ, FOR_TERMS } section_use;

typedef struct {
    const char *name;
    section_use use;
    ts_data_family family;
    ts_data_section_reader *read;
} section;

static const section sections[] = {
    {"Atoms", ALWAYS, TS_DATA_ATOMS, ts_data_read_atoms},
    {"Velocities", FOR_COORDINATES, TS_DATA_ATOMS, ts_data_read_velocities},
    {"Masses", FOR_TOPOLOGY, TS_DATA_ATOMS, ts_data_read_masses},
    {"Pair Coeffs", FOR_LJ, TS_DATA_ATOMS, ts_data_read_pairs},
    {"PairIJ Coeffs", FOR_LJ, TS_DATA_ATOMS, ts_data_read_pairs_ij},
    {"Bonds", FOR_TOPOLOGY, TS_DATA_BONDS, ts_data_read_terms},
    {"Angles", FOR_TOPOLOGY, TS_DATA_ANGLES, ts_data_read_terms},
    {"Dihedrals", FOR_TOPOLOGY, TS_DATA_DIHEDRALS, ts_data_read_terms},
    {"Impropers", FOR_TOPOLOGY, TS_DATA_IMPROPERS, ts_data_read_terms},
    {"Bond Coeffs", FOR_TERMS, TS_DATA_BONDS, ts_data_read_potentials},
    {"Angle Coeffs", FOR_TERMS, TS_DATA_ANGLES, ts_data_read_potentials},
    {"Dihedral Coeffs", FOR_TERMS, TS_DATA_DIHEDRALS, ts_data_read_potentials},
    {"Improper Coeffs", FOR_TERMS, TS_DATA_IMPROPERS, ts_data_read_potentials},
    {"Atom Type Labels", ALWAYS, TS_DATA_ATOMS, ts_data_read_labels},
    {"Bond Type Labels", ALWAYS, TS_DATA_BONDS, ts_data_read_labels},
    {"Angle Type Labels", ALWAYS, TS_DATA_ANGLES, ts_data_read_labels},
    {"Dihedral Type Labels", ALWAYS, TS_DATA_DIHEDRALS, ts_data_read_labels},
    {"Improper Type Labels", ALWAYS, TS_DATA_IMPROPERS, ts_data_read_labels},
};

enum { SECTIONS = sizeof sections / sizeof *sections };

static bool is_used(const ts_data_file *file, const section *part)
{
    switch (part->use) {
    case FOR_COORDINATES:
        return file->for_coordinates;
    case FOR_TOPOLOGY:
        return !file->for_coordinates;
    case FOR_LJ:
        return !file->for_coordinates && file->settings->lj != TS_LJ_NONE;
    case FOR_TERMS:
        return !file->for_coordinates && file->header.count[part->family] > 0;
    default:
        return true;
    }
}

static ts_status find_section(const ts_data_rows *rows, const section **found, ts_error *err)
{
    char heading[80];
    ts_data_phrase(rows, 0, heading, sizeof heading);
    for (*found = sections; *found < sections + SECTIONS; ++*found)
        if (ts_same_word(heading, (*found)->name))
            return TS_OK;
    return TS_REFUSE(err, &rows->words.origin,
                     "the section '%s' is unknown or not built; check its spelling, or use a model without it",
                     heading);
}

/* Goes from one heading to the next. */
static ts_status read_section(ts_data_file *file, const section *part, ts_error *err)
{
    ts_data_rows *rows = &file->rows;
    const bool used = is_used(file, part);
    rows->section = part->name;
    if (used)
        TS_TRY(part->read(file, part->family, err));
    for (;;) {
        TS_TRY(ts_data_next_line(rows, err));
        if (rows->words.count == 0 || ts_data_at_heading(rows))
            return TS_OK;
        if (used)
            return TS_REFUSE(err, &rows->words.origin,
                             "%s has more rows than the header calls for; correct the header, or remove the rows",
                             part->name);
    }
}

static bool is_required(const ts_data_file *file, const section *part)
{
    if (part->read == ts_data_read_masses)
        return is_used(file, part) && !*file->settings->eam;
    return is_used(file, part) && part->read != ts_data_read_labels && part->use != FOR_COORDINATES &&
           part->use != FOR_LJ && file->header.count[part->family] > 0;
}

static ts_status check_complete(const ts_data_file *file, const bool seen[SECTIONS], ts_error *err)
{
    const ts_origin *end = &file->rows.words.origin;
    for (int s = 0; s < SECTIONS; s++)
        if (!seen[s] && is_required(file, &sections[s]))
            return TS_REFUSE(err, end, "the file has %ss, but ends with no %s section; add it, or use a complete copy",
                             ts_data_family_name(sections[s].family), sections[s].name);
    /* Without Masses only the run file can confirm the number of types, whose square is about to be allocated. */
    const size_t most_named = strlen(file->settings->eam) + strlen(file->settings->elements);
    const int32_t n_types = file->header.n_types[TS_DATA_ATOMS];
    if (!file->for_coordinates && file->atom_types->mass_amu == 0 && (size_t)n_types > most_named)
        return TS_REFUSE(err, end,
                         "the header has %d atom types, which neither Masses nor forces.elements lists; correct it",
                         n_types);
    if (!file->for_coordinates && file->settings->lj != TS_LJ_NONE && file->pairs.count == 0)
        return TS_REFUSE(err, end,
                         "the file ends with no Pair Coeffs or PairIJ Coeffs; add them, as 'write_data FILE pair ij' "
                         "does, or set forces.lj = none");
    return TS_OK;
}

static ts_data_units units_of(ts_unit_system system)
{
    return (ts_data_units){ts_unit_factor(system, TS_LENGTH), ts_unit_factor(system, TS_ENERGY),
                           ts_unit_factor(system, TS_MASS), ts_unit_factor(system, TS_CHARGE),
                           ts_unit_factor(system, TS_VELOCITY)};
}

ts_status ts_data_read_file(ts_data_file *file, const char *key, const char *path, ts_error *err)
{
    bool seen[SECTIONS] = {0};
    file->units = units_of(file->settings->units);
    TS_TRY(ts_data_rows_open(&file->rows, path, ts_setting_origin(file->settings, key), err));
    TS_TRY(ts_data_read_header(file, err));
    file->atom_types = calloc((size_t)file->header.n_types[TS_DATA_ATOMS], sizeof *file->atom_types);
    if (!file->atom_types)
        return ts_out_of_memory(err, "the atom types");
    while (file->rows.words.count > 0) {
        const section *part;
        TS_TRY(find_section(&file->rows, &part, err));
        if (seen[part - sections])
            return TS_REFUSE(err, &file->rows.words.origin, "this is a second %s section; merge the two", part->name);
        seen[part - sections] = true;
        TS_TRY(read_section(file, part, err));
    }
    return check_complete(file, seen, err);
}

void ts_data_release(ts_data_file *file)
{
    ts_data_rows_close(&file->rows);
    free(file->atom_types);
    free(file->atoms.items);
    free(file->motions.items);
    free(file->pairs.items);
    for (int family = 0; family < TS_DATA_FAMILIES; family++)
        ts_names_clear(&file->labels[family]);
    for (int family = 0; family < TS_DATA_TERM_FAMILIES; family++) {
        free(file->terms[family].items);
        free(file->potentials[family].items);
    }
}

/* Unused types are kept too, since `elements` and `table_pairs` go by the file's numbers. */
static ts_status build_lj_table(const ts_data_file *file, ts_topology *topology, ts_error *err)
{
    const int32_t n = file->header.n_types[TS_DATA_ATOMS];
    topology->lj = calloc((size_t)n * (size_t)n, sizeof *topology->lj);
    if (!topology->lj)
        return ts_out_of_memory(err, "the Lennard-Jones table");
    topology->n_lj_types = n;
    for (int32_t a = 0; file->pairs.count > 0 && a < n; a++)
        for (int32_t b = 0; b <= a; b++)
            topology->lj[a * n + b] = topology->lj[b * n + a] = ts_data_lj_between(file, a, b, false);
    return TS_OK;
}

ts_status ts_read_data_topology(const ts_settings *settings, ts_topology *topology, ts_error *err)
{
    ts_data_file file = {.settings = settings};
    ts_status status = ts_data_read_file(&file, "system.topology", settings->topology, err);
    if (status == TS_OK)
        status = ts_data_check_pairs(&file, err);
    if (status == TS_OK)
        status = build_lj_table(&file, topology, err);
    if (status == TS_OK)
        status = ts_data_find_molecules(&file, topology, err);
    if (status == TS_OK)
        ts_lines_warn_if_cut(&file.rows.lines);
    ts_data_release(&file);
    return status;
}

static ts_status order_motions(const ts_data_file *file, int64_t n_atoms, ts_data_coordinates *coordinates,
                               ts_error *err)
{
    const ts_origin whole = ts_origin_at(file->rows.words.origin.file, 0);
    if (file->atoms.count != n_atoms)
        return ts_refuse_atom_count(&whole, file->atoms.count, n_atoms, err);
    *coordinates = (ts_data_coordinates){.box = file->header.box,
                                         .has_velocities = file->has_velocities,
                                         .atoms = calloc((size_t)n_atoms + 1, sizeof *coordinates->atoms)};
    memcpy(coordinates->corner_nm, file->header.corner_nm, sizeof coordinates->corner_nm);
    if (!coordinates->atoms)
        return ts_out_of_memory(err, "the coordinates");
    const ts_data_atom *atoms = file->atoms.items;
    const ts_data_motion *motions = file->motions.items;
    for (int32_t i = 0; i < file->atoms.count; i++) {
        coordinates->atoms[i] = motions[atoms[i].row];
        coordinates->atoms[i].type = atoms[i].type;
    }
    return TS_OK;
}

ts_status ts_read_data_coordinates(const ts_settings *settings, const char *key, const char *path, int64_t n_atoms,
                                   ts_data_coordinates *coordinates, ts_error *err)
{
    ts_data_file file = {.settings = settings, .for_coordinates = true};
    ts_status status = ts_data_read_file(&file, key, path, err);
    if (status == TS_OK)
        status = order_motions(&file, n_atoms, coordinates, err);
    if (status == TS_OK && strcmp(path, settings->topology) != 0)
        ts_lines_warn_if_cut(&file.rows.lines);
    ts_data_release(&file);
    return status;
}
