/* An atom's line has 20 columns of labels, whose numbers wrap and are not used, and then three or six fields of one
 * width. Fields may touch, so they are cut by column. The width is the distance between the first atom's decimal
 * points. */
#include "io/formats/gromacs/gro.h"

#include "io/formats/columns.h"
#include "io/formats/lines.h"
#include "io/formats/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_COLUMN = 10, NAME_COLUMNS = 5, LABEL_COLUMNS = 20 };

typedef struct {
    ts_lines lines;
    int64_t n_atoms, n_read, n_with_velocity;
    bool velocities_lag;
    size_t field_width;
} gro_file;

static ts_status next_line(gro_file *gro, const char *expected, char **line, ts_error *err)
{
    TS_TRY(ts_lines_next(&gro->lines, line, err));
    if (!*line)
        return TS_REFUSE(err, &gro->lines.origin,
                         "the file ends before %s, after %" PRId64 " of %" PRId64 " atoms; use a complete copy",
                         expected, gro->n_read, gro->n_atoms);
    return TS_OK;
}

static ts_status open_gro(void *state, const ts_settings *settings, const char *key, const char *path, int64_t n_atoms,
                          ts_error *err)
{
    gro_file *gro = state;
    char *line;
    int64_t announced;
    gro->n_atoms = n_atoms;
    gro->velocities_lag = settings->gro_velocities_lag;
    TS_TRY(ts_lines_open(&gro->lines, path, ts_setting_origin(settings, key), err));
    TS_TRY(next_line(gro, "the title", &line, err));
    TS_TRY(next_line(gro, "the number of atoms", &line, err));
    line = ts_trim(line);
    if (!ts_parse_integer(line, &announced))
        return TS_REFUSE(err, &gro->lines.origin,
                         "'%.80s' is not a number of atoms; a .gro file has one title line, and then that number",
                         line);
    if (announced != n_atoms)
        return TS_REFUSE(err, &gro->lines.origin,
                         "the file has %" PRId64 " atoms, but the topology has %" PRId64
                         "; use files of one system, and check a .top's [ molecules ]",
                         announced, n_atoms);
    return TS_OK;
}

static void close_gro(void *state)
{
    gro_file *gro = state;
    ts_lines_close(&gro->lines);
}

static size_t measure_field_width(const char *fields)
{
    const char *first = strchr(fields, '.');
    const char *second = first ? strchr(first + 1, '.') : NULL;
    return second && second - first <= TS_WIDEST_COLUMN ? (size_t)(second - first) : 0;
}

static ts_status read_atom(void *state, ts_atom_record *atom, ts_error *err)
{
    gro_file *gro = state;
    char *line;
    TS_TRY(next_line(gro, "the next atom", &line, err));
    const size_t length = ts_trimmed_length(line);
    const char *fields = line + (length < LABEL_COLUMNS ? length : LABEL_COLUMNS);
    if (gro->n_read == 0)
        gro->field_width = measure_field_width(fields);
    const size_t width = gro->field_width;
    const bool has_velocity = length == LABEL_COLUMNS + 6 * width;
    if (width == 0 || (length != LABEL_COLUMNS + 3 * width && !has_velocity) ||
        !ts_parse_columns(fields, width, 3, atom->position_nm) ||
        (has_velocity && !ts_parse_columns(fields + 3 * width, width, 3, atom->velocity_nm_ps)))
        return TS_REFUSE(err, &gro->lines.origin,
                         "cannot read atom %" PRId64 " of %" PRId64 " from '%.120s', whose columns are shifted, "
                         "missing or not numbers; an atom has 20 columns of labels, then 3 or 6 numbers of one width",
                         gro->n_read + 1, gro->n_atoms, line);
    line[NAME_COLUMN + NAME_COLUMNS] = '\0';
    snprintf(atom->name, sizeof atom->name, "%s", ts_trim(line + NAME_COLUMN));
    atom->origin = &gro->lines.origin;
    gro->n_read++;
    gro->n_with_velocity += has_velocity;
    return TS_OK;
}

static size_t decimals(const char *number)
{
    const char *point = strchr(number, '.');
    return point ? strlen(point + 1) : 0;
}

static ts_status parse_box(const gro_file *gro, const ts_words *words, ts_coordinate_ending *end, ts_error *err)
{
    double v[9] = {0};
    const int n = words->count;
    bool readable = n == 3 || n == 9;
    for (int k = 0; readable && k < n; k++)
        readable = ts_parse_real(words->word[k], &v[k]);
    if (!readable)
        return TS_REFUSE(err, &words->origin,
                         "the line after the %" PRId64 " atoms is not a box; give 3 or 9 numbers with blanks between "
                         "them, and check the number of atoms on line 2",
                         gro->n_atoms);
    if (!gro->lines.ended && decimals(words->word[n - 1]) < decimals(words->word[n - 2]))
        return TS_REFUSE(err, &words->origin,
                         "the file seems cut short within the box; use a complete copy, or end the line");
    end->has_box = v[0] > 0 && v[1] > 0 && v[2] > 0;
    if (v[3] != 0 || v[4] != 0 || v[6] != 0)
        return TS_REFUSE(err, &words->origin,
                         "the box's 4th, 5th and 7th numbers are not zero; rotate the system so that the first vector "
                         "lies along x and the second in the xy plane");
    end->box = (ts_box){{{v[0], 0, 0}, {v[5], v[1], 0}, {v[7], v[8], v[2]}}};
    return TS_OK;
}

static ts_status finish(void *state, ts_coordinate_ending *end, ts_error *err)
{
    gro_file *gro = state;
    char *line;
    do
        TS_TRY(next_line(gro, "the box", &line, err));
    while (!*ts_trim(line));
    ts_words words = {.origin = gro->lines.origin};
    ts_status status = ts_words_split(&words, line, err);
    if (status == TS_OK)
        status = parse_box(gro, &words, end, err);
    free(words.storage.items);
    if (status == TS_OK)
        status = ts_lines_skip_rest(&gro->lines, err);
    end->has_velocities = gro->n_with_velocity > 0;
    end->velocities_lag = gro->velocities_lag;
    if (status == TS_OK && end->has_velocities && gro->n_with_velocity < gro->n_atoms)
        ts_warn(err->listener, NULL,
                "%s: %" PRId64 " atoms have no velocities, so theirs are taken as 0, as in GROMACS",
                gro->lines.origin.file, gro->n_atoms - gro->n_with_velocity);
    return status;
}

const ts_coordinate_reader ts_gro_reader = {sizeof(gro_file), NAME_COLUMNS, open_gro, read_atom, finish, close_gro};
