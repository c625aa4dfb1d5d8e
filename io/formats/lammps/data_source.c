#include "io/formats/lammps/data_source.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_about_types(const char *heading)
{
    static const char *const others[] = {"Atoms", "Velocities", "Bonds", "Angles", "Dihedrals", "Impropers"};
    for (size_t s = 0; s < sizeof others / sizeof *others; s++)
        if (strncasecmp(heading, others[s], strlen(others[s])) == 0)
            return false;
    return true;
}

static ts_status copy_coefficients(ts_lines *lines, ts_list *text, ts_error *err)
{
    char *line;
    TS_TRY(ts_lines_next(lines, &line, err)); /* the title */
    for (bool is_kept = false;;) {
        TS_TRY(ts_lines_next(lines, &line, err));
        if (!line)
            return TS_OK;
        line = ts_trim(line);
        const bool is_heading = isalpha((unsigned char)*line);
        is_kept = is_heading ? is_about_types(line) : is_kept;
        if (!is_kept || !*line || *line == '#')
            continue;
        TS_TRY(ts_list_append(text, "\n", is_heading, 1, err));
        TS_TRY(ts_list_append(text, line, strlen(line), 1, err));
        TS_TRY(ts_list_append(text, "\n\n", 1 + is_heading, 1, err));
    }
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
    const ts_status status = ts_data_read_file(&file, "system.topology", settings->topology, err);
    if (status == TS_OK)
        take_tables(&file, source);
    ts_data_release(&file);
    TS_TRY(status);
    if (source->atoms.count != ts_topology_atoms_in_a_copy(topology))
        return TS_REFUSE(err, ts_setting_origin(settings, "system.topology"),
                         "%s no longer holds the run's atoms; put the original back", settings->topology);
    ts_lines lines = {0};
    if (ts_lines_open(&lines, settings->topology, NULL, err) == TS_OK)
        copy_coefficients(&lines, &source->coefficients, err);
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
