/* What LAMMPS's potential files have in common: words, comments from #, and perhaps "UNITS: metal" on the first line.
 */
#ifndef TS_IO_FORMATS_LAMMPS_POTENTIAL_TEXT_H
#define TS_IO_FORMATS_LAMMPS_POTENTIAL_TEXT_H

#include "io/formats/lines.h"
#include "io/formats/text.h"

/* Of the spacings and distances in a file, so that the arithmetic of its grids stays finite. */
#define TS_FINEST_GRID 1e-30
#define TS_WIDEST_GRID 1e30

typedef struct {
    ts_lines lines;
    ts_words words; /* of the line last read */
    bool states_units;
    ts_unit_system units; /* the run's, until the first line says otherwise */
} ts_potential_text;

/* `key` is the setting that names the file. */
ts_status ts_potential_open(ts_potential_text *text, const char *path, const ts_settings *settings, const char *key,
                            ts_error *err);

/* Also accepts a text that failed to open. */
void ts_potential_close(ts_potential_text *text);

/* Passes over lines of free text, blank or not. */
ts_status ts_potential_skip(ts_potential_text *text, int lines, ts_error *err);

/* Reads on to the next line with words. After the last there are none. */
ts_status ts_potential_next(ts_potential_text *text, ts_error *err);

/* Whether a word is an infinity or a NaN, as C or Fortran print them. */
bool ts_is_not_finite(const char *word);

/* Reads word `index` as a number; `what` names the part of the file, for messages. */
ts_status ts_potential_number(const ts_potential_text *text, int index, const char *what, double *value, ts_error *err);

#endif
