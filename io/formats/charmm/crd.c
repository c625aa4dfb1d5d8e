/* Title lines that start with *, the number of atoms, and a line for each: its number, its residue's number and name,
 * its name, x, y and z, and labels that are not used. The heading does not always tell which columns those are in. */
#include "io/formats/charmm/coordinates.h"

#include "io/formats/columns.h"
#include "io/formats/lines.h"
#include "io/formats/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_WORD = 3, X_WORD = 4, SHORT_NAME = 4 };

typedef struct {
    ts_lines lines;
    ts_words words;
    int64_t n_atoms, n_read;
} crd_file;

/* Gives the next line that is not blank, a title or a comment; or null. */
static ts_status next_line(ts_lines *lines, bool in_heading, char **line, ts_error *err)
{
    for (;;) {
        TS_TRY(ts_lines_next(lines, line, err));
        if (!*line)
            return TS_OK;
        const char first = (*line)[strspn(*line, TS_BLANKS)];
        if (first && first != '!' && !(in_heading && first == '*'))
            return TS_OK;
    }
}

/* CHARMM orients a triclinic cell as a symmetric matrix, and other programs that write this format do not, so angles
 * alone are ambiguous. */
static ts_status check_cell_is_clear(const ts_settings *settings, ts_error *err)
{
    for (int d = 0; d < 3; d++)
        if (settings->box_angles_degrees[d] > 0 && settings->box_angles_degrees[d] != 90)
            return TS_REFUSE(err, ts_setting_origin(settings, "system.box_angles"),
                             "angles do not say how a tilted cell lies among the atoms of a CHARMM .crd; give its "
                             "three vectors in an .xsc file as system.box");
    return TS_OK;
}

static ts_status open_crd(void *state, const ts_settings *settings, const char *key, const char *path, int64_t n_atoms,
                          ts_error *err)
{
    crd_file *crd = state;
    char *line;
    crd->n_atoms = n_atoms;
    if (strcmp(key, "system.coordinates") == 0)
        TS_TRY(check_cell_is_clear(settings, err));
    TS_TRY(ts_lines_open(&crd->lines, path, ts_setting_origin(settings, key), err));
    TS_TRY(next_line(&crd->lines, true, &line, err));
    const int64_t announced = line ? strtoll(line, NULL, 10) : 0; /* where 0 means all that follow */
    return announced && announced != n_atoms ? ts_refuse_atom_count(&crd->lines.origin, announced, n_atoms, err)
                                             : TS_OK;
}

static void close_crd(void *state)
{
    crd_file *crd = state;
    ts_lines_close(&crd->lines);
    free(crd->words.storage.items);
}

static bool cut_by_column(char *line, double position[3], char **name)
{
    static const struct {
        size_t name, x, width;
    } layouts[] = {{16, 20, 10}, {32, 40, 20}};
    const size_t length = strlen(line);
    for (size_t k = 0; k < sizeof layouts / sizeof *layouts; k++) {
        const size_t x = layouts[k].x, end = x + 3 * layouts[k].width;
        if (length >= end && !isgraph((unsigned char)line[end]) &&
            ts_parse_columns(line + x, layouts[k].width, 3, position)) {
            line[x] = '\0';
            *name = ts_trim(line + layouts[k].name);
            return true;
        }
    }
    return false;
}

static ts_status cut_at_blanks(crd_file *crd, char *line, double position[3], char **name, ts_error *err)
{
    const ts_words *words = &crd->words;
    TS_TRY(ts_words_split(&crd->words, line, err));
    /* A z that ends the file may have lost digits, and a decimal point in the name shows that two labels have run
     * together. */
    bool readable = words->count >= X_WORD + 3 + !crd->lines.ended && !strchr(words->word[NAME_WORD], '.');
    for (int d = 0; readable && d < 3; d++)
        readable = ts_parse_real(words->word[X_WORD + d], &position[d]);
    if (!readable)
        return TS_REFUSE(err, &crd->lines.origin,
                         "cannot read atom %" PRId64 ", whose columns are shifted, missing or not numbers; write "
                         "\"number residue-number residue name x y z segment\"",
                         crd->n_read + 1);
    *name = words->word[NAME_WORD];
    return TS_OK;
}

static ts_status read_atom(void *state, ts_atom_record *atom, ts_error *err)
{
    crd_file *crd = state;
    char *line, *name;
    double position[3];
    TS_TRY(next_line(&crd->lines, false, &line, err));
    if (!line)
        return ts_refuse_atom_count(&crd->lines.origin, crd->n_read, crd->n_atoms, err);
    if (!cut_by_column(line, position, &name))
        TS_TRY(cut_at_blanks(crd, line, position, &name, err));
    ts_place_in_angstrom(atom, position);
    snprintf(atom->name, sizeof atom->name, "%s", name);
    atom->origin = &crd->lines.origin;
    crd->n_read++;
    return TS_OK;
}

static ts_status finish(void *state, ts_coordinate_ending *end, ts_error *err)
{
    (void)end;
    crd_file *crd = state;
    char *line;
    do {
        TS_TRY(next_line(&crd->lines, false, &line, err));
        crd->n_read += line && strchr(line, '.') && *line != '*';
    } while (line);
    return crd->n_read > crd->n_atoms ? ts_refuse_atom_count(&crd->lines.origin, crd->n_read, crd->n_atoms, err)
                                      : TS_OK;
}

const ts_coordinate_reader ts_charmm_crd_reader = {sizeof(crd_file), SHORT_NAME, open_crd,
                                                   read_atom,        finish,     close_crd};
