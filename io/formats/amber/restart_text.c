/* A title, the number of atoms, and then numbers in 12 columns: positions, perhaps velocities, and perhaps a box on a
 * line of its own. Only their count tells which are there. */
#include "io/formats/amber/fields.h"
#include "io/formats/amber/restart_file.h"
#include "io/formats/text.h"
#include "src/model/unit_systems.h"

#include <inttypes.h>
#include <string.h>

enum { FIELD_COLUMNS = 12, CELL_VALUES = 6 };

/* Tells a box angle from a velocity, for which this would be 60 km/s. */
#define SURELY_AN_ANGLE 30

static ts_status read_header(ts_lines *lines, const ts_amber_restart *restart, ts_error *err)
{
    char *line, *rest;
    int64_t announced;
    TS_TRY(ts_lines_next(lines, &line, err));
    TS_TRY(ts_lines_next(lines, &line, err));
    const char *word = line ? strtok_r(line, TS_BLANKS, &rest) : NULL;
    if (!word || !ts_parse_integer(word, &announced))
        return TS_REFUSE(
            err, &lines->origin,
            "'%.40s' is not a number of atoms; Amber coordinates have one title line and then that number, "
            "and cpptraj can save a trajectory's frame so",
            word ? word : "");
    return announced == restart->n_atoms ? TS_OK
                                         : ts_refuse_atom_count(&lines->origin, announced, restart->n_atoms, err);
}

static ts_status sort_out(ts_amber_restart *restart, int64_t in_last_line, bool ended, ts_error *err)
{
    const double *values = restart->values.items;
    const int64_t n = 3 * restart->n_atoms, count = restart->values.count;
    /* Old files give only the edges, but so does a box that was cut short. */
    const bool could_be_box = ((in_last_line == 3 && ended) || in_last_line == CELL_VALUES) &&
                              (count - in_last_line == n || count - in_last_line == 2 * n);
    /* The velocities of one or two atoms fill just one line too. */
    const bool has_box = could_be_box && (count != 2 * n || values[count - 1] >= SURELY_AN_ANGLE);
    if (!has_box && count != n && count != 2 * n)
        return TS_REFUSE(err, &restart->origin,
                         "the file has %s%" PRId64 " numbers, where %" PRId64 " atoms need %" PRId64 ", or %" PRId64
                         " with velocities, and then 6 for a box; use a complete copy of one frame",
                         count > 2 * n + CELL_VALUES ? "at least " : "", count, restart->n_atoms, n, 2 * n);
    if (has_box)
        memcpy(restart->cell, values + count - in_last_line, (size_t)in_last_line * sizeof *values);
    restart->has_velocities = count - (has_box ? in_last_line : 0) == 2 * n;
    restart->velocity_factor = TS_AMBER_TIMES_PER_PS;
    return TS_OK;
}

ts_status ts_amber_read_text(ts_lines *lines, ts_amber_restart *restart, ts_error *err)
{
    TS_TRY(read_header(lines, restart, err));
    int64_t in_last_line = 0;
    bool ended = true;
    while (restart->values.count <= 6 * restart->n_atoms + CELL_VALUES) {
        char *line;
        const int32_t before = restart->values.count;
        TS_TRY(ts_lines_next(lines, &line, err));
        if (!line)
            break;
        TS_TRY(ts_amber_numbers(lines, line, FIELD_COLUMNS, false, &restart->values, err));
        if (restart->values.count > before) {
            in_last_line = restart->values.count - before;
            ended = lines->ended;
            restart->origin.line = lines->origin.line;
        }
    }
    return sort_out(restart, in_last_line, ended, err);
}
