/* An atom's line has 20 columns of labels, whose numbers wrap and are not used, and then three or six fields of one
 * width. Fields may touch, so they are cut by column. The width is the distance between the first atom's decimal
 * points. */
#include "io/formats/gromacs/gro.h"

#include "io/formats/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_COLUMN = 10, LABEL_COLUMNS = 20, MAX_FIELD_WIDTH = 40 };

static ts_status next_line(ts_gro *gro, const char *expected, char **line, ts_error *err)
{
    TS_TRY(ts_lines_next(&gro->lines, line, err));
    if (!*line)
        return TS_REFUSE(err, &gro->lines.origin,
                         "the file ends before %s, after %" PRId64 " of %" PRId64 " atoms; use a complete copy",
                         expected, gro->n_read, gro->n_atoms);
    return TS_OK;
}

ts_status ts_gro_open(ts_gro *gro, const char *path, const ts_origin *named_at, int64_t n_atoms, ts_error *err)
{
    char *line;
    int64_t announced;
    *gro = (ts_gro){.n_atoms = n_atoms};
    TS_TRY(ts_lines_open(&gro->lines, path, named_at, err));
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
                         "; check the counts in the topology's [ molecules ]",
                         announced, n_atoms);
    return TS_OK;
}

void ts_gro_close(ts_gro *gro)
{
    ts_lines_close(&gro->lines);
}

static size_t measure_field_width(const char *fields)
{
    const char *first = strchr(fields, '.');
    const char *second = first ? strchr(first + 1, '.') : NULL;
    return second && second - first <= MAX_FIELD_WIDTH ? (size_t)(second - first) : 0;
}

/* A number must end at the last column of its field and have its point, or it has slid out of place. */
static bool parse_vector(const char *fields, size_t width, double vector[3])
{
    for (size_t d = 0; d < 3; d++) {
        char field[MAX_FIELD_WIDTH + 1];
        memcpy(field, fields + d * width, width);
        field[width] = '\0';
        if (!strchr(field, '.') || !ts_parse_real(field + strspn(field, " "), &vector[d]))
            return false;
    }
    return true;
}

ts_status ts_gro_read_atom(ts_gro *gro, double position_nm[3], double velocity_nm_ps[3], ts_error *err)
{
    char *line;
    TS_TRY(next_line(gro, "the next atom", &line, err));
    size_t length = strlen(line);
    while (length > 0 && isspace((unsigned char)line[length - 1]))
        length--;
    const char *fields = line + (length < LABEL_COLUMNS ? length : LABEL_COLUMNS);
    if (gro->n_read == 0)
        gro->field_width = measure_field_width(fields);
    const size_t width = gro->field_width;
    const bool has_velocity = length == LABEL_COLUMNS + 6 * width;
    velocity_nm_ps[0] = velocity_nm_ps[1] = velocity_nm_ps[2] = 0;
    if (width == 0 || (length != LABEL_COLUMNS + 3 * width && !has_velocity) ||
        !parse_vector(fields, width, position_nm) ||
        (has_velocity && !parse_vector(fields + 3 * width, width, velocity_nm_ps)))
        return TS_REFUSE(err, &gro->lines.origin,
                         "cannot read atom %" PRId64 " of %" PRId64 " from '%.120s', whose columns are shifted, "
                         "missing or not numbers; an atom has 20 columns of labels, then 3 or 6 numbers of one width",
                         gro->n_read + 1, gro->n_atoms, line);
    memcpy(gro->name, line + NAME_COLUMN, TS_GRO_NAME_COLUMNS);
    gro->n_read++;
    gro->n_with_velocity += has_velocity;
    return TS_OK;
}

static size_t decimals(const char *number)
{
    const char *point = strchr(number, '.');
    return point ? strlen(point + 1) : 0;
}

static ts_status parse_box(const ts_gro *gro, const ts_words *words, ts_box *box, ts_error *err)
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
    if (v[0] <= 0 || v[1] <= 0 || v[2] <= 0)
        return TS_REFUSE(err, &words->origin, "the box has no volume; make its first three numbers positive");
    if (v[3] != 0 || v[4] != 0 || v[6] != 0)
        return TS_REFUSE(err, &words->origin,
                         "the box's 4th, 5th and 7th numbers are not zero; rotate the system so that the first vector "
                         "lies along x and the second in the xy plane");
    *box = (ts_box){{{v[0], 0, 0}, {v[5], v[1], 0}, {v[7], v[8], v[2]}}};
    return TS_OK;
}

ts_status ts_gro_read_box(ts_gro *gro, ts_box *box, ts_error *err)
{
    char *line;
    do
        TS_TRY(next_line(gro, "the box", &line, err));
    while (!*ts_trim(line));
    ts_words words = {.origin = gro->lines.origin};
    ts_status status = ts_words_split(&words, line, err);
    if (status == TS_OK)
        status = parse_box(gro, &words, box, err);
    free(words.storage.items);
    /* Later frames are not used, but gzip keeps its checksum at the very end. */
    while (status == TS_OK && line)
        status = ts_lines_next(&gro->lines, &line, err);
    return status;
}
