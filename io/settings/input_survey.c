#include "io/settings/input_survey.h"

#include "io/formats/extensions.h"
#include "io/formats/gromacs/preprocessor.h"
#include "io/formats/lines.h"
#include "io/formats/text.h"
#include "io/output/files.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A pipe can be read only once, and that is for its reader. */
static bool open_for_a_look(ts_lines *lines, const char *path)
{
    *lines = (ts_lines){0};
    return ts_is_regular_file(path) && ts_lines_open(lines, path, NULL, &(ts_error){0}) == TS_OK;
}

static char *next_line(ts_lines *lines)
{
    char *line;
    return ts_lines_next(lines, &line, &(ts_error){0}) == TS_OK ? line : NULL;
}

/* chamber, which converts CHARMM's files, calls the first section CTITLE. */
static ts_family family_of_prmtop(const char *path)
{
    ts_lines lines;
    char flag[16] = "";
    if (open_for_a_look(&lines, path))
        for (const char *line; (line = next_line(&lines)) && sscanf(line, " %%FLAG %15s", flag) != 1;)
            continue;
    ts_lines_close(&lines);
    return strcmp(flag, "CTITLE") == 0 ? TS_FAMILY_CHARMM : TS_FAMILY_AMBER;
}

typedef struct {
    ts_family family;
    char section[32];
    bool has_charmm_defaults, has_gromos_defaults;
    ts_words words;
} top_survey;

/* Martini's files define no macro, and are often pasted into others. Its regular beads weigh 72 amu. */
static bool is_martini_bead(const ts_words *row)
{
    const char *name = row->word[0];
    const bool has_name = strcmp(name, "W") == 0 || (strchr("PNCQ", *name) && name[1] && strchr("0123456ad", name[1]));
    double mass_amu;
    for (int w = 1; has_name && w < row->count && w <= 3; w++)
        if (ts_parse_real(row->word[w], &mass_amu) && mass_amu == 72)
            return true;
    return false;
}

/* Lorentz-Berthelot mixing, and 1-4 pairs in full. */
static bool are_charmm_defaults(const ts_words *row)
{
    double fudge[2];
    return row->count == 5 && strcmp(row->word[1], "2") == 0 && ts_parse_real(row->word[3], &fudge[0]) &&
           ts_parse_real(row->word[4], &fudge[1]) && fudge[0] == 1 && fudge[1] == 1;
}

/* C6 and C12 by type, and listed 1-4 pairs. */
static bool are_gromos_defaults(const ts_words *row)
{
    return row->count >= 3 && strcmp(row->word[1], "1") == 0 && ts_same_word(row->word[2], "no");
}

static void survey_row(top_survey *top)
{
    const ts_words *row = &top->words;
    const bool is_atom_type = ts_same_word(top->section, "atomtypes");
    const bool is_angle = ts_same_word(top->section, "angletypes") || ts_same_word(top->section, "angles");
    const bool is_quartic_bond =
        ts_same_word(top->section, "bonds") && row->count > 2 && strcmp(row->word[2], "2") == 0;
    if (ts_same_word(top->section, "defaults")) {
        top->has_charmm_defaults = are_charmm_defaults(row);
        top->has_gromos_defaults = are_gromos_defaults(row);
    }
    if (is_quartic_bond && top->has_gromos_defaults)
        top->family = TS_FAMILY_GROMOS;
    else if (is_angle && top->has_charmm_defaults && row->count > 3 && strcmp(row->word[3], "5") == 0)
        top->family = TS_FAMILY_CHARMM_IN_GROMACS; /* by its Urey-Bradley terms */
    else if (is_atom_type && top->family == TS_NO_FAMILY && is_martini_bead(row))
        top->family = TS_FAMILY_MARTINI;
    else if (is_atom_type && strcmp(row->word[0], "POL") == 0 && top->family == TS_FAMILY_MARTINI)
        top->family = TS_FAMILY_POLARIZABLE_MARTINI;
}

/* Gives TS_STOPPED once there is no more to learn. */
static ts_status survey_top_line(void *context, char *line, const ts_origin *origin, const json_t *macros,
                                 ts_error *err)
{
    (void)origin;
    top_survey *top = context;
    if (json_object_get(macros, "_FF_CHARMM"))
        top->family = TS_FAMILY_CHARMM_IN_GROMACS;
    else if (json_object_get(macros, "_FF_GROMOS96"))
        top->family = TS_FAMILY_GROMOS;
    if (sscanf(line, "[ %31[A-Za-z_]", top->section) == 1) {
        const bool is_known = top->family != TS_NO_FAMILY && !ts_same_word(top->section, "atomtypes");
        const bool needs_terms = top->has_charmm_defaults || top->has_gromos_defaults;
        return is_known || (ts_same_word(top->section, "moleculetype") && !needs_terms) ? TS_STOPPED : TS_OK;
    }
    TS_TRY(ts_words_split(&top->words, line, err));
    if (top->words.count > 0)
        survey_row(top);
    return TS_OK;
}

static ts_family family_of_top(const ts_settings *settings)
{
    top_survey top = {0};
    if (ts_is_regular_file(settings->topology))
        ts_preprocess(settings, survey_top_line, &top, &(ts_error){0});
    free(top.words.storage.items);
    return top.family;
}

/* Takes the word after `mark` on the first line. */
static void survey_units(ts_lines *lines, const char *mark, ts_input_survey *survey)
{
    const char *title = next_line(lines), *stated = title ? strstr(title, mark) : NULL;
    survey->needs_units = title != NULL;
    if (stated)
        sscanf(stated + strlen(mark), " %15[A-Za-z]", survey->units);
}

static void survey_pair_coefficients(ts_lines *lines, ts_input_survey *survey)
{
    int type_columns = 0;
    ts_words words = {0};
    for (char *line; survey->pair_coefficients == 0 && (line = next_line(lines));) {
        if (type_columns == 0 && tolower((unsigned char)line[strspn(line, TS_BLANKS)]) != 'p')
            continue;
        char *comment = line + strcspn(line, "#");
        if (type_columns == 0)
            snprintf(survey->pair_style, sizeof survey->pair_style, "%s", comment + strspn(comment, "#" TS_BLANKS));
        *comment = '\0';
        if (ts_words_split(&words, line, &(ts_error){0}) != TS_OK || words.count == 0)
            continue;
        if (type_columns > 0)
            survey->pair_coefficients = words.count - type_columns;
        else
            type_columns = ts_same_word(words.word[0], "Pair") ? 1 : ts_same_word(words.word[0], "PairIJ") ? 2 : 0;
    }
    free(words.storage.items);
    survey->pair_style[type_columns > 0 ? strcspn(survey->pair_style, TS_BLANKS) : 0] = '\0';
    ts_to_lower_case(survey->pair_style);
}

/* A potential's units say nothing of a data file's, since LAMMPS converts potentials. */
static void survey_data(const char *path, bool has_pairs, ts_input_survey *survey)
{
    ts_lines lines;
    if (open_for_a_look(&lines, path)) {
        survey_units(&lines, ", units =", survey);
        if (has_pairs)
            survey_pair_coefficients(&lines, survey);
    }
    ts_lines_close(&lines);
}

static void survey_potential(const char *paths, ts_input_survey *survey)
{
    char first[TS_PATH_BYTES];
    snprintf(first, sizeof first, "%.*s", (int)strcspn(paths, "\n"), paths);
    ts_lines lines;
    if (open_for_a_look(&lines, first))
        survey_units(&lines, "UNITS:", survey);
    ts_lines_close(&lines);
}

static void survey_files(const ts_settings *settings, ts_input_survey *survey)
{
    const ts_file_format format = *settings->topology ? ts_format_of(settings->topology) : TS_FORMAT_UNKNOWN;
    survey->family = format == TS_FORMAT_PSF      ? TS_FAMILY_CHARMM
                     : format == TS_FORMAT_PRMTOP ? family_of_prmtop(settings->topology)
                     : format == TS_FORMAT_TOP    ? family_of_top(settings)
                                                  : TS_NO_FAMILY;
    if (format == TS_FORMAT_LAMMPS_DATA) {
        /* Beside EAM, pair coefficients are read only on request, and the search would go through all the atoms. */
        survey_data(settings->topology, !*settings->eam || ts_setting_is_given(settings, "forces.lj"), survey);
    } else if (*settings->coordinates && ts_is_lammps_data(settings->coordinates)) {
        survey_data(settings->coordinates, false, survey);
    } else if (ts_setting_is_given(settings, "system.lattice") && (*settings->eam || *settings->table)) {
        survey_potential(*settings->eam ? settings->eam : settings->table, survey);
    }
}

ts_input_survey ts_survey_inputs(const ts_comm *comm, const ts_settings *settings)
{
    ts_input_survey survey = {0};
    if (comm->rank == 0)
        survey_files(settings, &survey);
    ts_comm_broadcast(comm, &survey, sizeof survey);
    return survey;
}
