/* The lines of a data file that hold something, as words and a comment. */
#ifndef TS_IO_FORMATS_LAMMPS_DATA_ROWS_H
#define TS_IO_FORMATS_LAMMPS_DATA_ROWS_H

#include "io/formats/lines.h"
#include "io/formats/text.h"

typedef struct {
    ts_lines lines;
    ts_words words;      /* none at the end of the file */
    char *comment;       /* its first word, or empty */
    const char *section; /* the name of the one being read */
} ts_data_rows;

/* Close it after a failure too. */
ts_status ts_data_rows_open(ts_data_rows *rows, const char *path, const ts_origin *named_at, ts_error *err);
void ts_data_rows_close(ts_data_rows *rows);

ts_status ts_data_next_line(ts_data_rows *rows, ts_error *err);

/* Moves to row `index`, from 0, of a section that must have `count`. */
ts_status ts_data_next_row(ts_data_rows *rows, int64_t index, int64_t count, ts_error *err);

bool ts_data_at_heading(const ts_data_rows *rows);

/* The line's words from `first` on, with one blank between them. */
void ts_data_phrase(const ts_data_rows *rows, int first, char *phrase, size_t bytes);

/* At a heading: the style that its comment names, without an accelerator's suffix, or else `setting`, which the run
 * file gave for `family`_style and may be empty. A comment that names none of LAMMPS's styles is only a remark. Refuses
 * two styles that differ. */
ts_status ts_data_style(ts_data_rows *rows, const char *family, const char *setting, const char **style, ts_error *err);

#endif
