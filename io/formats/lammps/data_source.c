#include "io/formats/lammps/data_source.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_about_types(const char *heading)
{
    static const char *const others[] = {"Atoms", "Velocities", "Bonds", "Angles", "Dihedrals", "Impropers"};
    for (size_t s = 0; s < sizeof others / sizeof *others; s++)
        if (ts_starts_with(heading, others[s]))
            return false;
    return true;
}

/* A row may begin with a type label, but then it goes on with numbers. */
static bool is_heading(const char *line)
{
    return isalpha((unsigned char)*line) && strcspn(line, "0123456789") >= strcspn(line, "#");
}

static ts_status copy_coefficients(ts_lines *lines, bool with_masses, ts_list *text, ts_error *err)
{
    char *line;
    TS_TRY(ts_lines_next(lines, &line, err)); /* the title */
    for (bool is_kept = false;;) {
        TS_TRY(ts_lines_next(lines, &line, err));
        if (!line)
            return TS_OK;
        line = ts_trim(line);
        const bool starts_section = is_heading(line);
        if (starts_section)
            is_kept = is_about_types(line) && (with_masses || !ts_starts_with(line, "Masses"));
        if (!is_kept || !*line || *line == '#')
            continue;
        TS_TRY(ts_list_append(text, "\n", starts_section, 1, err));
        TS_TRY(ts_list_append(text, line, strlen(line), 1, err));
        TS_TRY(ts_list_append(text, "\n\n", 1 + starts_section, 1, err));
    }
}

/* Replaces the data file's masses with those from the EAM file. True if any changed and all types have one, so that a
 * new Masses section is needed. */
static bool take_masses(const ts_topology *topology, ts_data_file *file)
{
    const int32_t n_types = file->header.n_types[TS_DATA_ATOMS];
    if (topology->tabulated.kind != TS_EAM || file->settings->hydrogen_mass_amu > 0 || topology->n_lj_types != n_types)
        return false;
    bool is_new = false;
    for (const ts_molecule_type *type = topology->types; type < topology->types + topology->n_types; type++)
        for (const ts_atom_template *atom = type->atoms; atom < type->atoms + type->n_atoms; atom++) {
            is_new |= file->atom_types[atom->lj_type].mass_amu != atom->mass_amu;
            file->atom_types[atom->lj_type].mass_amu = atom->mass_amu;
        }
    for (int32_t t = 0; t < n_types; t++)
        is_new &= file->atom_types[t].mass_amu > 0;
    return is_new;
}

static ts_status print_masses(const ts_data_file *file, ts_list *text, ts_error *err)
{
    for (int32_t t = 0; t < file->header.n_types[TS_DATA_ATOMS]; t++) {
        const ts_data_atom_type *type = &file->atom_types[t];
        char row[96];
        snprintf(row, sizeof row, "%s%d %.15g%s%s\n", t == 0 ? "\nMasses\n\n" : "", t + 1,
                 type->mass_amu / file->units.mass, *type->label ? " # " : "", type->label);
        TS_TRY(ts_list_append(text, row, strlen(row), 1, err));
    }
    return TS_OK;
}

static ts_list taken(ts_list *list)
{
    const ts_list items = *list;
    *list = (ts_list){0};
    return items;
}

static void take_tables(ts_data_file *file, ts_data_source *source)
{
    snprintf(source->atom_style, sizeof source->atom_style, "%s", file->atom_style);
    memcpy(source->n_types, file->header.n_types, sizeof source->n_types);
    source->atoms = taken(&file->atoms);
    for (int family = 0; family < TS_DATA_TERM_FAMILIES; family++)
        source->terms[family] = taken(&file->terms[family]);
}

ts_status ts_read_data_source(const ts_settings *settings, const ts_topology *topology, ts_data_source *source,
                              ts_error *err)
{
    ts_data_file file = {.settings = settings};
    ts_status status = ts_data_read_file(&file, "system.topology", settings->topology, err);
    const bool has_new_masses = status == TS_OK && take_masses(topology, &file);
    if (has_new_masses)
        status = print_masses(&file, &source->coefficients, err);
    if (status == TS_OK)
        take_tables(&file, source);
    ts_data_release(&file);
    TS_TRY(status);
    if (source->atoms.count != ts_topology_atoms_in_a_copy(topology))
        return TS_REFUSE(err, ts_setting_origin(settings, "system.topology"),
                         "%s no longer holds the run's atoms; put the original back", settings->topology);
    ts_lines lines = {0};
    if (ts_lines_open(&lines, settings->topology, NULL, err) == TS_OK)
        copy_coefficients(&lines, !has_new_masses, &source->coefficients, err);
    ts_lines_close(&lines);
    return err->status;
}

void ts_data_source_clear(ts_data_source *source)
{
    free(source->atoms.items);
    free(source->coefficients.items);
    for (int family = 0; family < TS_DATA_TERM_FAMILIES; family++)
        free(source->terms[family].items);
    *source = (ts_data_source){0};
}
