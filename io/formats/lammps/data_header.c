/* A title, and then lines of numbers followed by what they are: "32 atoms", "0 9.4 xlo xhi". */
#include "io/formats/lammps/data_file.h"

#include "src/model/unit_systems.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* The tables of pairs grow with the square of the atom types. */
enum { MOST_ATOM_TYPES = 4096, MOST_ROWS = 1000000000 };

const char *ts_data_family_name(ts_data_family family)
{
    static const char *const names[TS_DATA_FAMILIES] = {"bond", "angle", "dihedral", "improper", "atom"};
    return names[family];
}

/* write_data, like Tessera, ends its title with "units = real". */
static ts_status read_title(ts_data_file *file, ts_error *err)
{
    const char *units = ts_unit_system_name(file->settings->units);
    static const char mark[] = ", units = ";
    char *title;
    TS_TRY(ts_lines_next(&file->rows.lines, &title, err));
    char *stated =
        title && (strstr(title, "via write_data") || strstr(title, "via Tessera")) ? strstr(title, mark) : NULL;
    if (!stated)
        return TS_OK;
    stated += strlen(mark);
    stated[strcspn(stated, "," TS_BLANKS)] = '\0';
    if (!ts_same_word(stated, units))
        return TS_REFUSE(err, &file->rows.lines.origin,
                         "the file was written in %.20s units, but system.units is %s; set it to the file's, which "
                         "must be real, metal or lj",
                         stated, units);
    return TS_OK;
}

static ts_status read_bounds(ts_data_file *file, int axis, ts_error *err)
{
    double bounds[2];
    TS_TRY(ts_words_reals(&file->rows.words, 0, 2, bounds, err));
    const double edge_nm = (bounds[1] - bounds[0]) * file->units.length;
    if (edge_nm <= 0 || !isfinite(edge_nm))
        return TS_REFUSE(err, &file->rows.words.origin, "the box has no length along %c; put %chi above %clo",
                         'x' + axis, 'x' + axis, 'x' + axis);
    file->header.corner_nm[axis] = bounds[0] * file->units.length;
    file->header.box.vector[axis][axis] = edge_nm;
    return TS_OK;
}

static ts_status read_tilts(ts_data_file *file, ts_error *err)
{
    double tilt[3];
    TS_TRY(ts_words_reals(&file->rows.words, 0, 3, tilt, err));
    file->header.box.vector[1][0] = tilt[0] * file->units.length;
    file->header.box.vector[2][0] = tilt[1] * file->units.length;
    file->header.box.vector[2][1] = tilt[2] * file->units.length;
    return TS_OK;
}

/* Whether the line is `n_numbers` words and then `first` and `rest` run together. */
static bool says(const ts_data_rows *rows, int n_numbers, const char *first, const char *rest)
{
    char phrase[64], expected[64];
    ts_data_phrase(rows, n_numbers, phrase, sizeof phrase);
    snprintf(expected, sizeof expected, "%s%s", first, rest);
    return ts_same_word(phrase, expected);
}

/* A header line that changes nothing: "extra" room for LAMMPS to reserve, or a count of 0. */
static bool is_idle(const ts_words *words)
{
    return (words->count == 5 && ts_same_word(words->word[1], "extra")) ||
           (words->count == 2 && strcmp(words->word[0], "0") == 0);
}

static ts_status read_line(ts_data_file *file, ts_error *err)
{
    static const char *const bounds[3] = {"xlo xhi", "ylo yhi", "zlo zhi"};
    const ts_data_rows *rows = &file->rows;
    for (ts_data_family family = 0; family < TS_DATA_FAMILIES; family++) {
        const char *name = ts_data_family_name(family);
        if (says(rows, 1, name, "s"))
            return ts_words_integer(&rows->words, 0, "the count", 0, MOST_ROWS, &file->header.count[family], err);
        if (says(rows, 1, name, " types"))
            return ts_words_integer(&rows->words, 0, "the number of types", 0,
                                    family == TS_DATA_ATOMS ? MOST_ATOM_TYPES : MOST_ROWS,
                                    &file->header.n_types[family], err);
    }
    for (int axis = 0; axis < 3; axis++)
        if (says(rows, 2, bounds[axis], ""))
            return read_bounds(file, axis, err);
    if (says(rows, 3, "xy xz yz", ""))
        return read_tilts(file, err);
    if (is_idle(&rows->words))
        return TS_OK;
    char line[100];
    ts_data_phrase(rows, 0, line, sizeof line);
    return TS_REFUSE(err, &rows->words.origin,
                     "the header line '%s' is malformed or not built; a header has one title line, counts of atoms, "
                     "bonds, angles, dihedrals, impropers and their types, bounds like '0 9.4 xlo xhi', and 'xy xz yz'",
                     line);
}

static ts_status check_header(const ts_data_header *header, const ts_origin *end, ts_error *err)
{
    if (header->count[TS_DATA_ATOMS] == 0)
        return TS_REFUSE(err, end,
                         "the header ends here with no atoms; give a line like '32 atoms' after one title line, and "
                         "start any other text with #");
    for (ts_data_family family = 0; family < TS_DATA_FAMILIES; family++) {
        const char *name = ts_data_family_name(family);
        if (header->count[family] > 0 && header->n_types[family] == 0)
            return TS_REFUSE(err, end, "the header ends here with %ss but no %s types; add a line like '1 %s types'",
                             name, name, name);
    }
    for (int axis = 0; axis < 3; axis++)
        if (header->box.vector[axis][axis] == 0)
            return TS_REFUSE(err, end, "the header ends here with no box along %c; add a line like '0 9.4 %clo %chi'",
                             'x' + axis, 'x' + axis, 'x' + axis);
    return TS_OK;
}

ts_status ts_data_read_header(ts_data_file *file, ts_error *err)
{
    ts_data_rows *rows = &file->rows;
    TS_TRY(read_title(file, err));
    TS_TRY(ts_data_next_line(rows, err));
    while (rows->words.count > 0 && !ts_data_at_heading(rows)) {
        TS_TRY(read_line(file, err));
        TS_TRY(ts_data_next_line(rows, err));
    }
    return check_header(&file->header, &rows->words.origin, err);
}
