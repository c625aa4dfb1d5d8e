/* After its comments the file has one line: the step, the three vectors in Angstrom, the cell's centre, and the state
 * of NAMD's barostat. */
#include "io/formats/charmm/xsc.h"

#include "io/formats/extensions.h"
#include "io/formats/lines.h"
#include "io/formats/text.h"
#include "src/base/vector3.h"
#include "src/model/unit_systems.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ROUNDING_NM 1e-7

enum { WORDS_WITH_CENTRE = 13 };

void ts_xsc_turn(const ts_xsc *cell, double vector[3])
{
    const double given[3] = {vector[0], vector[1], vector[2]};
    for (int d = 0; cell->is_turned && d < 3; d++)
        vector[d] = ts_dot3(cell->axes[d], given);
}

/* x lies along a, and y along the part of b that is perpendicular to a. */
static void find_axes(const double *a, const double *b, double axes[3][3])
{
    double *x = axes[0], *y = axes[1];
    for (int k = 0; k < 3; k++) {
        x[k] = a[k] / sqrt(ts_dot3(a, a));
        y[k] = b[k] - ts_dot3(a, b) / ts_dot3(a, a) * a[k];
    }
    const double across = sqrt(ts_dot3(y, y));
    for (int k = 0; k < 3; k++)
        y[k] /= across;
    ts_cross3(x, y, axes[2]);
}

ts_status ts_cell_from_vectors(const double *vectors_nm, const ts_origin *origin, ts_xsc *cell, ts_error *err)
{
    double v[9];
    memcpy(v, vectors_nm, sizeof v);
    *cell = (ts_xsc){.is_turned = fabs(v[1]) + fabs(v[2]) + fabs(v[5]) > ROUNDING_NM};
    memcpy(cell->vectors_nm, v, sizeof v);
    find_axes(v, v + 3, cell->axes);
    for (int d = 0; d < 3; d++) {
        double *vector = v + 3 * d;
        ts_xsc_turn(cell, vector);
        if (!(fabs(vector[d]) > ROUNDING_NM))
            return TS_REFUSE(err, origin, "the cell's vectors enclose no volume; correct them");
        /* A vector and its opposite make the same lattice. */
        for (int k = 0; k <= d; k++)
            cell->box.vector[d][k] = vector[k] * copysign(1, vector[d]);
    }
    return TS_OK;
}

static ts_status parse_cell(const ts_words *words, ts_xsc *cell, ts_error *err)
{
    double v[WORDS_WITH_CENTRE - 1];
    if (words->count < WORDS_WITH_CENTRE)
        return TS_REFUSE(err, &words->origin,
                         "the line has %d fields, not a step, three cell vectors and a centre; use the whole .xsc of a "
                         "run that is periodic along all axes, or give system.box as three lengths",
                         words->count);
    TS_TRY(ts_words_reals(words, 1, WORDS_WITH_CENTRE - 1, v, err));
    for (int k = 0; k < WORDS_WITH_CENTRE - 1; k++)
        v[k] *= TS_NM_PER_ANGSTROM;
    TS_TRY(ts_cell_from_vectors(v, &words->origin, cell, err));
    memcpy(cell->centre_nm, v + 9, sizeof cell->centre_nm);
    return TS_OK;
}

static ts_status read_cell(ts_lines *lines, ts_words *words, ts_xsc *cell, ts_error *err)
{
    bool found = false;
    for (;;) {
        char *line;
        TS_TRY(ts_lines_next(lines, &line, err));
        if (!line)
            break;
        line[strcspn(line, "#")] = '\0';
        words->origin = lines->origin;
        TS_TRY(ts_refuse_look_alikes(line, &lines->origin, err));
        TS_TRY(ts_words_split(words, line, err));
        if (words->count == 0)
            continue;
        if (found)
            return TS_REFUSE(err, &lines->origin, "this is a second cell; keep the line of the coordinates' step");
        TS_TRY(parse_cell(words, cell, err));
        found = true;
    }
    return found ? TS_OK : TS_REFUSE(err, &lines->origin, "the file holds no cell; use a complete .xsc file");
}

bool ts_xsc_lacks_cell(const char *path)
{
    return ts_start_matches(path, "(^|\n)#[$]LABELS step( +o_[xyz])*[[:blank:]\r]*\n"
                                  "[[:blank:]]*[0-9]+([[:blank:]]+[^[:space:]]+){0,3}[[:space:]]*$");
}

ts_status ts_read_xsc(const char *path, const ts_origin *named_at, ts_xsc *cell, ts_error *err)
{
    if (ts_xsc_lacks_cell(path))
        return TS_REFUSE(err, named_at,
                         "%s was written in vacuum, and holds no cell; use periodic = none, or give the box's lengths",
                         path);
    ts_lines lines;
    ts_words words = {0};
    TS_TRY(ts_lines_open(&lines, path, named_at, err));
    const ts_status status = read_cell(&lines, &words, cell, err);
    free(words.storage.items);
    ts_lines_close(&lines);
    return status;
}
